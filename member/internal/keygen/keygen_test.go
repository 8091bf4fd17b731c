package keygen

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/share"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGroupSecretAgainstTheAdversary(t *testing.T) {
	t.Parallel()
	scheme, err := schemes.Find("musig2", "")
	must(t, err)
	must(t, adversary.Check(adversary.Subject{
		Parties: 3,
		New: func(int) ceremony.Protocol {
			return &withGroupSecret{Keygen: scheme.NewKeygen(3, 3)}
		},
		Verify: func(finished []ceremony.Protocol) error {
			if a, b := finished[0].(*withGroupSecret), finished[len(finished)-1].(*withGroupSecret); a.secret != b.secret || a.secret == [32]byte{} {
				return errors.New("the group has no common secret")
			}
			return nil
		},
	}))
}

func FuzzGroupSecret(f *testing.F) {
	start := func() *lockstep.Run {
		side := func() ceremony.Protocol {
			return &withGroupSecret{Keygen: schemes.Sharing{SharingProtocol: share.NewKeygen("secp256k1", 2, 2)}}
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

func FuzzSeatingLetters(f *testing.F) {
	passcost.Lower()
	bob, err := home.Open(f.TempDir(), []byte("correct horse"), vault.OpenOrCreate)
	must(f, err)
	creator := ceremony.ID{1}
	o := roster.Offer{Name: "key", Scheme: "musig2", Purpose: work.Message, Threshold: 2, Seats: 2, Creator: "alice", Expires: clock.Never}
	seats := []roster.Seat{{Name: "alice", Identity: creator}, {Name: "bob", Identity: bob.ID()}}
	f.Add(wire.Marshal(o), wire.Marshal(roster.Roster{Offer: o, Seats: seats}), wire.Marshal(seats[0]))
	f.Fuzz(func(t *testing.T, offer, seated, join []byte) {
		record := task.Record{Kind: task.Joining, Invite: &roster.Invite{Creator: creator}}
		newcomer := attach(&task.Task{Home: bob, Record: record, Channel: record.Invite.Channel()}, state{As: "bob"})
		for _, letter := range []ceremony.Letter{{Kind: kindOffer, Body: offer}, {Kind: kindJoin, Body: join}, {Kind: KindRoster, Body: seated}} {
			letter.From = creator
			must(t, newcomer.Receive(letter, nil))
			if _, err := newcomer.takeSeat(); err != nil {
				return
			}
			newcomer.Waiting()
		}
		if r := newcomer.state.Roster; r != nil && (r.Check() != nil || r.Index(bob.ID()) < 0) {
			t.Fatalf("accepted %+v", r)
		}
	})
}

func TestACreatorCannotPassTheBlameToAnExpectedMember(t *testing.T) {
	g := &generation{task: &task.Task{Record: task.Record{Invite: &roster.Invite{Creator: ceremony.ID{1}}}}}
	g.state.Expect = []roster.Peer{{Name: "bob", Identity: ceremony.ID{2}}, {Name: "alice", Identity: ceremony.ID{1}}}
	g.state.Offer = &roster.Offer{Creator: "bob"}
	if name := g.creatorName(); name != "alice" {
		t.Errorf("%s is blamed", name)
	}
}
