package zk

import (
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// checkStatement refuses ciphertexts that are not units: zeros on both sides
// would satisfy an equation.
func checkStatement(key *paillier.Key, ciphertexts ...bignum.Nat) error {
	for _, c := range ciphertexts {
		if !key.N2.VarTimeIsUnit(c) {
			return fmt.Errorf("the statement: %w", paillier.ErrUnit)
		}
	}
	return nil
}

// A checker reads a proof's fields and tests its equations, up to the first fault.
type checker struct{ err error }

func (c *checker) fail(name string, err error) {
	if c.err == nil && err != nil {
		c.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (c *checker) unit(name string, ring paillier.Ring, data []byte) bignum.Nat {
	x, err := ring.ParseUnit(data)
	c.fail(name, err)
	return x
}

// integer is the range check.
func (c *checker) integer(name string, bits int, data []byte) bignum.Nat {
	if len(data) != bits/8 {
		c.fail(name, ErrRange)
		return bignum.Nat{}
	}
	return bignum.FromBytes(data)
}

// equation is evaluated only if all before it was sound.
func (c *checker) equation(name string, holds func() bool) {
	if c.err == nil && !holds() {
		c.fail(name, ErrEquation)
	}
}

// encrypts checks left = first · ciphertext^e.
func (c *checker) encrypts(name string, key *paillier.Key, left func() bignum.Nat, first, ciphertext, e bignum.Nat) {
	c.equation(name, func() bool { return left().Equal(key.N2.Mul(first, key.Scale(ciphertext, e))).Bool() })
}

// A pointChecker is a checker for proofs that involve a curve.
type pointChecker[P curve.Point[P, S], S curve.Scalar[S]] struct {
	checker
	group curve.Group[P, S]
}

func (c *pointChecker[P, S]) point(name string, data []byte) P {
	p, err := c.group.ParsePoint(data)
	c.fail(name, err)
	return p
}

func (c *pointChecker[P, S]) scalar(name string, data []byte) S {
	s, err := c.group.ParseScalar(data)
	c.fail(name, err)
	return s
}

// multiplies checks z·base = first + e·point.
func (c *pointChecker[P, S]) multiplies(name string, z S, base, first P, e S, point P) {
	c.sums(name, *new(S), z, base, first, e, point)
}

// sums checks u·G + z·base = first + e·point.
func (c *pointChecker[P, S]) sums(name string, u, z S, base, first P, e S, point P) {
	c.equation(name, func() bool { return c.group.VarTimeMultiMul(u, []S{z, e.Neg()}, []P{base, point}).Equal(first) })
}

// RandomScalar is within 2^-256 of uniform.
func RandomScalar[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], random *hedge.Stream) S {
	wide := random.Bytes(64)
	defer clear(wide)
	return g.ReduceScalar(wide)
}
