package ethereum

import (
	"fmt"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/eth"
)

type address = eth.Address

// Address returns the EIP-55 address of a compressed secp256k1 key.
func Address(publicKey []byte) (string, error) {
	a, err := addressOf(publicKey)
	if err != nil {
		return "", err
	}
	return a.String(), nil
}

// NormalizeAddress returns an address in the EIP-55 form that every summary
// uses. It refuses one in mixed case whose checksum is wrong.
func NormalizeAddress(text string) (string, error) {
	a, err := eth.ParseAddress(text)
	if err != nil {
		return "", err
	}
	return a.String(), nil
}

func addressOf(publicKey []byte) (address, error) {
	var point secp256k1.Affine
	if err := point.SetCompressed(publicKey); err != nil {
		return address{}, fmt.Errorf("the public key: %w", err)
	}
	x, y := point.X(), point.Y()
	return eth.AddressIn(eth.Keccak(x[:], y[:])), nil
}
