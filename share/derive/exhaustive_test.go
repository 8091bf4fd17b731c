package derive

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/testkit/tinygroup"
)

// On a group of 13 elements, each index is its own tweak. The last is out of range.
func TestEveryKeyAlongEveryPathOfTwoSteps(t *testing.T) {
	const order = tinygroup.Order
	var g tinygroup.Group
	step := func(chainCode [32]byte, keyAndIndex []byte) ([]byte, [32]byte) { return keyAndIndex[4:], chainCode }
	for key := range order {
		for steps := range (order + 1) * (order + 1) {
			a, b := steps/(order+1), steps%(order+1)
			var want error
			switch {
			case key == 0:
				want = curve.ErrIdentity
			case a == order || b == order || (key+a)%order == 0 || (key+a+b)%order == 0:
				want = ErrNoChild
			}
			child, tweak, err := descend(g, step, g.BaseMul(tinygroup.Mod(key)).Bytes(), [32]byte{}, Path{uint32(a), uint32(b)})
			right := bytes.Equal(child, g.BaseMul(tinygroup.Mod(key+a+b)).Bytes()) && bytes.Equal(tweak.Bytes(), tinygroup.Mod(a+b).Bytes())
			if !errors.Is(err, want) || right != (want == nil) {
				t.Fatalf("key %d, steps %d and %d: got %v, %v, %v", key, a, b, child, tweak, err)
			}
		}
	}
}
