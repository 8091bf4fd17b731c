package baseot

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

var testContext = [32]byte{1}

func seeded(seed byte) io.Reader { return rand.NewChaCha8([32]byte{seed}) }

func newSender(t testing.TB, context [32]byte, source io.Reader) (*Sender, []byte) {
	t.Helper()
	s, message, err := NewSender(context, source)
	if err != nil || len(message) != SenderMessageSize {
		t.Fatalf("%d bytes, %v", len(message), err)
	}
	return s, message
}

func newReceiver(t testing.TB, context [32]byte, source io.Reader) (*Receiver, []byte) {
	t.Helper()
	r, message, err := NewReceiver(context, source)
	if err != nil || len(message) != ReceiverMessageSize {
		t.Fatalf("%d bytes, %v", len(message), err)
	}
	return r, message
}

func senderKeys(t testing.TB, s *Sender, message []byte) *[Count][2][32]byte {
	t.Helper()
	pairs, err := s.Finish(message)
	if err != nil {
		t.Fatal(err)
	}
	return pairs
}

func receiverKeys(t testing.TB, r *Receiver, message []byte) ([Count / 8]byte, *[Count][32]byte) {
	t.Helper()
	choices, keys, err := r.Finish(message)
	if err != nil {
		t.Fatal(err)
	}
	return choices, keys
}

func TestReceiverGetsTheChosenKeysOnly(t *testing.T) {
	for seed := range byte(4) {
		source := seeded(seed)
		s, toReceiver := newSender(t, testContext, source)
		r, toSender := newReceiver(t, testContext, source)
		pairs := senderKeys(t, s, toSender)
		choices, keys := receiverKeys(t, r, toReceiver)
		for i, key := range keys {
			if c := choices[i/8] >> (i % 8) & 1; key != pairs[i][c] || key == pairs[i][1-c] {
				t.Fatalf("seed %d, slot %d: wrong key for choice %d", seed, i, c)
			}
		}
	}
}

func TestChoicesAreTheSourcesBits(t *testing.T) {
	// The scalars come first. Every bit is seen both set and clear.
	for _, fill := range []byte{0x00, 0xff, 0x35} {
		want := bytes.Repeat([]byte{fill}, Count/8)
		s, toReceiver := newSender(t, testContext, seeded(0))
		r, toSender := newReceiver(t, testContext, io.MultiReader(io.LimitReader(seeded(1), 2*Count*32), bytes.NewReader(want)))
		pairs := senderKeys(t, s, toSender)
		choices, keys := receiverKeys(t, r, toReceiver)
		if !bytes.Equal(choices[:], want) {
			t.Fatalf("got choices %x, want %x", choices, want)
		}
		for i, key := range keys {
			if key != pairs[i][fill>>(i%8)&1] {
				t.Fatalf("choices %x: wrong key in slot %d", fill, i)
			}
		}
	}
}

func TestThreePartiesDrawSixChoiceVectors(t *testing.T) {
	_, toReceiver := newSender(t, testContext, seeded(9))
	seen := map[[Count / 8]byte]bool{}
	for party := range byte(3) {
		source := seeded(party)
		for range 2 {
			// One context throughout: the bits must be fresh without its help.
			r, _ := newReceiver(t, testContext, source)
			choices, _ := receiverKeys(t, r, toReceiver)
			seen[choices] = true
		}
	}
	if len(seen) != 6 {
		t.Errorf("only %d distinct vectors", len(seen))
	}
}

// A repeated point would stand out as the one on the branch not chosen.
func TestReceiverMessageRepeatsNoPoint(t *testing.T) {
	_, message := newReceiver(t, testContext, seeded(0))
	seen := map[encodedPoint]bool{}
	for point := range slices.Chunk(message, pointSize) {
		seen[encodedPoint(point)] = true
	}
	if len(seen) != 2*Count {
		t.Errorf("only %d distinct points", len(seen))
	}
}

func TestFailingRandomSources(t *testing.T) {
	broken := errors.New("broken source")
	// It recovers after one failure, so that no later read can report it instead.
	failingAt := func(offset int64) io.Reader {
		return io.MultiReader(io.LimitReader(seeded(0), offset), &failOnce{broken}, seeded(1))
	}
	for _, offset := range []int64{0, 31} {
		if s, message, err := NewSender(testContext, failingAt(offset)); !errors.Is(err, broken) || s != nil || message != nil {
			t.Errorf("sender, failure at byte %d: %v", offset, err)
		}
	}
	for _, offset := range []int64{0, 32, 2*Count*32 - 1, 2 * Count * 32, 2*Count*32 + Count/8 - 1} {
		if r, message, err := NewReceiver(testContext, failingAt(offset)); !errors.Is(err, broken) || r != nil || message != nil {
			t.Errorf("receiver, failure at byte %d: %v", offset, err)
		}
	}
	for name, source := range map[string]io.Reader{"nil": nil, "zeros": bytes.NewReader(make([]byte, 1<<16))} {
		_, _, senderErr := NewSender(testContext, source)
		if _, _, err := NewReceiver(testContext, source); err == nil || senderErr == nil {
			t.Errorf("%s: sender %v, receiver %v", name, senderErr, err)
		}
	}
}

type failOnce struct{ err error }

func (f *failOnce) Read([]byte) (int, error) {
	err := f.err
	f.err = io.EOF
	return 0, err
}
