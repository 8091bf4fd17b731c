package softspoken

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
)

var probedColumns = []int{0, 1, 7, 8, 63, 64, 126, 127}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bit(s []byte, i int) byte { return s[i/8] >> (i % 8) & 1 }

func flip(s []byte, i int) { s[i/8] ^= 1 << (i % 8) }

func flipped(s []byte, i int) []byte {
	s = bytes.Clone(s)
	flip(s, i)
	return s
}

// A dealing is ideal base transfers, a context, and the receiver's randomness.
type dealing struct {
	both    ReceiverSeeds
	chosen  SenderSeeds
	context [32]byte
	choices []byte // the masking bits come last
}

func deal(seed byte) *dealing {
	random := rand.NewChaCha8([32]byte{seed})
	d := &dealing{choices: make([]byte, 80)}
	for _, part := range [][]byte{d.context[:], d.choices, d.chosen.Delta[:]} {
		must(random.Read(part))
	}
	for i := range d.both {
		must(random.Read(d.both[i][0][:]))
		must(random.Read(d.both[i][1][:]))
		d.choose(i, bit(d.chosen.Delta[:], i))
	}
	return d
}

// choose sets one bit of Delta.
func (d *dealing) choose(column int, value byte) {
	if bit(d.chosen.Delta[:], column) != value {
		flip(d.chosen.Delta[:], column)
	}
	d.chosen.Keys[column] = d.both[column][value]
}

func (d *dealing) chooseEverywhere(value byte) {
	for i := range d.both {
		d.choose(i, value)
	}
}

func (d *dealing) receive() (*Received, []byte) {
	received, message, err := Receive(&d.both, d.context, bytes.NewReader(d.choices))
	return received, must(message, err)
}

func (d *dealing) honest() []byte {
	_, message := d.receive()
	return message
}

func (d *dealing) accepts(t *testing.T, message []byte) *Sent {
	t.Helper()
	sent, err := Send(&d.chosen, d.context, message)
	if err != nil {
		t.Fatal(err)
	}
	return sent
}

func (d *dealing) refuses(t *testing.T, what string, message []byte, want error) {
	t.Helper()
	if sent, err := Send(&d.chosen, d.context, message); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	} else if sent != nil {
		t.Errorf("%s: keys came with the refusal", what)
	}
}

func expectDistinctKeys(t *testing.T, outputs ...*Sent) {
	t.Helper()
	seen := map[[32]byte]bool{}
	for _, sent := range outputs {
		for j := range Count {
			seen[sent.Keys[0][j]], seen[sent.Keys[1][j]] = true, true
		}
	}
	if want := 2 * Count * len(outputs); len(seen) != want {
		t.Errorf("%d distinct keys among %d", len(seen), want)
	}
}
