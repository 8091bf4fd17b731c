package refusal

import (
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
)

var (
	group curve.Group[k256.Point, k256.Scalar] = k256.Group{}

	one     = bignum.FromUint64(1)
	context = zk.Context{Prover: 1}
)

// knownModulus multiplies a pair of the fixed primes.
func knownModulus(pair int) (*paillier.Modulus, error) {
	return paillier.NewModulus(bignum.FromBytes(fixedprimes.Bytes(2*pair)), bignum.FromBytes(fixedprimes.Bytes(2*pair+1)))
}

// newKeys makes Pedersen parameters and a Paillier key from two pairs of primes.
// Prover and verifier both compute with the primes, which changes only their speed.
func (b *bench) newKeys() (*paillier.Pedersen, *paillier.Key, error) {
	forCommitting, err := knownModulus(0)
	if err != nil {
		return nil, nil, err
	}
	forEncrypting, err := knownModulus(1)
	if err != nil {
		return nil, nil, err
	}
	key, err := paillier.NewKey(forEncrypting)
	return paillier.GeneratePedersen(forCommitting, b.random), key, err
}

func (b *bench) scalar() k256.Scalar { return zk.RandomScalar(group, b.random) }
