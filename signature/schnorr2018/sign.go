package schnorr2018

import (
	"crypto/sha256"

	"github.com/tutti/tutti/curve/secp256k1"
)

// Sign signs a 32-byte message deterministically, and verifies the result
// before returning it.
func (k *PrivateKey) Sign(message []byte) ([64]byte, error) {
	if !k.initialized() {
		return [64]byte{}, ErrPrivateKey
	}
	d := k.scalar()
	return sign(&d, &k.public, []*PrivateKey{k}, message)
}

// sign signs for the key pair (d, public), with the sum of the nonces that
// signers derive for the message.
func sign(d *secp256k1.Scalar, public *PublicKey, signers []*PrivateKey, message []byte) ([64]byte, error) {
	if len(message) != 32 {
		return [64]byte{}, ErrMessageLength
	}
	// A copy, so that the nonce and the challenge see the same bytes.
	m := [32]byte(message)
	var nonce secp256k1.Scalar
	for _, signer := range signers {
		share := signer.nonce(&m)
		if share.IsZero() {
			return [64]byte{}, ErrSelfCheck
		}
		nonce.Add(&nonce, &share)
	}
	var point secp256k1.Affine
	point.SetPoint(new(secp256k1.Point).ScalarBaseMult(&nonce))
	nonce.CondNeg(&nonce, point.SquareY()^1)

	r, key := point.X(), public.Bytes()
	s := challenge(&r, &key, m[:])
	response := s.Add(s.Mul(&s, d), &nonce).Bytes()
	signature := [64]byte(append(r[:], response[:]...))
	if public.Verify(m[:], signature[:]) != nil {
		return [64]byte{}, ErrSelfCheck
	}
	return signature, nil
}

// nonce returns SHA-256(d ‖ m) mod n.
func (k *PrivateKey) nonce(message *[32]byte) (nonce secp256k1.Scalar) {
	var input [64]byte
	defer clear(input[:])
	*(*[32]byte)(input[:32]), *(*[32]byte)(input[32:]) = k.Bytes(), *message
	digest := sha256.Sum256(input[:])
	nonce.SetReducedBytes(&digest)
	return nonce
}
