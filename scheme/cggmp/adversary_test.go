package cggmp

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

// soundEnd accepts a valid signature, the cheater's name, or the start of evidence.
func soundEnd(cheater int) func(ceremony.Protocol, error) error {
	return func(run ceremony.Protocol, end error) error {
		switch {
		case end == nil:
			return cosigntest.Judge(curve.Secp256k1, groupKey(), someDigest, run.(*Signing))
		case errors.Is(end, errTestifying):
			return nil
		}
		return adversary.Names(end, cheater)
	}
}

func TestAlteredMessages(t *testing.T) {
	sweep.Slow(t)
	ofTwo, ofThree := sweep.Size(5, 100), sweep.Size(1, 3)
	for round := roundCommit; round <= roundClose; round++ {
		if err := pairSigning().CheckAltered(round, round%2, ofTwo, soundEnd(round%2)); err != nil {
			t.Error(err)
		}
		if err := trioSigning().CheckAltered(round, round%3, ofThree, soundEnd(round%3)); err != nil {
			t.Error(err)
		}
	}
}

func FuzzMessages(f *testing.F) {
	r := pairSigning()
	for round := range roundClose {
		f.Add(uint8(round), r.Inbox(0, round+1)[1].Broadcast)
	}
	f.Fuzz(func(t *testing.T, index uint8, data []byte) {
		round := int(index)%roundClose + 1
		in := r.Inbox(0, round)
		honest := bytes.Equal(in[1].Broadcast, data)
		in[1].Broadcast = data
		run, end := r.Replay(0, round, in)
		if err := soundEnd(1)(run, end); err != nil || honest != (end == nil) {
			t.Fatal(end, err)
		}
	})
}

func FuzzParseSigner(f *testing.F) {
	f.Add(group()[0].MarshalSecret())
	f.Fuzz(func(t *testing.T, data []byte) {
		if signer, err := ParseSigner(group()[0].own, data); err == nil && !bytes.Equal(signer.MarshalSecret(), data) {
			t.Fatal("a signer has two encodings")
		}
	})
}
