package secp256k1

import (
	"github.com/tutti/tutti/curve/secp256k1/internal/field"
	"github.com/tutti/tutti/curve/secp256k1/internal/group"
	"github.com/tutti/tutti/curve/secp256k1/internal/sswu"
	"github.com/tutti/tutti/internal/base/taghash/xmd"
)

// HashToCurve sets dst[i] to the hash of messages[i] under the suite
// secp256k1_XMD:SHA-256_SSWU_RO_ of RFC 9380, with domain as the domain
// separation tag. Only the lengths of the messages affect its timing, and two
// at a time are faster than one. It panics if the domain is empty or the slices
// differ in length.
func HashToCurve(dst []Point, domain string, messages [][]byte) {
	if len(dst) != len(messages) {
		panic("secp256k1: HashToCurve needs slices of one length")
	}
	// A point is the sum of the images of two field elements.
	const elementSize, together = 48, field.Lanes / 2
	var uniform [2 * elementSize]byte
	var u [field.Lanes]field.Element
	var images [field.Lanes]group.Jacobian
	for start := 0; start < len(dst); start += together {
		points := dst[start:min(start+together, len(dst))]
		for i := range points {
			xmd.Expand(uniform[:], domain, messages[start+i])
			u[2*i].SetUniformBytes((*[elementSize]byte)(uniform[:]))
			u[2*i+1].SetUniformBytes((*[elementSize]byte)(uniform[elementSize:]))
		}
		sswu.Map(images[:], u[:2*len(points)])
		for i := range points {
			points[i].j.Add(&images[2*i], &images[2*i+1])
		}
	}
}
