package mult

import (
	"github.com/tutti/tutti/curve/secp256k1/internal/field"
	"github.com/tutti/tutti/curve/secp256k1/internal/group"
	"github.com/tutti/tutti/curve/secp256k1/internal/u256"
)

// A Term is one product in a sum.
type Term struct {
	Scalar u256.Int
	Point  group.Affine
}

// stackTerms is the most terms whose working memory lives on the stack.
const stackTerms = 4

// VarTimeSum sets p = g*G + term(0) + ... + term(count-1). g may be nil.
func VarTimeSum(p *group.Jacobian, g *u256.Int, count int, term func(i int) Term) {
	var (
		terms           [stackTerms]Term
		digits          [2 * stackTerms]sparseDigits
		plain, mirrored [stackTerms * straussEntries]group.Affine
		ratios          [stackTerms * straussEntries]field.Element
		sum, part       group.Jacobian
	)
	space := straussSpace{digits[:], plain[:], mirrored[:], ratios[:]}
	for next := 0; next < count || g != nil; g = nil {
		n := 0
		for ; next < count && n < stackTerms; next++ {
			if terms[n] = term(next); !terms[n].Point.VarTimeIsInfinity() {
				n++
			}
		}
		space.varTimeSum(&part, g, terms[:n])
		sum.Add(&sum, &part)
	}
	*p = sum
}
