package session

import (
	"encoding/hex"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/signature/bip340"
)

// Step is one line of BIP-340's Verify, and the value that it looked at.
type Step struct {
	ID, Value string
	OK        bool
}

// Verification lists the steps up to the first that fails.
type Verification struct {
	Steps []Step
	Valid bool
}

// Verify follows BIP-340's Verify line by line. The steps and their values are
// key (x-only), range (s), challenge (e), point (R = s·G − e·P), parity (R's y)
// and match (R's x).
func Verify(signed exhibit.Signed) *Verification {
	v := new(Verification)
	var key secp256k1.Affine
	if !v.passes("key", signed.PublicKey[:], key.SetXOnly(signed.PublicKey[:]) == nil) {
		return v
	}
	var s secp256k1.Scalar
	r, encodedS := exhibit.Word(signed.Signature[:32]), signed.Signature[32:]
	if !v.passes("range", encodedS, secp256k1.IsFieldElement(&r) && s.SetCanonicalBytes(encodedS) == nil) {
		return v
	}
	e := bip340.Challenge(&r, &signed.PublicKey, signed.Digest[:])
	challenge := e.Bytes()
	v.passes("challenge", challenge[:], true)

	nonce := exhibit.Minus(exhibit.TimesG(s), exhibit.Times(e, key))
	point, x, y := nonce.Compressed(), nonce.X(), nonce.Y()
	v.Valid = v.passes("point", point[:], !nonce.IsInfinity()) &&
		v.passes("parity", y[:], nonce.OddY() == 0) &&
		v.passes("match", x[:], x == r)
	return v
}

func (v *Verification) passes(id string, value []byte, ok bool) bool {
	v.Steps = append(v.Steps, Step{id, hex.EncodeToString(value), ok})
	return ok
}
