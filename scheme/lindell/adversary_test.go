package lindell

import (
	"bytes"
	"math"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

// soundEnd accepts a valid signature or the cheater's name.
func soundEnd(cheater int) func(ceremony.Protocol, error) error {
	return func(run ceremony.Protocol, end error) error {
		if end != nil {
			return adversary.Names(end, cheater)
		}
		return cosigntest.Judge(curve.Secp256k1, couple()[owner].own.Public().Key(), someDigest, run.(*Signing))
	}
}

func TestAlteredMessages(t *testing.T) {
	sweep.Slow(t)
	limit := sweep.Size(6, math.MaxInt)
	for round := roundCommit; round <= roundSign; round++ {
		if err := recorded().CheckAltered(round, speaker(round), limit, soundEnd(speaker(round))); err != nil {
			t.Error(err)
		}
	}
	if err := refreshed().CheckAltered(roundShare, owner, limit, func(_ ceremony.Protocol, end error) error { return adversary.Names(end, owner) }); err != nil {
		t.Error(err)
	}
}

func FuzzMessages(f *testing.F) {
	r := recorded()
	for round := range roundSign {
		f.Add(uint8(round), r.Inbox(0, round+1)[speaker(round+1)].Broadcast)
	}
	f.Fuzz(func(t *testing.T, index uint8, data []byte) {
		round := int(index)%roundSign + 1
		sender := speaker(round)
		in := r.Inbox(1-sender, round)
		honest := bytes.Equal(in[sender].Broadcast, data)
		in[sender].Broadcast = data
		run, end := r.Replay(1-sender, round, in)
		if err := soundEnd(sender)(run, end); err != nil || honest != (end == nil) {
			t.Fatal(end, err)
		}
	})
}

func FuzzParseSigner(f *testing.F) {
	for _, signer := range couple() {
		f.Add(signer.MarshalSecret())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, known := range couple() {
			if signer, err := ParseSigner(known.own, data, nil); err == nil && !bytes.Equal(signer.MarshalSecret(), data) {
				t.Fatal("a signer has two encodings")
			}
		}
	})
}
