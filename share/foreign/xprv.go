package foreign

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share/internal/xkey"
)

func parseXPrv(c curve.Name, text []byte) (parsedKey, error) {
	text = withoutSpace(text)
	defer clear(text)
	key, err := xkey.Decode(text)
	switch {
	case err != nil:
	case key.Version == xkey.XPub || key.Version == xkey.TPub:
		err = errors.New("it is an extended public key, which has no secret")
	case key.Version != xkey.XPrv && key.Version != xkey.TPrv:
		err = errors.New("its version is neither xprv nor tprv")
	case key.Data[0] != 0:
		err = errors.New("its key data is not marked as private")
	}
	if err != nil {
		return parsedKey{}, fmt.Errorf("not a valid xprv: %w", err)
	}
	return parsedKey{curve: curve.Secp256k1, scalar: key.Data[1:], chainCode: &key.ChainCode, extended: &Extended{Depth: int(key.Depth), Testnet: key.Version == xkey.TPrv}}, expectCurve(c, curve.Secp256k1)
}

func formatXPrv(scalar []byte, chainCode [32]byte) []byte {
	key := xkey.Key{Version: xkey.XPrv, ChainCode: chainCode}
	defer clear(key.Data[:])
	copy(key.Data[1:], scalar)
	text := key.Encode()
	defer clear(text)
	return append(text[:len(text):len(text)], '\n')
}
