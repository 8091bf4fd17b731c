package schnorr2018

import (
	"crypto/sha256"
	"fmt"

	"github.com/tutti/tutti/curve/secp256k1"
)

// NaiveAggregate signs a 32-byte message under the plain sum of the keys, and
// returns that sum too.
//
// It is UNSAFE for the reasons in the package overview, and for one more: whoever
// announces a public key last can choose it to cancel the others, and then signs
// for the sum alone. Such a signature does not show that the others agreed.
func NaiveAggregate(keys []*PrivateKey, message []byte) ([64]byte, *PublicKey, error) {
	if err := checkKeys(keys); err != nil {
		return [64]byte{}, nil, err
	}
	return signWeighted(keys, message, func(*PublicKey) (one secp256k1.Scalar) { return *one.SetUint64(1) })
}

// NonInteractiveMuSig signs a 32-byte message under a sum of the keys in which
// each is weighted by a hash of all, and returns that sum too. The result depends
// on the order of keys.
//
// The weights stop a key from cancelling the others, but the function is still
// UNSAFE for the reasons in the package overview. Do not spread its steps over
// several machines either: a co-signer who varies its nonce between two runs
// learns the other's key.
func NonInteractiveMuSig(keys []*PrivateKey, message []byte) ([64]byte, *PublicKey, error) {
	if err := checkKeys(keys); err != nil {
		return [64]byte{}, nil, err
	}
	list := make([]byte, 0, 33*len(keys))
	for _, key := range keys {
		encoded := key.public.Bytes()
		list = append(list, encoded[:]...)
	}
	listHash := sha256.Sum256(list)
	return signWeighted(keys, message, func(key *PublicKey) (weight secp256k1.Scalar) {
		encoded := key.Bytes()
		digest := sha256.Sum256(append(listHash[:], encoded[:]...))
		return *weight.SetReducedBytes(&digest)
	})
}

func checkKeys(keys []*PrivateKey) error {
	if len(keys) == 0 {
		return errNoKeys
	}
	for i, key := range keys {
		if !key.initialized() {
			return fmt.Errorf("%w (at index %d)", ErrPrivateKey, i)
		}
	}
	return nil
}

// signWeighted adds up the secrets instead of their points and partial
// signatures: with all of them at hand, the result is the same.
func signWeighted(keys []*PrivateKey, message []byte, weightOf func(*PublicKey) secp256k1.Scalar) ([64]byte, *PublicKey, error) {
	var sum secp256k1.Scalar
	for _, key := range keys {
		d, weight := key.scalar(), weightOf(&key.public)
		sum.Add(&sum, d.Mul(&d, &weight))
	}
	if sum.IsZero() {
		return [64]byte{}, nil, ErrKeysCancel
	}
	public := new(PublicKey)
	public.point.SetPoint(new(secp256k1.Point).ScalarBaseMult(&sum))
	signature, err := sign(&sum, public, keys, message)
	if err != nil {
		return [64]byte{}, nil, err
	}
	return signature, public, nil
}
