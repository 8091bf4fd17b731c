package member

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/request"
)

// refreshInTurns leaves the group's other requests alone.
func refreshInTurns(t testing.TB, members ...*Member) {
	t.Helper()
	id := savedTask(members[0].Refresh(t.Context(), keyName, detached))(t)
	for _, m := range members[1:] {
		savedTask(m.Approve(t.Context(), keyName, id, detached))(t)
	}
	_, errs := takeTurns(t, members, slices.Repeat([]string{id}, len(members)))
	must(t, errors.Join(errs...))
}

func TestAnOvertakenEpochIsNotStored(t *testing.T) {
	t.Parallel()
	alice := newThresholdGroup(t, 2, 2).members[0]
	current := keyOf(t, alice).Transcript
	store := func(attempt byte, parent [32]byte) error {
		next := keyOf(t, alice)
		o, err := request.NextOffer(next, "alice", roster.Refreshed, request.Change{})
		must(t, err)
		o.Source.Attempt, o.Source.Parent = clock.Instant(attempt), parent
		next.Roster.Offer, next.Epoch, next.Transcript, next.Certificate, next.Others = o, 2, [32]byte{attempt}, nil, nil
		next.Roster.Seats[0].Dealer, next.Roster.Seats[1].Dealer = 1, 2
		_, err = alice.home().StoreEpoch(next)
		return err
	}
	must(t, store(2, current))
	wantError(t, public(store(1, current)), Refused, "confirmed a later refresh or reshare")
	wantError(t, public(store(3, [32]byte{})), Refused, "confirmed a later refresh or reshare") // dealt from other shares
	must(t, store(4, current))
	if others := keyOf(t, alice).Others; len(others) != 2 {
		t.Fatalf("%d epochs wait for a certificate, want 2", len(others))
	}
}

func TestARefreshVoidsARequestThatAwaitsAnAnswer(t *testing.T) {
	t.Parallel()
	g := newThresholdGroup(t, 2, 2)
	id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), detached))(t)
	_, err := g.members[1].Approve(t.Context(), keyName, id, Options{Detach: true, ConfirmRequest: func(context.Context, Request) (bool, error) {
		refreshInTurns(t, g.members...)
		return true, nil
	}})
	wantError(t, err, Refused, "has had new shares since this request")
}

func TestARefreshVoidsASavedNonce(t *testing.T) {
	t.Parallel()
	g := newThresholdGroup(t, 2, 2)
	id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), detached))(t)
	savedTask(g.members[1].Approve(t.Context(), keyName, id, detached))(t)
	savedTask(g.members[0].Resume(t.Context(), id, detached))(t)
	refreshInTurns(t, g.members...)
	for _, m := range g.members {
		_, err := m.Resume(t.Context(), id, detached)
		wantError(t, err, Refused, "has had new shares since this request")
	}
	wantNoTasks(t, g.members...)
}
