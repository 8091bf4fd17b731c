package rounds

import (
	"errors"
	"slices"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

// Combine returns the secret behind the group's key, from every party's share.
// It ends the group's joint custody, and is for leaving Tutti only.
func Combine(shares []*Share) (*musig2.SecretKey, error) {
	errIncomplete := errors.New("the shares of all parties of one group are needed")
	if len(shares) == 0 || slices.ContainsFunc(shares, func(s *Share) bool { return s == nil || s.key == nil }) {
		return nil, errIncomplete
	}
	signers := shares[0].key.Signers()
	coefficients := make([]secp256k1.Scalar, len(signers))
	key, err := musig2.AggregateKeys(signers, musig2.WithObserver(func(value observe.Value) {
		if value.Name == "keyagg/coefficient" {
			coefficients[value.Signer].SetReducedBytes((*[32]byte)(value.Bytes))
		}
	}))
	if err != nil {
		return nil, err
	}
	var sum, term secp256k1.Scalar
	defer func() { sum, term = secp256k1.Scalar{}, secp256k1.Scalar{} }()
	for _, share := range shares {
		if signer := slices.Index(signers, share.secret.PublicKey()); signer >= 0 {
			term.SetReducedBytes(new(share.secret.Bytes()))
			sum.Add(&sum, term.Mul(&term, &coefficients[signer]))
		}
	}
	var public secp256k1.Affine
	if public.SetPoint(new(secp256k1.Point).ScalarBaseMult(&sum)).Compressed() != key.Plain() {
		return nil, errIncomplete
	}
	secret := sum.Bytes()
	defer clear(secret[:])
	return musig2.NewSecretKey(secret[:])
}
