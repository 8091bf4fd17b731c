package bitcoin_test

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/relay"
)

// swapper has a requester send one PSBT and go on with another. Sign saves its
// payload between asking for the address and subscribing, and sends it afterwards.
type swapper struct {
	relay.Relay
	held, sent, saved []byte
}

func (r swapper) Address() string {
	copy(r.held, r.saved)
	return r.Relay.Address()
}

func (r swapper) Subscribe(ctx context.Context, topic relay.Topic) (relay.Inbox, error) {
	copy(r.held, r.sent)
	return r.Relay.Subscribe(ctx, topic)
}

func TestAnApprovalHoldsForOnePSBTOnly(t *testing.T) {
	t.Parallel()
	s := clitest.New(t)
	members := s.CreateKey(member.KeySpec{Name: "wallet", Scheme: "frost-bip340", Purpose: member.PurposeBitcoin, Members: 3, Threshold: 2}, member.Options{})
	key, _, err := members[0].PayloadKey("wallet")
	s.Check(err)
	wallet, err := descriptor.Default(key, descriptor.Regtest)
	s.Check(err)
	mailbox, err := relay.Open(filepath.Join(s.Dir, "mailbox"))
	s.Check(err)
	defer func() { _ = mailbox.Close() }()
	recipient := newOutsider(s).address
	draft := func(amount int64, index uint32) []byte {
		p, err := bitcoin.Create(bitcoin.Draft{
			Descriptor: wallet, Network: descriptor.Regtest, FeeRate: 1000,
			Coins:    []bitcoin.Coin{{TxID: strings.Repeat("0", 64), Output: 1, Amount: coin, Index: index}},
			Payments: []bitcoin.Payment{{Address: recipient, Amount: amount}},
		})
		s.Check(err)
		return p
	}
	detached := func(err error) string {
		t.Helper()
		failure, ok := errors.AsType[*member.Error](err)
		if !ok || failure.Class != member.Detached {
			t.Fatalf("want a task that waits, got %v", err)
		}
		return failure.Task
	}
	approved := draft(1000, 7)
	for changed, other := range map[string][]byte{"amount": draft(coin/2, 7), "path": draft(1000, 8)} {
		p := member.Payload{Kind: member.PurposeBitcoin, Data: bytes.Clone(approved)}
		_, err := members[0].Sign(t.Context(), "wallet", p, member.Options{Relay: swapper{mailbox, p.Data, approved, other}, Detach: true})
		id := detached(err)
		for _, m := range members[1:] {
			_, err := m.Approve(t.Context(), "wallet", id, member.Options{Detach: true, ConfirmRequest: func(_ context.Context, r member.Request) (bool, error) {
				return r.Summary.Effects[0].Amount.Int64() == 1000 && r.Summary.Inputs[0]["path"] == "m/0/7", nil
			}})
			detached(err)
		}
		if _, err := members[0].Resume(t.Context(), id, member.Options{Detach: true}); err == nil {
			t.Fatalf("another %s was signed", changed)
		}
		for _, m := range members[1:] {
			_, err := m.Resume(t.Context(), id, member.Options{Detach: true})
			failure, ok := errors.AsType[*member.Error](err)
			if !ok || !slices.Equal(failure.Culprits, []string{"alice"}) || !strings.Contains(err.Error(), "not the one that was announced") {
				t.Errorf("another %s: %v", changed, err)
			}
		}
	}
}
