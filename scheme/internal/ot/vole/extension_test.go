package vole

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/scheme/internal/ot/softspoken"
)

// extend replaces the ideal OTs by real ones, with every byte of Delta as given.
// It returns the sender's seeds and the extension's message.
func (t *trial) extend(delta byte) (*softspoken.SenderSeeds, []byte) {
	var both softspoken.ReceiverSeeds
	var chosen softspoken.SenderSeeds
	for i := range both {
		both[i] = [2][32]byte{t.sent.Keys[0][i], t.sent.Keys[1][i]}
		chosen.Keys[i], chosen.Delta[i/8] = both[i][delta>>(i%8)&1], delta
	}
	received, message, err := softspoken.Receive(&both, t.context, t.rand)
	t.received, t.sent = *must(received, err), *must(softspoken.Send(&chosen, t.context, message))
	return &chosen, message
}

func TestMultiplicationOverTheExtension(t *testing.T) {
	onBothCurves(t, func(t *trial) {
		t.extend(0xb4)
		t.accepts(t.multiply(t.dealing, t.input))
	})
}

// With a Delta of zero the extension ignores the response for the choice bits,
// so that part of its message can change without a refusal. A change elsewhere
// never reaches the challenge.
func TestEveryPartOfTheExtensionIsBoundOrRefused(t *testing.T) {
	onBothCurves(t, func(t *trial) {
		seeds, message := t.extend(0)
		_, before, _ := split(t.honest())
		passed := 0
		for at := 0; at < len(message); at += 16 {
			sent, err := softspoken.Send(seeds, t.context, flipped(message, at))
			if err != nil {
				continue
			}
			passed++
			t.sent.Transcript = sent.Transcript // the keys stay, and so does the matrix
			if _, after, _ := split(t.honest()); bytes.Equal(before, after) {
				t.Errorf("byte %d of the extension's message left the challenge as it was", at)
			}
		}
		if passed == 0 {
			t.Error("no altered message reached the challenge")
		}
	})
}
