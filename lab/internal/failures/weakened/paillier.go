package weakened

import (
	"math/rand/v2"

	"github.com/tutti/tutti/lab/internal/smallnum"
)

// A publicKey is a Paillier modulus of about 30 bits, so that its square fits a word.
type publicKey int64

type privateKey struct {
	publicKey
	totient int64
}

func newKey(primes ...int64) privateKey {
	key := privateKey{1, 1}
	for _, prime := range primes {
		key.publicKey *= publicKey(prime)
		key.totient *= prime - 1
	}
	return key
}

func soundKey() privateKey { return newKey(32003, 32009) }

func (k publicKey) n() int64 { return int64(k) }

func (k publicKey) nonce(random *rand.Rand) int64 {
	for {
		if nonce := random.Int64N(k.n()); smallnum.Inverse(nonce, k.n()) != 0 {
			return nonce
		}
	}
}

func (k publicKey) encrypt(m, nonce int64) int64 {
	return k.add(1+smallnum.Mod(m, k.n())*k.n(), k.scale(nonce, k.n()))
}

func (k publicKey) add(c, d int64) int64 { return smallnum.Mul(c, d, k.n()*k.n()) }

func (k publicKey) scale(c, factor int64) int64 { return smallnum.Power(c, factor, k.n()*k.n()) }

// affine turns an encryption of m into one of m·factor + term.
func (k publicKey) affine(random *rand.Rand, c, factor, term int64) int64 {
	return k.add(k.scale(c, factor), k.encrypt(term, k.nonce(random)))
}

func (k privateKey) decrypt(c int64) int64 {
	return smallnum.Mul((k.scale(c, k.totient)-1)/k.n(), smallnum.Inverse(k.totient, k.n()), k.n())
}
