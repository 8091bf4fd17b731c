package zk

import (
	"errors"
	"math/big"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stream(label string) *hedge.Stream { return hedge.Expand(new([32]byte), label) }

func nat(x *big.Int) bignum.Nat   { return bignum.FromBytes(x.Bytes()) }
func toBig(x bignum.Nat) *big.Int { return new(big.Int).SetBytes(x.Bytes(x.Bits() / 8)) }

func clone[T any](proof T) (again T) {
	if err := wire.Unmarshal(wire.Marshal(proof), &again); err != nil {
		panic(err)
	}
	return again
}

var (
	secp curve.Group[k256.Point, k256.Scalar] = k256.Group{}
	nist curve.Group[p256.Point, p256.Scalar] = p256.Group{}

	here = Context{Session: [32]byte{1}, Prover: 1}
	one  = bignum.FromUint64(1)

	alice, bob = newParty(0), newParty(4)
)

// A party has its moduli as it sees them, and as its peers do.
type party struct {
	key, publicKey           *paillier.Key
	pedersen, publicPedersen *paillier.Pedersen
}

func newParty(first int) (p party) {
	modulus := func(i int) *paillier.Modulus {
		return must(paillier.NewModulus(bignum.FromBytes(fixedprimes.Bytes(i)), bignum.FromBytes(fixedprimes.Bytes(i+1))))
	}
	p.key, p.pedersen = must(paillier.NewKey(modulus(first))), paillier.GeneratePedersen(modulus(first+2), stream("bases"))
	n := must(paillier.ParseModulus(p.pedersen.N.Bytes()))
	p.publicKey = must(paillier.NewKey(must(paillier.ParseModulus(p.key.N.Bytes()))))
	p.publicPedersen = must(paillier.ParsePedersen(n, n.Encode(p.pedersen.S), n.Encode(p.pedersen.T), bignum.Nat{}))
	return p
}

// primeAt returns a prime of that size, by its distance above 3·2^(bits-2).
func primeAt(bits uint, distance int64) *big.Int {
	p := new(big.Int).Lsh(big.NewInt(3), bits-2)
	if p.Add(p, big.NewInt(distance)); !p.ProbablyPrime(0) {
		panic("not a prime")
	}
	return p
}

func order[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) bignum.Nat {
	return paillier.FromScalar(g.NewScalar(1).Neg()).Add(one)
}

// beyond returns x + q·2^bits, which is the same scalar.
func beyond[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], x bignum.Nat, bits int) bignum.Nat {
	return x.Add(order(g).Lsh(bits))
}

// renamed is another curve, as far as a hash can tell.
type renamed[P curve.Point[P, S], S curve.Scalar[S]] struct{ curve.Group[P, S] }

func (renamed[P, S]) Name() curve.Name { return "other" }

// wantRefusal demands the cause, and the name of the field or equation if there is one.
func wantRefusal(t *testing.T, what string, got error, name string, cause error) {
	t.Helper()
	if !errors.Is(got, cause) || name != "" && !strings.HasPrefix(got.Error(), name+": ") {
		t.Errorf("%s: got %v, want %s: %v", what, got, name, cause)
	}
}

func wantAccepted(t *testing.T, what string, got error) {
	t.Helper()
	if got != nil {
		t.Errorf("%s: %v", what, got)
	}
}

// backwards checks the last round first.
func backwards() Context {
	c := here
	c.Spread = func(_ string, steps int, do func(int)) error {
		for step := range steps {
			do(steps - 1 - step)
		}
		return nil
	}
	return c
}

// The costlier proofs' refusals are tested on one curve.
type (
	secpAffine     = Affine[k256.Point, k256.Scalar]
	secpDecryption = Decryption[k256.Point, k256.Scalar]
	secpPartial    = Partial[k256.Point, k256.Scalar]
)

var secpRenamed = renamed[k256.Point, k256.Scalar]{secp}
