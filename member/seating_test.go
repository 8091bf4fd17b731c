package member

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/member/internal/task"
)

// proposed has Alice begin a reshare, and returns its task and the channel of its seating.
func proposed(t testing.TB, g group, change Change) (roster.TaskID, *ceremony.Channel) {
	id := savedTask(g.members[0].Reshare(t.Context(), keyName, change, detached))(t)
	var record task.Record
	must(t, g.members[0].home().Vault().Get(vault.Tasks, id, &record))
	return record.ID, record.Invite.Channel()
}

func bodyOf(t testing.TB, kind string, channel *ceremony.Channel, mailbox string) []byte {
	t.Helper()
	letters := lettersIn(t, channel, mailbox)
	i := slices.IndexFunc(letters, func(l ceremony.Letter) bool { return l.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s was sent", kind)
	}
	return letters[i].Body
}

func TestReshareRosterIsHeldToTheOfferAndTheOldGroup(t *testing.T) {
	t.Parallel()
	g, stranger := newThresholdGroup(t, 2, 3), newMember(t).Identity()
	alice, bob := g.members[0], g.members[1]
	for _, c := range []struct {
		want   string
		change func(seats []roster.Seat)
	}{
		{"whom the offer does not list", func(s []roster.Seat) { s[2] = roster.Seat{Name: "dave", Identity: stranger} }},
		{"whom the offer does not list", func(s []roster.Seat) { s[2] = roster.Seat{Name: "carol", Identity: stranger} }},
		{"who is not that old member", func(s []roster.Seat) { s[0].Dealer, s[2].Dealer = 3, 1 }},
	} {
		id, channel := proposed(t, g, Change{})
		savedTask(bob.Approve(t.Context(), keyName, id.String(), detached))(t)
		r := roster.Roster{Seats: keyOf(t, alice).Roster.Seats}
		must(t, wire.Unmarshal(bodyOf(t, kindOffer, channel, g.mailbox), &r.Offer))
		for i := range r.Seats {
			r.Seats[i].Ticket, r.Seats[i].Dealer = id, i+1
		}
		c.change(r.Seats)
		publish(t, g.mailbox, channel, alice, kindRoster, nil, wire.Marshal(r))
		_, err := bob.Resume(t.Context(), id.String(), detached)
		if e := wantError(t, err, Misbehaved, c.want); !slices.Equal(e.Culprits, []string{"alice"}) {
			t.Fatalf("%v are blamed", e.Culprits)
		}
		must(t, alice.Cancel(t.Context(), id.String(), Options{}))
	}
}

func TestStrangerGetsNoSeatAsALeavingDealer(t *testing.T) {
	t.Parallel()
	g, stranger := newThresholdGroup(t, 2, 3), newMember(t)
	id, channel := proposed(t, g, Change{Remove: []string{"carol"}})
	publish(t, g.mailbox, channel, stranger, kindJoin, nil, wire.Marshal(roster.Seat{Name: "carol", Identity: stranger.Identity(), Ticket: id, Dealer: 3}))
	savedTask(g.members[0].Resume(t.Context(), id.String(), detached))(t)
	if reason := string(bodyOf(t, kindRejection, channel, g.mailbox)); reason != "it claims an old share that is not its own" {
		t.Fatal(reason)
	}
}
