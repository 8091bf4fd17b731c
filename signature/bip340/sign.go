package bip340

import (
	"crypto/subtle"
	"fmt"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
)

var (
	auxTag   = taghash.New("BIP0340/aux")
	nonceTag = taghash.New("BIP0340/nonce")
)

// shortMessage is the longest message that is copied without allocating.
const shortMessage = 128

// Sign signs a message of any length. It reads 32 bytes of auxiliary data from
// rand, normally crypto/rand.Reader; these harden the nonce against side
// channels and faults, but its secrecy does not rest on them.
//
// Sign verifies its own result, because a miscomputed signature can reveal the
// key, and returns [ErrSelfCheck] in place of a bad one.
func (k *PrivateKey) Sign(rand io.Reader, message []byte) ([64]byte, error) {
	if !k.initialized() {
		return [64]byte{}, ErrPrivateKey
	}
	if rand == nil {
		return [64]byte{}, fmt.Errorf("%w: the source is nil", ErrRandomness)
	}
	var aux [32]byte
	if _, err := io.ReadFull(rand, aux[:]); err != nil {
		return [64]byte{}, fmt.Errorf("%w: %w", ErrRandomness, err)
	}
	message = append(make([]byte, 0, shortMessage), message...)
	signature, err := k.sign(&aux, message)
	if err != nil {
		return [64]byte{}, err
	}
	if k.public.Verify(message, signature[:]) != nil {
		return [64]byte{}, ErrSelfCheck
	}
	return signature, nil
}

// SignWithoutSelfCheck is [PrivateKey.Sign] with given auxiliary data and without
// the final verification, which BIP-340 recommends but lets a signer omit. It is
// over three times as fast, and unprotected against faulty hardware.
func (k *PrivateKey) SignWithoutSelfCheck(aux *[32]byte, message []byte) (signature [64]byte, err error) {
	if !k.initialized() {
		return signature, ErrPrivateKey
	}
	if aux == nil {
		return signature, fmt.Errorf("%w: the auxiliary data is nil", ErrRandomness)
	}
	return k.sign(aux, append(make([]byte, 0, shortMessage), message...))
}

// sign needs its own copy of the message, which it hashes twice. Were the bytes
// to change in between, as a mapped file's can, one nonce could answer two
// challenges and reveal the key.
func (k *PrivateKey) sign(aux *[32]byte, message []byte) (signature [64]byte, err error) {
	d := k.secret()
	d.CondNeg(&d, k.oddY)

	masked, mask := d.Bytes(), auxTag.Sum(aux[:])
	subtle.XORBytes(masked[:], masked[:], mask[:])
	digest := nonceTag.Sum(masked[:], k.public.x[:], message)
	var nonce secp256k1.Scalar
	if nonce.SetReducedBytes(&digest).IsZero() {
		return signature, ErrSelfCheck
	}

	var projective secp256k1.Point
	var noncePoint secp256k1.Affine
	noncePoint.SetPoint(projective.ScalarBaseMult(&nonce))
	nonce.CondNeg(&nonce, noncePoint.OddY())

	r := noncePoint.X()
	s := Challenge(&r, &k.public.x, message)
	s.Mul(&s, &d).Add(&s, &nonce)
	*(*[32]byte)(signature[:32]), *(*[32]byte)(signature[32:]) = r, s.Bytes()
	return signature, nil
}
