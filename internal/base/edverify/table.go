package edverify

import (
	"encoding/binary"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
)

const (
	windowBits = 6
	// windows leaves the last one room for a carry, since scalars are below 2²⁵³.
	windows  = 43
	maxDigit = 1 << (windowBits - 1)
)

// A table has j·64ⁱ·P at [i][j-1].
type table [windows][maxDigit]affine

// An affine point is kept as y+x, y-x and 2dxy, which is what an addition reads.
type affine struct{ sum, difference, product field.Element }

// An extended point is (X/Z, Y/Z), with T = XY/Z.
type extended struct{ x, y, z, t field.Element }

func identity() (p extended) {
	p.y.One()
	p.z.One()
	return p
}

// twiceD returns 2d, for the curve's d = -121665/121666.
func twiceD() *field.Element {
	one := new(field.Element).One()
	d := new(field.Element).Mult32(one, 121666)
	return d.Negate(d.Mult32(d.Invert(d), 2*121665))
}

func newTable(p *edwards25519.Point) *table {
	points := make([]edwards25519.Point, windows*maxDigit)
	unit := new(edwards25519.Point).Set(p)
	for i := range windows {
		row := points[i*maxDigit:][:maxDigit]
		row[0].Set(unit)
		for j := 1; j < maxDigit; j++ {
			row[j].Add(&row[j-1], unit)
		}
		unit.Add(&row[maxDigit-1], &row[maxDigit-1])
	}

	// One inversion serves all: before[i] is the product of the Zs ahead of point i. None is zero.
	before, all := make([]field.Element, len(points)), new(field.Element).One()
	for i := range points {
		_, _, z, _ := points[i].ExtendedCoordinates()
		before[i].Set(all)
		all.Multiply(all, z)
	}
	t, d2, rest := new(table), twiceD(), all.Invert(all)
	for i := len(points) - 1; i >= 0; i-- {
		x, y, z, _ := points[i].ExtendedCoordinates()
		inverse := before[i].Multiply(&before[i], rest)
		rest.Multiply(rest, z)
		x.Multiply(x, inverse)
		y.Multiply(y, inverse)
		entry := &t[i/maxDigit][i%maxDigit]
		entry.sum.Add(y, x)
		entry.difference.Subtract(y, x)
		entry.product.Multiply(entry.product.Multiply(x, y), d2)
	}
	return t
}

// varTimeAddMultiple adds the table's point times a reduced scalar, in signed digits.
func (t *table) varTimeAddMultiple(p *extended, scalar []byte) {
	var padded [34]byte
	copy(padded[:], scalar)
	// Copying the entries first lets their cache misses overlap.
	var entries [windows]affine
	var digits [windows]int
	carry := 0
	for i := range t {
		bit := i * windowBits
		digit := int(binary.LittleEndian.Uint16(padded[bit/8:])>>(bit%8))&(2*maxDigit-1) + carry
		if carry = 0; digit > maxDigit {
			digit, carry = digit-2*maxDigit, 1
		}
		digits[i] = digit
	}
	for i, digit := range digits {
		entries[i] = t[i][max(digit, -digit, 1)-1]
	}
	for i, digit := range digits {
		if digit != 0 {
			p.add(&entries[i], digit < 0)
		}
	}
}

// add is RFC 8032's complete formula, of section 5.1.4, for a second point whose Z is 1.
func (p *extended) add(q *affine, negated bool) {
	var a, b, c, d, e, f, g, h field.Element
	sum, difference, minus, plus := &q.sum, &q.difference, &f, &g
	if negated {
		sum, difference, minus, plus = difference, sum, plus, minus
	}
	a.Multiply(a.Subtract(&p.y, &p.x), difference)
	b.Multiply(b.Add(&p.y, &p.x), sum)
	c.Multiply(&p.t, &q.product)
	d.Add(&p.z, &p.z)
	e.Subtract(&b, &a)
	h.Add(&b, &a)
	minus.Subtract(&d, &c)
	plus.Add(&d, &c)
	p.x.Multiply(&e, &f)
	p.y.Multiply(&g, &h)
	p.t.Multiply(&e, &h)
	p.z.Multiply(&f, &g)
}

func (p *extended) bytes() [32]byte {
	var x, y, inverse field.Element
	inverse.Invert(&p.z)
	encoded := [32]byte(y.Multiply(&p.y, &inverse).Bytes())
	encoded[31] |= byte(x.Multiply(&p.x, &inverse).IsNegative() << 7)
	return encoded
}
