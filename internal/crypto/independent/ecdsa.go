//go:build !wasm

package independent

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"math/big"
	"slices"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	decred "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
)

// VerifyECDSA judges a signature r ‖ s on "secp256k1" or "p256", with either s
// and either form of key, and says how. On an unknown curve it is invalid, and
// judged by nothing.
func VerifyECDSA(curveName string, publicKey []byte, digest [32]byte, signature []byte) (valid bool, by string) {
	switch curveName {
	case "secp256k1":
		return len(signature) == 64 && decredAccepts(publicKey, digest[:], signature), "decred's secp256k1"
	case "p256":
		return len(signature) == 64 && standardAccepts(publicKey, digest[:], signature), "crypto/ecdsa"
	}
	return false, ""
}

func decredAccepts(publicKey, digest, signature []byte) bool {
	var r, s secp256k1.ModNScalar
	key, err := secp256k1.ParsePubKey(publicKey)
	overflows := r.SetByteSlice(signature[:32]) || s.SetByteSlice(signature[32:])
	return err == nil && !overflows && decred.NewSignature(&r, &s).Verify(digest, key)
}

func standardAccepts(publicKey, digest, signature []byte) bool {
	if x, y := elliptic.UnmarshalCompressed(elliptic.P256(), publicKey); x != nil {
		publicKey = slices.Concat([]byte{4}, x.FillBytes(make([]byte, 32)), y.FillBytes(make([]byte, 32)))
	}
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), publicKey)
	return err == nil && ecdsa.Verify(key, digest, new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:]))
}
