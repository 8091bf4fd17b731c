package vole

import (
	"crypto/aes"
	"crypto/cipher"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/scheme/internal/ot/softspoken"
)

// A model is the protocol in math/big and crypto/aes. It shares no arithmetic
// and no constant with the package, and its sender can cheat.
type model struct {
	q      *big.Int
	id     [32]byte
	gadget []*big.Int
}

func encode(values ...*big.Int) (b []byte) {
	for _, x := range values {
		b = append(b, x.FillBytes(make([]byte, 32))...)
	}
	return b
}

func newModel(q *big.Int, context [32]byte) *model {
	m := &model{q: q}
	variant := []byte("dkls23-rvole/fixed-gadget/512-ots/2-inputs/1-mask")
	m.id = transcript.Sum("tutti/vole/instance", variant, encode(q), context[:])
	m.gadget = m.stretch(transcript.Sum("tutti/vole/gadget", variant, encode(q)), 512)
	return m
}

func (m *model) stretch(key [32]byte, count int) (values []*big.Int) {
	stream := make([]byte, 48*count)
	cipher.NewCTR(must(aes.NewCipher(key[:])), make([]byte, aes.BlockSize)).XORKeyStream(stream, stream)
	scale := new(big.Int).ModInverse(power(128), m.q)
	for part := range slices.Chunk(stream, 48) {
		x := new(big.Int).SetBytes(part)
		values = append(values, x.Mod(x.Mul(x, scale), m.q))
	}
	return values
}

func (m *model) dot(x, y []*big.Int) *big.Int {
	total := new(big.Int)
	for i := range x {
		total.Add(total, new(big.Int).Mul(x[i], y[i]))
	}
	return total.Mod(total, m.q)
}

func (m *model) factor(ots *softspoken.Received) *big.Int {
	var choices []*big.Int
	for j := range 512 {
		choices = append(choices, big.NewInt(int64(choice(ots, j))))
	}
	return m.dot(m.gadget, choices)
}

// A cheat departs from the protocol. The zero value does not.
type cheat struct {
	rows, columns int              // the shape of the matrix, unless zero
	offsets       map[[2]int]int64 // added to the input in a row and column
}

func (m *model) multiply(ots *softspoken.Sent, input []*big.Int, how cheat) (c [2]*big.Int, message []byte) {
	if how.rows == 0 {
		how.rows, how.columns = 512, 3
	}
	var pads [][]*big.Int
	for j := range how.rows {
		zero, one := m.stretch(ots.Keys[0][j%512], how.columns), m.stretch(ots.Keys[1][j%512], how.columns)
		pads = append(pads, zero)
		for i := range zero {
			cell := big.NewInt(how.offsets[[2]int{j, i}])
			cell.Add(cell, zero[i]).Sub(cell, one[i]).Add(cell, input[min(i, 2)])
			message = append(message, encode(cell.Mod(cell, m.q))...)
		}
	}

	seed := transcript.Sum("tutti/vole/challenge", m.id[:], ots.Transcript[:], message)
	var theta []*big.Int
	for i := range 2 {
		high := transcript.Sum("tutti/vole/weight", seed[:], transcript.Int(i), transcript.Int(0))
		low := transcript.Sum("tutti/vole/weight", seed[:], transcript.Int(i), transcript.Int(1))
		theta = append(theta, new(big.Int).SetBytes(append(high[:], low[:]...)))
	}
	theta = append(theta, big.NewInt(1), big.NewInt(1))
	var combined []*big.Int
	for _, pad := range pads {
		combined = append(combined, m.dot(pad, theta))
	}
	digest := transcript.Sum("tutti/vole/digest", seed[:], encode(combined...))

	for i := range c {
		var column []*big.Int
		for _, pad := range pads[:min(512, len(pads))] {
			column = append(column, new(big.Int).Neg(pad[i]))
		}
		c[i] = m.dot(column, m.gadget)
	}
	return c, slices.Concat(message, encode(m.dot(input, theta)), digest[:])
}
