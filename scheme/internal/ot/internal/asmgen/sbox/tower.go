package main

import "slices"

// A tower builds GF(2^8) by three quadratic extensions. Over the field of n
// bits it adjoins a y with y^2 = y + tower[n]; the high half multiplies y.
type tower map[int]byte

func towers() []tower {
	var all []tower
	for two := range byte(4) {
		for four := range byte(16) {
			if t := (tower{1: 1, 2: two, 4: four}); t.irreducible(2) && t.irreducible(4) {
				all = append(all, t)
			}
		}
	}
	return all
}

func (t tower) irreducible(n int) bool {
	for y := range byte(1 << n) {
		if t.mul(n, y, y)^y == t[n] {
			return false
		}
	}
	return true
}

// mul multiplies in the field of n bits.
func (t tower) mul(n int, a, b byte) byte {
	if n == 1 {
		return a & b
	}
	n /= 2
	a0, a1, b0, b1 := a%(1<<n), a>>n, b%(1<<n), b>>n
	low, high := t.mul(n, a0, b0), t.mul(n, a1, b1)
	return (t.mul(n, a0^a1, b0^b1)^low)<<n | (low ^ t.mul(n, t[n], high))
}

// evaluate reads the bits of polynomial as its coefficients.
func (t tower) evaluate(polynomial uint, x byte) byte {
	if polynomial == 0 {
		return 0
	}
	return t.mul(8, t.evaluate(polynomial>>1, x), x) ^ byte(polynomial&1)
}

func (t tower) rootsOfAESPolynomial() []byte {
	var roots []byte
	for x := range 256 {
		if t.evaluate(0x11b, byte(x)) == 0 {
			roots = append(roots, byte(x))
		}
	}
	return roots
}

// mul is tower.mul on wires.
func (c *circuit) mul(t tower, a, b element) element {
	if len(a) == 1 {
		return element{c.and(a[0], b[0])}
	}
	n := len(a) / 2
	low, high := c.mul(t, a[:n], b[:n]), c.mul(t, a[n:], b[n:])
	middle := c.mul(t, add(a[:n], a[n:]), add(b[:n], b[n:]))
	scaled := linear(high, func(x byte) byte { return t.mul(n, t[n], x) })
	return slices.Concat(add(low, scaled), add(middle, low))
}

// invert divides the conjugate by the norm, which lies in the subfield.
func (c *circuit) invert(t tower, a element) element {
	if len(a) == 2 {
		return linear(a, func(x byte) byte { return t.mul(2, x, x) })
	}
	n := len(a) / 2
	low, high := a[:n], a[n:]
	sum := add(low, high)
	squares := add(
		linear(low, func(x byte) byte { return t.mul(n, x, x) }),
		linear(high, func(x byte) byte { return t.mul(n, t[n]^1, t.mul(n, x, x)) }))
	inverseNorm := c.invert(t, add(c.mul(t, sum, high), squares))
	return slices.Concat(c.mul(t, sum, inverseNorm), c.mul(t, high, inverseNorm))
}
