//go:build !wasm

package independent

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha512"
	"math/big"
	"slices"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/bwesterb/go-ristretto"
	"github.com/cloudflare/circl/expander"
	"github.com/cloudflare/circl/sign/ed448"
)

// Verify judges a signature of "musig2" or of a FROST suite, and says how. An
// unknown suite is invalid, and judged by nothing.
//
// No other verifier is at hand for three suites, so their equation from RFC 9591
// is checked on other people's arithmetic. circl's Ed448 has the same field
// arithmetic underneath as ours, and the standard library's Ed25519 and P-256
// share ancestry with the modules that we use.
func Verify(suite string, publicKey, message, signature []byte) (valid bool, by string) {
	switch suite {
	case "musig2", "frost-bip340":
		return VerifyBIP340(publicKey, message, signature)
	case "frost-ed25519":
		return len(publicKey) == ed25519.PublicKeySize && ed25519.Verify(publicKey, message, signature), "crypto/ed25519"
	case "frost-ed448":
		return ed448.Verify(publicKey, message, signature, ""), "circl"
	case "frost-ristretto255":
		return ristrettoHolds(publicKey, message, signature), "the RFC 9591 equation on go-ristretto's arithmetic"
	case "frost-secp256k1":
		key, err := btcec.ParsePubKey(publicKey)
		return err == nil && weierstrassHolds(btcec.S256(), "secp256k1", key.X(), key.Y(), publicKey, message, signature),
			"the RFC 9591 equation on btcec's arithmetic"
	case "frost-p256":
		x, y := elliptic.UnmarshalCompressed(elliptic.P256(), publicKey)
		return x != nil && weierstrassHolds(elliptic.P256(), "P256", x, y, publicKey, message, signature),
			"the RFC 9591 equation on crypto/elliptic's arithmetic"
	}
	return false, ""
}

// arithmetic is the part of an elliptic.Curve that the equation needs.
type arithmetic interface {
	Params() *elliptic.CurveParams
	Add(x1, y1, x2, y2 *big.Int) (x, y *big.Int)
	ScalarMult(x1, y1 *big.Int, k []byte) (x, y *big.Int)
	ScalarBaseMult(k []byte) (x, y *big.Int)
}

// weierstrassHolds checks that z·G - c·key encodes as R.
func weierstrassHolds(curve arithmetic, name string, keyX, keyY *big.Int, publicKey, message, signature []byte) bool {
	order := curve.Params().N
	if len(publicKey) != 33 || len(signature) != 65 || new(big.Int).SetBytes(signature[33:]).Cmp(order) >= 0 {
		return false
	}
	r, z := signature[:33], signature[33:]
	wide := expander.NewExpanderMD(crypto.SHA256, []byte("FROST-"+name+"-SHA256-v1chal")).Expand(slices.Concat(r, publicKey, message), 48)
	c := new(big.Int).SetBytes(wide)
	x1, y1 := curve.ScalarBaseMult(z)
	x2, y2 := curve.ScalarMult(keyX, keyY, c.Mod(c.Neg(c), order).Bytes())
	x, y := curve.Add(x1, y1, x2, y2)
	return y.Sign() != 0 && r[0] == 2+byte(y.Bit(0)) && bytes.Equal(r[1:], x.FillBytes(make([]byte, 32)))
}

func ristrettoHolds(publicKey, message, signature []byte) bool {
	var key, left, right ristretto.Point
	var z, c ristretto.Scalar
	if len(signature) != 64 || key.UnmarshalBinary(publicKey) != nil || !z.SetBytesStrict((*[32]byte)(signature[32:])) {
		return false
	}
	wide := sha512.Sum512(slices.Concat([]byte("FROST-RISTRETTO255-SHA512-v1chal"), signature[:32], publicKey, message))
	left.Sub(left.ScalarMultBase(&z), right.ScalarMult(&key, c.SetReduced(&wide)))
	return bytes.Equal(left.Bytes(), signature[:32])
}
