package schnorr2018

import (
	"crypto/sha256"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/signature/internal/batch"
)

// Verify returns nil if the signature is valid, and otherwise the reason why not.
func Verify(publicKey, message, signature []byte) error {
	key, err := parsePublicKey(publicKey)
	if err != nil {
		return err
	}
	return key.Verify(message, signature)
}

// Verify returns nil if the signature is valid, and otherwise the reason why not.
func (k *PublicKey) Verify(message, signature []byte) error {
	if k == nil || k.point.IsInfinity() {
		return ErrPublicKey
	}
	var claim batch.Claim
	if err := decodeClaim(&claim, k.Bytes(), message, signature); err != nil {
		return err
	}
	var sum secp256k1.Point
	if sum.VarTimeDoubleScalarBaseMult(&claim.S, claim.E.Neg(&claim.E), &k.point).IsInfinity() {
		return ErrRInfinite
	}
	var nonce secp256k1.Affine
	if nonce.VarTimeSetPoint(&sum).X() != claim.R {
		return ErrMismatch
	}
	if nonce.SquareY() == 0 {
		return ErrRNotSquare
	}
	return nil
}

// An Entry is the arguments of one call to [Verify].
type Entry struct{ PublicKey, Message, Signature []byte }

// VerifyBatch returns the indices, ascending from 0, of the entries that [Verify]
// would reject. It uses at most that many workers, or all cores if workers <= 0.
func VerifyBatch(entries []Entry, workers int) (invalid []int) {
	return batch.Invalid(len(entries), workers, batch.SquareY, func(i int, claim *batch.Claim) bool {
		entry := &entries[i]
		return len(entry.PublicKey) == 33 &&
			decodeClaim(claim, [33]byte(entry.PublicKey), entry.Message, entry.Signature) == nil
	})
}

// decodeClaim does the part of verification that needs no group arithmetic.
func decodeClaim(claim *batch.Claim, key [33]byte, message, signature []byte) error {
	switch {
	case len(message) != 32:
		return ErrMessageLength
	case len(signature) != 64:
		return ErrSignatureLength
	case !secp256k1.IsFieldElement((*[32]byte)(signature)):
		return ErrRRange
	case claim.S.SetCanonicalBytes(signature[32:]) != nil:
		return ErrSRange
	}
	claim.Key, claim.Message, claim.R = key, message, [32]byte(signature)
	claim.E = challenge(&claim.R, &key, message)
	return nil
}

// challenge returns SHA-256(r ‖ P ‖ m) mod n.
func challenge(r *[32]byte, key *[33]byte, message []byte) (e secp256k1.Scalar) {
	input := make([]byte, 0, 32+33+32)
	digest := sha256.Sum256(append(append(append(input, r[:]...), key[:]...), message...))
	e.SetReducedBytes(&digest)
	return e
}
