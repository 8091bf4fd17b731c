package member

import (
	"context"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/relay"
)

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
	o, err := request.NextOffer(k, "carol", roster.Reshared, request.Change{})
	must(f, err)
	next := epoch{Number: 2, PublicKey: k.PublicKey, Roster: roster.Roster{Offer: o}}
	for i, member := range k.Roster.Seats {
		member.Dealer = i + 1
		next.Roster.Seats = append(next.Roster.Seats, member)
	}
	must(f, next.Roster.Check())
	f.Add(wire.Marshal(succession{Next: next}))
	f.Fuzz(func(t *testing.T, body []byte) {
		if s := new(succession); wire.Unmarshal(body, s) == nil {
			s.Certificate = append(s.Certificate, ceremony.NewChannel(s.Secret[:]).Seal(mallory.home().Identity(), home.KindConfirmation, nil, s.Next.confirmation()))
			body = wire.Marshal(s)
		}
		envelope := k.Channel().Sub([]byte(kindSuccession)).Seal(mallory.home().Identity(), kindSuccession, nil, body)
		if _, err := mallory.home().Settle(t.Context(), holdingOnly{envelope: envelope}, k); err != nil {
			t.Fatal("one member ends an epoch:", err)
		}
	})
}
