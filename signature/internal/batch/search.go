package batch

import "github.com/tutti/tutti/curve/secp256k1"

const (
	// Ranges this short are cheaper to check singly than to halve.
	shortRange = 4
	// probes is how many equations are sampled to tell whether many are false.
	probes = 8
	// Halving may sum this many times a chunk's equations. That isolates a few
	// false ones, and costs about what checking all of them singly does.
	halvingBudget = 2
)

// search adds the false equations to c.invalid.
func (c *chunk) search() {
	count := len(c.equations)
	if count == 1 {
		c.checkSingly(0, count)
		return
	}
	total := c.residue(0, count)
	if total.IsInfinity() {
		return
	}
	budget := halvingBudget * count
	if count > 4*probes && c.manyAreFalse() {
		budget = 0
	}
	c.halve(0, count, &total, &budget)
}

// halve searches a range whose residue is known. The second half's residue is
// what the first half leaves, so each split costs one sum.
func (c *chunk) halve(start, end int, residue *secp256k1.Point, budget *int) {
	if residue.IsInfinity() {
		return
	}
	half := (end - start) / 2
	if end-start <= shortRange || half > *budget {
		c.checkSingly(start, end)
		return
	}
	*budget -= half
	first := c.residue(start, start+half)
	var second secp256k1.Point
	second.Sub(residue, &first)
	c.halve(start, start+half, &first, budget)
	c.halve(start+half, end, &second, budget)
}

// residue returns the weighted sum of R + e*P - s*G over a range of equations.
func (c *chunk) residue(start, end int) (sum secp256k1.Point) {
	var g secp256k1.Scalar
	for i := start; i < end; i++ {
		g.Sub(&g, &c.equations[i].weightedS)
	}
	sum.VarTimeMultiScalarMult(&g, c.scalars[2*start:2*end], c.points[2*start:2*end])
	return sum
}

func (c *chunk) manyAreFalse() bool {
	failures := 0
	for i := range probes {
		if !c.isValid(i * len(c.equations) / probes) {
			failures++
		}
	}
	return failures > 1
}

func (c *chunk) checkSingly(start, end int) {
	for i := start; i < end; i++ {
		if !c.isValid(i) {
			c.invalid = append(c.invalid, c.equations[i].index)
		}
	}
}

func (c *chunk) isValid(i int) bool {
	var minusE secp256k1.Scalar
	var r secp256k1.Point
	r.VarTimeDoubleScalarBaseMult(&c.equations[i].s, minusE.Neg(&c.equations[i].e), &c.points[2*i+1])
	return r.EqualAffine(&c.points[2*i])
}
