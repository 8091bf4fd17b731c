// Package weakened has small models of five published failures of threshold
// ECDSA, each with one check that can be left out.
//
// They compute on the curve of 127 points, follow no library's protocol or
// format, and act only on an Alice and a Mallory made inside the call.
package weakened

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/lab/internal/smallnum"
	"github.com/tutti/tutti/lab/internal/toycurve"
)

// A Setting chooses Alice's secret, and whether she makes the check.
type Setting struct {
	Secret  int
	Checked bool
}

// A Step is one exchange, as Mallory sees it. Backquotes enclose mathematics.
type Step struct {
	Sends, Sees, Learns string
	// Refused is set if the check ended the attack here.
	Refused bool
	// Left lists the secrets that fit all she has seen so far.
	Left []int
}

// A Model plays one attack to its end.
type Model func(random *rand.Rand, setting Setting) []Step

// Play runs a model with fresh randomness.
func (m Model) Play(source io.Reader, setting Setting) ([]Step, error) {
	if err := fault.UnlessBetween("secret", setting.Secret, 1, order-1); err != nil {
		return nil, err
	}
	var seed [32]byte
	if _, err := io.ReadFull(source, seed[:]); err != nil {
		return nil, err
	}
	return m(rand.New(rand.NewChaCha8(seed)), setting), nil
}

// A notebook is all that Mallory knows. It never holds Alice's secret.
type notebook struct {
	steps []Step
	left  []int
}

func newNotebook() *notebook {
	n := new(notebook)
	for x := 1; x < order; x++ {
		n.left = append(n.left, x)
	}
	return n
}

func (n *notebook) solved() bool { return len(n.left) <= 1 }

// keep strikes out the secrets that do not fit.
func (n *notebook) keep(fits func(x int) bool) {
	n.left = slices.DeleteFunc(slices.Clone(n.left), func(x int) bool { return !fits(x) })
}

func (n *notebook) write(sends, sees, learns string) {
	n.steps = append(n.steps, Step{Sends: sends, Sees: sees, Learns: learns, Left: n.left})
}

func (n *notebook) refused(sends string, cause error) []Step {
	return append(n.steps, Step{Sends: sends, Sees: fmt.Sprint("A refusal: ", cause), Learns: "Nothing", Refused: true, Left: n.left})
}

const order = toycurve.Order

// divide is division of scalars.
func divide(a, b int64) int64 { return smallnum.Mul(a, smallnum.Inverse(b, order), order) }

func times(k int64, p *toycurve.Point) *toycurve.Point {
	return toycurve.Times(int(smallnum.Mod(k, order)), p)
}

func timesG(k int64) *toycurve.Point { return times(k, toycurve.Generator()) }

func hash(numbers ...int64) [32]byte {
	items := make([][]byte, 0, 2*len(numbers))
	for _, number := range numbers {
		items = append(items, transcript.Int(int(number>>32)), transcript.Int(int(int32(number))))
	}
	return transcript.Sum("tutti/lab/weakened", items...)
}
