package secp256k1

import (
	"testing"

	"github.com/tutti/tutti/internal/base/opcount"
)

func TestOperationsAreCountedOnlyUnderTheTag(t *testing.T) {
	ks, points := randomTerms(30)
	got := opcount.Measure(func() {
		var p Point
		p.ScalarBaseMult(&ks[0]).ScalarMult(&ks[0], &p)
		p.VarTimeDoubleScalarBaseMult(&ks[0], &ks[1], &points[0])
		p.VarTimeMultiScalarMult(nil, ks, points)
		ScalarMultEach(make([]Point, 5), ks[:5], &points[0])
		Decompress(points[:3], make([][33]byte, 3), nil)
		_ = points[0].SetXOnly(make([]byte, 32))
	})
	var want opcount.Counts
	if opcount.Enabled {
		want = opcount.Counts{Terms: 1 + 1 + 2 + 30 + 5, Decompressions: 3 + 1}
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
