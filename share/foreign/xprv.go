package foreign

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share/internal/xkey"
)

// extendedVersions are Bitcoin's in BIP-32 and SLIP-132. Wallets of every kind use
// an xprv or tprv, so those say nothing of addresses.
var extendedVersions = []struct {
	private, public uint32
	script          Script
	testnet         bool
}{
	{xkey.XPrv, xkey.XPub, "", false},
	{0x049d7878, 0x049d7cb2, NestedSegWit, false}, // yprv
	{0x0295b005, 0x0295b43f, NestedP2WSH, false},  // Yprv
	{0x04b2430c, 0x04b24746, P2WPKH, false},       // zprv
	{0x02aa7a99, 0x02aa7ed3, P2WSH, false},        // Zprv
	{xkey.TPrv, xkey.TPub, "", true},
	{0x044a4e28, 0x044a5262, NestedSegWit, true}, // uprv
	{0x024285b5, 0x024289ef, NestedP2WSH, true},  // Uprv
	{0x045f18bc, 0x045f1cf6, P2WPKH, true},       // vprv
	{0x02575048, 0x02575483, P2WSH, true},        // Vprv
}

func parseXPrv(text []byte) (parsedKey, error) {
	key, err := xkey.Decode(text)
	if err != nil {
		return parsedKey{}, fmt.Errorf("not a valid xprv: %w", err)
	}
	defer clear(key.Data[:])
	for _, version := range extendedVersions {
		switch {
		case key.Version == version.public:
			return parsedKey{}, errors.New("not a valid xprv: it is an extended public key, which has no secret")
		case key.Version != version.private:
			continue
		case key.Data[0] != 0:
			return parsedKey{}, errors.New("not a valid xprv: its key data is not marked as private")
		}
		return parsedKey{
			curve: curve.Secp256k1, scalar: bytes.Clone(key.Data[1:]), chainCode: &key.ChainCode,
			extended: &Extended{Depth: int(key.Depth), Testnet: version.testnet},
			origin:   Origin{Script: version.script, Testnet: version.testnet},
		}, nil
	}
	return parsedKey{}, errors.New("not a valid xprv: its version is neither xprv nor tprv, nor one of their kin for Bitcoin")
}

func formatXPrv(scalar []byte, chainCode [32]byte) []byte {
	key := xkey.Key{Version: xkey.XPrv, ChainCode: chainCode}
	defer clear(key.Data[:])
	copy(key.Data[1:], scalar)
	text := key.Encode()
	defer clear(text)
	return append(text[:len(text):len(text)], '\n')
}
