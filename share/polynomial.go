package share

import (
	"math/bits"
	"slices"

	"github.com/tutti/tutti/curve"
)

// Lagrange returns the weights with which the shares at these positions sum to
// the key. All are zero if a position is zero or repeated.
func Lagrange[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], positions []S) []S {
	// Weight i is prod(-x) / (-x_i * prod(x_i - x_j)).
	weights := group[P, S]{g}.differences(positions)
	product := g.NewScalar(1)
	for i, x := range positions {
		product = product.Mul(x.Neg())
		weights[i] = weights[i].Mul(x.Neg())
	}
	curve.InvertScalars(weights)
	for i := range weights {
		weights[i] = weights[i].Mul(product)
	}
	return weights
}

// differences returns, for each x, the product of x minus each other one.
func (g group[P, S]) differences(xs []S) []S {
	products := make([]S, len(xs))
	for i, x := range xs {
		products[i] = g.NewScalar(1)
		for j, other := range xs {
			if i != j {
				products[i] = products[i].Mul(x.Sub(other))
			}
		}
	}
	return products
}

func (g group[P, S]) varTimePower(x S, exponent int) S {
	power := g.NewScalar(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			power = power.Mul(x)
		}
		x = x.Mul(x)
	}
	return power
}

// counting returns the positions 1 to n.
func (g group[P, S]) counting(n int) []S {
	positions := make([]S, n)
	for i := range positions {
		positions[i] = g.NewScalar(uint64(i + 1))
	}
	return positions
}

// evaluate takes coefficients from the constant term up.
func evaluate[S curve.Scalar[S]](coefficients []S, x S) S {
	var y S
	for _, c := range slices.Backward(coefficients) {
		y = y.Mul(x).Add(c)
	}
	return y
}

// varTimeEvaluate is evaluate on the coefficients' points, at a holder's position.
func (g group[P, S]) varTimeEvaluate(coefficients []P, positions []S, holder int) P {
	x := positions[holder]
	// At a small position, Horner's rule takes a few doublings a coefficient.
	if small := uint64(holder + 1); x.Equal(g.NewScalar(small)) {
		var y P
		for _, c := range slices.Backward(coefficients) {
			y = varTimeMulSmall[P, S](y, small).Add(c)
		}
		return y
	}
	powers := make([]S, len(coefficients))
	power := g.NewScalar(1)
	for k := range powers {
		powers[k], power = power, power.Mul(x)
	}
	var zero S
	return g.VarTimeMultiMul(zero, powers, coefficients)
}

func (g group[P, S]) baseMulAll(scalars []S) []P {
	points := make([]P, len(scalars))
	for i, scalar := range scalars {
		points[i] = g.BaseMul(scalar)
	}
	return points
}

// varTimeMulSmall returns n*p for a public n, faster than Mul while n
// is short.
func varTimeMulSmall[P curve.Point[P, S], S curve.Scalar[S]](p P, n uint64) P {
	if n == 0 {
		var identity P
		return identity
	}
	sum := p
	for bit := bits.Len64(n) - 2; bit >= 0; bit-- {
		if sum = sum.Double(); n>>bit&1 == 1 {
			sum = sum.Add(p)
		}
	}
	return sum
}
