package baseot

import (
	"fmt"
	"io"
	"slices"

	"github.com/tutti/tutti/curve/secp256k1"
)

// A Receiver waits for the sender's message.
type Receiver struct{ state cell[receiverState] }

type receiverState struct {
	context [32]byte
	choices choiceBits
	secrets [Count]secp256k1.Scalar
	message []byte
}

type choiceBits [Count / 8]byte

func (c *choiceBits) bit(slot int) int { return int(c[slot/8] >> (slot % 8) & 1) }

// NewReceiver starts a batch and returns the message for the sender. It draws the
// choice bits itself, so that no two batches can be given the same ones.
func NewReceiver(context [32]byte, rand io.Reader) (*Receiver, []byte, error) {
	state, fillers := &receiverState{context: context}, new([Count]secp256k1.Scalar)
	defer erase(fillers)
	if err := state.draw(fillers, rand); err != nil {
		erase(state)
		return nil, nil, fmt.Errorf("baseot: %w", err)
	}
	state.message = program(&context, &state.choices, &state.secrets, fillers)
	return &Receiver{newCell(state)}, slices.Clone(state.message), nil
}

func (s *receiverState) draw(fillers *[Count]secp256k1.Scalar, rand io.Reader) (err error) {
	for slot := range Count {
		if s.secrets[slot], err = secp256k1.RandomScalar(rand); err != nil {
			return err
		}
		if fillers[slot], err = secp256k1.RandomScalar(rand); err != nil {
			return err
		}
	}
	if _, err := io.ReadFull(rand, s.choices[:]); err != nil {
		return fmt.Errorf("reading randomness: %w", err)
	}
	return nil
}

// Finish returns the choice bits and the chosen key of every slot. The bit of
// slot i is choices[i/8]>>(i%8)&1. It erases r, even when it fails.
func (r *Receiver) Finish(senderMessage []byte) (choices [Count / 8]byte, keys *[Count][32]byte, err error) {
	state := r.spend()
	if state == nil {
		return choices, nil, ErrSpent
	}
	defer erase(state)

	public, err := parsePoints(senderMessage, 1)
	if err != nil {
		return choices, nil, err
	}
	points := make([]secp256k1.Point, Count)
	secp256k1.ScalarMultEach(points, state.secrets[:], &public[0])
	shared := encodeAndErase(points)
	defer clear(shared)

	exchange := newExchange(&state.context, senderMessage, state.message)
	keys = new([Count][32]byte)
	for slot := range keys {
		keys[slot] = exchange.key(slot, state.choices.bit(slot), &shared[slot])
	}
	return state.choices, keys, nil
}

// Erase abandons the batch. r may be nil or spent.
func (r *Receiver) Erase() { erase(r.spend()) }

// Format prints a placeholder under every verb.
func (Receiver) Format(f fmt.State, _ rune) { fmt.Fprint(f, "baseot.Receiver(hidden)") }

func (r *Receiver) spend() *receiverState {
	if r == nil {
		return nil
	}
	return r.state.spend()
}
