package cggmp

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/signature/ecdsa"
)

func TestNoSignerLeavesUnnamedWithTheSignature(t *testing.T) {
	sweep.Slow(t)
	const partialStep = 6
	signing := func() *adversary.Network { return trioSigning().Network(roundClose, culprit) }
	if err := adversary.CheckExits(signing, culprit, partialStep); err != nil {
		t.Error("signing:", err)
	}
	completing := func() *adversary.Network {
		var parties []ceremony.Protocol
		for holder, signer := range group() {
			parties = append(parties, signer.NewCompletion(presignature(trioPresigning(), holder), []int{0, 1, 2}, nil, ecdsa.SHA256, someMessage))
		}
		return adversary.NewNetwork(0, parties...)
	}
	if err := adversary.CheckExits(completing, culprit, 2); err != nil {
		t.Error("with a presignature:", err)
	}

	// Two hellos put the honest signers in different sessions.
	n := completing()
	n.Route = func(hop adversary.Hop) [][]byte {
		if hop.From == culprit && hop.To == 0 && hop.Step == 0 {
			hop.Letter.Body = bytes.Clone(hop.Letter.Body)
			hop.Letter.Body[5] ^= 1
			return [][]byte{n.Seal(culprit, hop.Letter)}
		}
		return [][]byte{hop.Envelope}
	}
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	for i, party := range n.Parties {
		if party.Run.Contributed() || !errors.Is(party.Err, ceremony.ErrOtherSession) {
			t.Errorf("after two hellos, signer %d has contributed: %v, and ends with %v", i, party.Run.Contributed(), party.Err)
		}
	}
}

// A recordedPart keeps the session of its recording, and skips the slow evidence.
type recordedPart struct {
	*Signing
	session ceremony.Session
}

func (r recordedPart) Round(_ ceremony.Session, round int, in []ceremony.Message) (out ceremony.Outbox, err error) {
	p := drive.EngineOf(r.Driver).(*k256Party)
	if err = p.hear(r.session, round-1, in); err == nil {
		_, _, out.Doomed = p.wrongSum()
	}
	return out, err
}

func (r recordedPart) Recheck(_ ceremony.Session, round, accuser, accused int) error {
	return r.Signing.Recheck(r.session, round, accuser, accused)
}

// The culprit spoils the first signature of two, and complains in place of its evidence.
func TestAFalseComplaintInADoomedBatchIsJudged(t *testing.T) {
	sweep.Slow(t)
	r := trioSigning()
	part := func() ceremony.Protocol {
		return recordedPart{r.After(0, roundReveal).(*Signing), r.Session(0, roundClose)}
	}
	batch, in := ceremony.Batch(part(), part()).(ceremony.Arbiter), r.Inbox(0, roundReveal)
	for sender, message := range in {
		first := bytes.Clone(message.Broadcast)
		if sender == culprit {
			cosigntest.Edit(&first, func(m *revealing) { addOne(&m.Delta) })
		}
		in[sender].Broadcast = wire.Marshal([][]byte{first, message.Broadcast})
	}
	if out, err := batch.Round(ceremony.Session{}, roundClose, in); err != nil || !out.Doomed {
		t.Fatal("the batch is not doomed:", err)
	}
	if err := batch.Recheck(ceremony.Session{}, roundReveal, culprit, 1); err != nil {
		t.Fatal("the complaint is not found false:", err)
	}
}
