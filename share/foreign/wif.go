package foreign

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share/internal/xkey"
)

const (
	wifMainnet, wifTestnet                 = 0x80, 0xef
	wifUncompressedSize, wifCompressedSize = 51, 52
)

var (
	// electrumPrefixes come before a colon in the keys that Electrum exports.
	electrumPrefixes = map[string]Script{"p2pkh": P2PKH, "p2wpkh": P2WPKH, "p2wpkh-p2sh": NestedSegWit}
	// wifSuffixes follow a compressed key. All but the first are BIP-178's.
	wifSuffixes = map[byte]Script{0x01: "", 0x10: P2PKH, 0x11: P2WPKH, 0x12: NestedSegWit}
)

func parseWIF(text []byte) (parsedKey, error) {
	origin := Origin{Form: WIF}
	if prefix, rest, found := bytes.Cut(text, []byte(":")); found {
		if text, origin.Script = rest, electrumPrefixes[string(prefix)]; origin.Script == "" {
			return parsedKey{}, errors.New("the WIF's prefix is none of p2pkh, p2wpkh and p2wpkh-p2sh")
		}
	}
	if len(text) != wifUncompressedSize && len(text) != wifCompressedSize {
		return parsedKey{}, fmt.Errorf("not a valid WIF: it has %d characters instead of 51 or 52", len(text))
	}
	// The network, the scalar, a suffix if the key is compressed, and the checksum.
	raw := make([]byte, 1+32+len(text)-wifUncompressedSize+4)
	defer clear(raw)
	if err := xkey.DecodeChecked(raw, text); err != nil {
		return parsedKey{}, fmt.Errorf("not a valid WIF: %w", err)
	}
	switch script, known := wifSuffixes[raw[33]]; {
	case raw[0] != wifMainnet && raw[0] != wifTestnet:
		return parsedKey{}, errors.New("this WIF is not for Bitcoin or its test networks")
	case len(text) == wifUncompressedSize:
		origin.Script = Uncompressed
	case !known:
		return parsedKey{}, errors.New("not a valid WIF: its last byte names no kind of address")
	case script != "":
		origin.Script = script
	}
	origin.Testnet = raw[0] == wifTestnet
	return parsedKey{curve: curve.Secp256k1, scalar: bytes.Clone(raw[1:33]), origin: origin}, nil
}
