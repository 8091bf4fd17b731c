package vole

import (
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/scheme/internal/ot/internal/kernel"
)

// An instance is what both sides know before the OTs.
type instance struct {
	field  *field
	id     [32]byte
	gadget [rows]element
}

// init makes the gadget a constant of the field. It must be uniform, and a sender
// who could vary the context would otherwise choose among many.
func (in *instance) init(f *field, context *[32]byte, w *workspace) {
	var order [scalarSize]byte
	f.order.store(order[:])
	in.field, in.id = f, transcript.Sum("tutti/vole/instance", []byte(Variant), order[:], context[:])
	kernel.Expand(w.stream[:], [][32]byte{transcript.Sum("tutti/vole/gadget", []byte(Variant), order[:])})
	for j := range in.gadget {
		in.gadget[j] = f.sample(w.stream[j*sampleSize:])
	}
}

// A challenge weighs the columns of a row.
type challenge struct {
	field *field
	seed  [32]byte
	// weights are θ times 2^256, the factor that field.dot removes.
	weights [inputs]element
}

// newChallenge covers the OT exchange, or a sender could pick its pads after
// seeing the challenge and so void the check (Asharov, section 4.5).
func newChallenge[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], in *instance, exchange *[32]byte, matrix []byte) challenge {
	c := challenge{field: in.field, seed: transcript.Sum("tutti/vole/challenge", in.id[:], exchange[:], matrix)}
	wide := make([]byte, 64)
	for i := range c.weights {
		for half := range 2 {
			part := transcript.Sum("tutti/vole/weight", c.seed[:], transcript.Int(i), transcript.Int(half))
			copy(wide[32*half:], part[:])
		}
		c.weights[i] = toElement(g.ReduceScalar(wide).Mul(radix(g)))
	}
	return c
}

// combine returns r[0]*θ[0] + r[1]*θ[1] + r[2].
func (c *challenge) combine(r *row) element {
	return c.field.add(c.field.dot(&c.weights, (*[inputs]element)(r[:])), r[inputs])
}

func (c *challenge) digest(w *workspace) [digestSize]byte {
	return transcript.Sum("tutti/vole/digest", c.seed[:], w.combined[:])
}
