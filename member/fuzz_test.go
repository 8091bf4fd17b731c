package member

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share"
)

// FuzzQuorumLetters has a hostile requester speak to an approver.
func FuzzQuorumLetters(f *testing.F) {
	g := newThresholdGroup(f, 2, 3)
	alice, bob := g.members[0], g.members[1]
	k := keyOf(f, bob)
	f.Add(wire.Marshal(attempt{Number: 1, Signers: []int{0, 1}}), wire.Marshal([]int{2}), make([]byte, 64))
	f.Add(wire.Marshal(attempt{Number: 2, Signers: []int{0, 3}}), wire.Marshal([]int{-1, 3}), []byte{})
	f.Fuzz(func(t *testing.T, chosen, shunned, signature []byte) {
		s, err := newSigner(&task{member: bob, channel: k.channel()}, k, alice.newRequest(payloadBody(Message(message)), never))
		must(t, err)
		defer s.discard()
		for _, letter := range []ceremony.Letter{{Kind: kindShun, Body: shunned}, {Kind: kindAttempt, Body: chosen}, {Kind: kindDone, Body: signature}} {
			letter.From = alice.Identity()
			must(t, s.receive(letter, nil))
			_, err := s.advance(t.Context())
			must(t, err)
			s.waiting()
		}
		if s.signature != nil || s.run != nil && (len(s.members) != 2 || s.members[0] == s.members[1]) {
			t.Fatalf("signature %v, signers %v", s.signature, s.members)
		}
	})
}

// holdingOnly is a relay with one envelope on every topic.
type holdingOnly struct {
	relay.Relay
	envelope []byte
}

func (r holdingOnly) Subscribe(context.Context, relay.Topic) (relay.Inbox, error) { return r, nil }
func (holdingOnly) Wait(context.Context) error                                    { return nil }
func (holdingOnly) Close() error                                                  { return nil }

func (r holdingOnly) Drain(_ context.Context, deliver func([]byte)) error {
	deliver(r.envelope)
	return nil
}

// FuzzSuccession has one member announce an epoch, and sign whatever confirmation that takes.
func FuzzSuccession(f *testing.F) {
	mallory := newThresholdGroup(f, 2, 3).members[2]
	k := keyOf(f, mallory)
	o, err := k.nextOffer("carol", Reshared, Change{})
	must(f, err)
	next := epoch{Number: 2, PublicKey: k.PublicKey, Roster: roster{Offer: o}}
	for i, member := range k.Roster.Seats {
		member.Dealer = i + 1
		next.Roster.Seats = append(next.Roster.Seats, member)
	}
	must(f, next.Roster.check())
	f.Add(wire.Marshal(succession{Next: next}))
	f.Fuzz(func(t *testing.T, body []byte) {
		if s := new(succession); wire.Unmarshal(body, s) == nil {
			s.Certificate = append(s.Certificate, ceremony.NewChannel(s.Secret[:]).Seal(mallory.identity, kindConfirmation, nil, s.Next.confirmation()))
			body = wire.Marshal(s)
		}
		envelope := k.successionChannel().Seal(mallory.identity, kindSuccession, nil, body)
		if got, err := k.successor(t.Context(), holdingOnly{envelope: envelope}); got != nil || err != nil {
			t.Fatalf("one member ends an epoch: %+v, %v", got, err)
		}
	})
}

func FuzzGroupSecret(f *testing.F) {
	start := func() *lockstep.Run {
		side := func() ceremony.Protocol {
			return &withGroupSecret{keygen: thresholdKeygen{share.NewKeygen("secp256k1", 2, 2)}}
		}
		return lockstep.Start([32]byte{}, rand.NewChaCha8([32]byte{}), side(), side()).Through(1)
	}
	honest := start().Inboxes[0][1]
	f.Add(honest.Broadcast, honest.Direct)
	f.Fuzz(func(t *testing.T, broadcast, direct []byte) {
		run := start()
		run.Inboxes[0][1] = ceremony.Message{Broadcast: broadcast, Direct: direct}
		err := run.Finish()
		// Key generation reads no direct message in its first round, and the run bounds its length.
		if same := bytes.Equal(broadcast, honest.Broadcast) && bytes.HasPrefix(direct, honest.Direct); same && err != nil || !same && adversary.Names(run.Errs[0], 1) != nil {
			t.Fatal(run.Errs)
		}
	})
}
