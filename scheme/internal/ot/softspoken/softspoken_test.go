package softspoken

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
)

func TestParametersAreThoseOfTheProofs(t *testing.T) {
	if Count != 512 || columns != 128 || 8*elementSize != 128 || 8*columnSize != 512+128 || MessageSize != 12304 {
		t.Errorf("%d transfers, %d columns of %d bytes, elements of %d, %d in all", Count, columns, columnSize, elementSize, MessageSize)
	}
}

func TestTheReceiverGetsTheChosenKeysAndNoOthers(t *testing.T) {
	for seed := range byte(20) {
		d := deal(seed)
		received, message := d.receive()
		sent := d.accepts(t, message)
		if sent.Transcript != received.Transcript {
			t.Errorf("seed %d: the transcripts differ", seed)
		}
		for j, key := range received.Keys {
			if key != sent.Keys[bit(received.Choices[:], j)][j] {
				t.Fatalf("seed %d: transfer %d gave another key than the chosen one", seed, j)
			}
		}
		expectDistinctKeys(t, sent)
	}
}

func TestHonestRunsMatchTheModel(t *testing.T) {
	for seed := range byte(8) {
		d := deal(seed)
		switch seed {
		case 0, 1:
			d.chooseEverywhere(seed)
		case 2, 3:
			d.choices = bytes.Repeat([]byte{-(seed % 2)}, len(d.choices))
		}
		received, message := d.receive()
		if want, wantMessage := modelReceive(d, cheat{}); *received != *want || !bytes.Equal(message, wantMessage) {
			t.Fatalf("seed %d: the receiver differs from the model", seed)
		}
		if want := modelSend(d, message); want == nil || *d.accepts(t, message) != *want {
			t.Fatalf("seed %d: the sender differs from the model", seed)
		}
	}
}

func TestSeedsAndMessageAreLeftAsTheyWere(t *testing.T) {
	d, fresh := deal(1), deal(1)
	message := d.honest()
	d.accepts(t, message)
	if d.both != fresh.both || d.chosen != fresh.chosen || !bytes.Equal(message, fresh.honest()) {
		t.Error("an argument was changed")
	}
}

// The masking bits shift the response one for one, so it hides the choices.
func TestTheResponseIsMaskedByDiscardedRows(t *testing.T) {
	d := deal(1)
	before, _ := d.receive()
	for _, row := range []int{512, 575, 576, 639} {
		flip(d.choices, row)
		received, message := d.receive()
		if received.Choices != before.Choices {
			t.Errorf("masking row %d reached the output", row)
		}
		unmasked := universalHash(modelChallenge(d.context, message[:matrixSize]), fromBytes(d.choices[:64]))
		if mask := xor(unmasked, fromBytes(message[matrixSize:][:16])); !bytes.Equal(toBytes(16, mask), d.choices[64:]) {
			t.Errorf("the mask is %x, want %x", toBytes(16, mask), d.choices[64:])
		}
	}
}

// With choice bits of zero, a column of the message is the sum of its two pads.
func TestPadsNeverRepeat(t *testing.T) {
	seen := map[string]bool{}
	collect := func(what string, d *dealing) {
		clear(d.choices)
		for block := range slices.Chunk(d.honest()[:matrixSize], 16) {
			if seen[string(block)] {
				t.Fatalf("%s: a pad repeats", what)
			}
			seen[string(block)] = true
		}
	}
	collect("first run", deal(1))
	for at := range 32 {
		d := deal(1)
		d.context[at] ^= 1
		collect("same seeds, another context", d)
		for i := range d.both {
			d.both[i][0][at] ^= 1
			d.both[i][1][at] ^= 1
		}
		collect("seeds shifted as the context is", d)
	}
	d := deal(2)
	for i := range d.both {
		d.both[i] = d.both[0]
	}
	collect("the same seeds in every column", d)
}

func TestReusedSeedsGiveNewKeys(t *testing.T) {
	d := deal(1)
	first := d.accepts(t, d.honest())
	d.context[31] ^= 1
	expectDistinctKeys(t, first, d.accepts(t, d.honest()))
}

func TestEqualRowsGiveDistinctKeys(t *testing.T) {
	var rows [Count][columns / 8]byte
	var sent Sent
	hashRows(&sent.Keys[0], [32]byte{}, &rows)
	hashRows(&sent.Keys[1], [32]byte{31: 1}, &rows)
	expectDistinctKeys(t, &sent)
}

func TestNothingIsSentWithoutRandomness(t *testing.T) {
	d := deal(1)
	received, message, err := Receive(&d.both, d.context, bytes.NewReader(d.choices[1:]))
	if !errors.Is(err, io.ErrUnexpectedEOF) || received != nil || message != nil {
		t.Errorf("got %v, %d bytes and %v", received, len(message), err)
	}
}

func TestSecretsPrintAsPlaceholders(t *testing.T) {
	d := deal(1)
	received, message := d.receive()
	sent := d.accepts(t, message)
	for name, values := range map[string][]any{
		"ReceiverSeeds": {d.both, &d.both}, "SenderSeeds": {d.chosen, &d.chosen},
		"Received": {*received, received}, "Sent": {*sent, sent},
	} {
		for _, value := range values {
			for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
				if text := fmt.Sprintf(verb, value); text != "softspoken."+name+"(hidden)" {
					t.Errorf("%s of %T: %.60s", verb, value, text)
				}
			}
		}
	}
}

func BenchmarkExtension(b *testing.B) {
	d := deal(1)
	b.ReportAllocs()
	for b.Loop() {
		_, message, err := Receive(&d.both, d.context, rand.Reader)
		must(Send(&d.chosen, d.context, must(message, err)))
	}
}
