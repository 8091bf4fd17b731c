package member

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/share/derive"
)

// reshare has lead propose a change, the old members approve, and the newcomers join.
func reshare(t testing.TB, lead *Member, change Change, approvers []*Member, newcomers ...*Member) *Key {
	t.Helper()
	ctx := patient(t)
	var waits []func() (*Key, error)
	for _, m := range approvers {
		waits = append(waits, inBackground(func() (*Key, error) {
			result, err := m.Approve(ctx, keyName, "", asked)
			if err != nil {
				return nil, err
			}
			return result.Key, nil
		}))
	}
	key, err := lead.Reshare(ctx, keyName, change, Options{Yes: true, Trace: Trace{Invite: func(invite string) {
		for i, m := range newcomers {
			waits = append(waits, startJoin(t, m, JoinSpec{Invite: invite, As: change.Add[i].Name}, yes))
		}
	}}})
	must(t, err)
	for _, wait := range waits {
		other, err := wait()
		must(t, err)
		if other.Epoch != key.Epoch || other.Group.Fingerprint != key.Group.Fingerprint || !bytes.Equal(other.PublicKey, key.PublicKey) {
			t.Fatalf("members differ: %+v and %+v", other, key)
		}
	}
	return key
}

func wantOutdated(t testing.TB, err error, want OutdatedError) {
	t.Helper()
	if got, ok := errors.AsType[*OutdatedError](err); !ok || *got != want || classify(err).Class != Refused {
		t.Fatalf("got %v, want %v", err, &want)
	}
}

func TestReshareWhileTheLeaverIsOff(t *testing.T) {
	t.Parallel()
	g := newGroupFor(t, KeySpec{Scheme: "frost-bip340", Threshold: 2, Members: 3})
	alice, bob, carol, dave := g.members[0], g.members[1], g.members[2], newMember(t)
	child, _ := alice.Child(keyName, derive.Path{0, 7})
	oldShare := keyOf(t, bob).Share
	key := reshare(t, bob, Change{Remove: []string{"alice"}, Add: []Peer{{Name: "dave"}}}, []*Member{carol}, dave)
	if again, _ := dave.Child(keyName, derive.Path{0, 7}); key.Epoch != 2 || key.XPub != g.key.XPub || !bytes.Equal(again, child) {
		t.Fatalf("%+v", key)
	}
	if k := keyOf(t, bob); bytes.Equal(k.Share, oldShare) || len(k.Others) > 0 {
		t.Fatal("the old share is still there")
	}
	for _, pair := range [][]*Member{{bob, carol}, {carol, dave}, {dave, bob}} {
		g.only(pair...).mustSign(t)
	}
	_, err := alice.Sign(t.Context(), keyName, Message(message), yes)
	wantOutdated(t, err, OutdatedError{Key: keyName, Member: "alice", Epoch: 1, GroupEpoch: 2, Removed: true})
	wantNoTasks(t, alice, bob, carol, dave)
}

func TestLeaverDealsWhenNeededAndKeepsNothing(t *testing.T) {
	t.Parallel()
	g := newThresholdGroup(t, 3, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	key := reshare(t, alice, Change{Remove: []string{"alice"}, Threshold: 1}, []*Member{bob, carol})
	if k := keyOf(t, alice); !key.Left || len(k.Others) > 0 || k.GroupSecret == keyOf(t, bob).GroupSecret {
		t.Fatalf("%+v", key)
	}
	_, err := alice.Sign(t.Context(), keyName, Message(message), yes)
	wantError(t, err, Refused, "alice left")
	g.only(carol).mustSign(t)

	key = reshare(t, bob, Change{Add: []Peer{{"alice", alice.Identity()}}, Threshold: 3}, []*Member{carol}, alice)
	if key.Epoch != 3 {
		t.Fatal(key.Epoch)
	}
	g.mustSign(t)
}

func TestDetachedRefresh(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	id := savedTask(g.members[1].Refresh(t.Context(), keyName, Options{Detach: true}))(t)
	_, err := g.members[1].Refresh(t.Context(), keyName, detached)
	wantError(t, err, Refused, "already in a refresh")
	for _, m := range []*Member{g.members[0], g.members[2]} {
		savedTask(m.Approve(t.Context(), keyName, "", Options{Detach: true, ConfirmRequest: func(_ context.Context, r Request) (bool, error) {
			return r.Proposal.Origin == Refreshed && len(r.Proposal.Keep) == 3, nil
		}}))(t)
	}
	results, errs := takeTurns(t, g.members, []string{id, id, id})
	must(t, errors.Join(errs...))
	if key := results[0].Key; key.Epoch != 2 || !bytes.Equal(key.ChainCode, g.key.ChainCode) {
		t.Fatalf("%+v", key)
	}
	g.only(g.members[2], g.members[0]).mustSign(t)
}

func TestImpossibleChangesAreRefusedAtOnce(t *testing.T) {
	alice := newThresholdGroup(t, 2, 3).members[0]
	for want, change := range map[string]Change{
		"between 1 and 3":       {Threshold: 4},
		"2 to 128 members":      {Remove: []string{"bob", "carol"}},
		"is not a member":       {Remove: []string{"dave"}},
		"two members named Bob": {Add: []Peer{{Name: "Bob"}}},
	} {
		_, err := alice.Reshare(t.Context(), keyName, change, yes)
		wantError(t, err, BadInput, want)
	}
	_, err := newGroup(t, 2).members[0].Refresh(t.Context(), keyName, yes)
	wantError(t, err, BadInput, "cannot be imported, refreshed or reshared")
}

func TestProposalMustBeWhatItShows(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	k, other := keyOf(t, g.members[0]), newThresholdGroup(t, 2, 3)
	foreign, _ := request.NextOffer(keyOf(t, other.members[0]), "alice", roster.Reshared, request.Change{})
	for name, change := range map[string]func(*roster.Offer){
		"another key":         func(o *roster.Offer) { o.Source.Public = foreign.Source.Public },
		"another purpose":     func(o *roster.Offer) { o.Purpose = PurposeSSH },
		"from the future":     func(o *roster.Offer) { o.Source.Attempt = clock.Never },
		"another epoch":       func(o *roster.Offer) { o.Source.Epoch++ },
		"a stranger as carol": func(o *roster.Offer) { o.Source.Keep[2].Identity = ceremony.ID{1} },
		"anyone as carol":     func(o *roster.Offer) { o.Source.Keep[2].Identity = ceremony.ID{} },
		"a refresh to 1 of 3": func(o *roster.Offer) { o.Source.Origin, o.Threshold = roster.Refreshed, 1 },
	} {
		o, err := request.NextOffer(k, "alice", roster.Reshared, request.Change{})
		must(t, err)
		o.Expires = clock.Never
		change(&o)
		announce(t, g, wire.Marshal(work.Payload{Kind: request.KindProposal, Data: wire.Marshal(request.Invitation{Offer: o})}))
		_, err = g.members[1].Approve(t.Context(), keyName, "", detached)
		t.Run(name, func(t *testing.T) { wantError(t, err, Refused, "does not fit") })
	}
}

func TestOldMemberCannotTakeANewcomersSeat(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	var full string
	options := detached
	options.Trace.Invite = func(invite string) { full = invite }
	id := savedTask(g.members[1].Reshare(t.Context(), keyName, Change{Remove: []string{"alice"}, Add: []Peer{{Name: "dave"}}}, options))(t)
	// This is all that the proposal tells Alice.
	known, _ := roster.ParseInvite(full)
	known.Pass = [16]byte{}
	puppet := newMember(t)
	ticket := savedTask(puppet.Join(t.Context(), JoinSpec{Invite: known.Encode(), As: "dave"}, detached))(t)
	savedTask(g.members[1].Resume(t.Context(), id, detached))(t)
	_, err := puppet.Resume(t.Context(), ticket, detached)
	wantError(t, err, Refused, "did not come with the invite")

	_, err = newMember(t).Join(t.Context(), JoinSpec{Invite: full, As: "dave", PublicKey: make([]byte, 32)}, yes)
	wantError(t, err, Refused, "not sharing the key")
}

func TestOneMemberCannotDeclareAnEpochOver(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	mallory, puppet := g.members[2], newMember(t)
	k := keyOf(t, mallory)
	o, _ := request.NextOffer(k, "carol", roster.Reshared, request.Change{Remove: []string{"alice", "bob"}, Add: []roster.Peer{{Name: "dave"}}})
	for _, second := range []ceremony.ID{puppet.Identity(), g.members[1].Identity()} {
		next := epoch{Number: 2, PublicKey: k.PublicKey, Roster: roster.Roster{Offer: o, Seats: []roster.Seat{
			{Name: "carol", Identity: mallory.Identity(), Dealer: 3}, {Name: "dave", Identity: second, Dealer: 2},
		}}}
		must(t, next.Roster.Check())
		s, channel := succession{Next: next}, ceremony.NewChannel(make([]byte, 16))
		for _, m := range []*Member{mallory, puppet} {
			s.Certificate = append(s.Certificate, channel.Seal(m.home().Identity(), home.KindConfirmation, nil, next.confirmation()))
		}
		publish(t, g.mailbox, k.Channel().Sub([]byte(kindSuccession)), mallory, kindSuccession, nil, wire.Marshal(s))
	}
	g.only(g.members[0], g.members[1]).mustSign(t)
}

func TestYesToSomeAndNoToOthersSplitsNothing(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	id := savedTask(alice.Refresh(t.Context(), keyName, detached))(t)
	savedTask(bob.Approve(t.Context(), keyName, "", detached))(t)
	savedTask(carol.Approve(t.Context(), keyName, "", detached))(t)
	var withheld []byte
	var channel *ceremony.Channel
	for range 10 {
		_, _ = alice.Resume(t.Context(), id, detached)
		_, _ = bob.Resume(t.Context(), id, detached)
		_, _ = carol.Resume(t.Context(), id, filtered(t, detached, g.mailbox, func(envelope []byte) []byte {
			for _, k := range keyOf(t, carol).All() {
				if letter, _ := k.Invite.Channel().Open(envelope); k.Epoch == 2 && letter.Kind == home.KindConfirmation || k.Epoch == 2 && k.Certified() {
					withheld, channel = k.Confirmation(), k.Invite.Channel()
					return nil
				}
			}
			return envelope
		}))
	}
	ticket, _ := roster.ParseTaskID(id)
	publish(t, g.mailbox, channel, carol, task.KindStop, ticket[:], wire.Marshal(stop{Reason: stopDeclined}))
	_, err := bob.Resume(t.Context(), id, detached)
	wantError(t, err, Refused, "carol declined")
	g.only(alice, bob).mustSign(t) // with the old shares

	// The yes reaches Alice alone, and late.
	publish(t, g.mailbox, channel, carol, home.KindConfirmation, nil, withheld)
	result, err := alice.Resume(t.Context(), id, detached)
	if err != nil || result.Key.Epoch != 2 {
		t.Fatal(result, err)
	}
	g.only(bob, alice).mustSign(t) // with the new ones
}

func TestWithheldReshareCannotUndoAnother(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	removeCarol := Change{Remove: []string{"carol"}}
	earlier := savedTask(alice.Reshare(t.Context(), keyName, removeCarol, detached))(t)
	time.Sleep(2 * time.Millisecond) // attempts are ranked by the millisecond
	rival := savedTask(carol.Reshare(t.Context(), keyName, Change{Remove: []string{"alice"}}, detached))(t)
	savedTask(bob.Approve(t.Context(), keyName, rival, detached))(t)
	// Carol takes no turn after the one that lets Bob confirm.
	for len(keyOf(t, bob).Others) == 0 {
		_, _ = carol.Resume(t.Context(), rival, filtered(t, detached, g.mailbox, func(envelope []byte) []byte {
			for _, k := range keyOf(t, carol).All() {
				if letter, _ := k.Invite.Channel().Open(envelope); k.Epoch == 2 && letter.Kind == home.KindConfirmation {
					return nil
				}
			}
			return envelope
		}))
		savedTask(bob.Resume(t.Context(), rival, detached))(t)
	}
	_, err := bob.Approve(t.Context(), keyName, earlier, detached)
	wantError(t, err, Refused, "confirmed a later refresh or reshare")

	must(t, alice.Cancel(t.Context(), earlier, Options{}))
	reshare(t, alice, removeCarol, []*Member{bob})
	_, _ = carol.Resume(t.Context(), rival, detached)
	g.only(alice, bob).mustSign(t)
}

func TestDealerCannotTakeAnothersName(t *testing.T) {
	old := keyOf(t, newThresholdGroup(t, 2, 3).members[0]).Roster
	carol := old.Seats[2]
	if carol.Dealer = 3; !roster.DealersAreFrom(old, carol) {
		t.Fatal("an honest dealer is refused")
	}
	if carol.Name = "bob"; roster.DealersAreFrom(old, carol) {
		t.Fatal("carol deals as bob")
	}
}

func TestReshareSurvivesAFaultAtEveryStep(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	base := newThresholdGroup(t, 2, 3)
	for name, victim := range map[string]int{"proposer": 1, "approver": 2} {
		atEveryStep(t, name, []mishap{killed, failedWrite}, func(t *testing.T, fault mishap, step int) int {
			g := group{key: base.key, mailbox: t.TempDir()}
			bob, carol := clone(t, base.members[1]), clone(t, base.members[2])
			options, change := via(yes, g.mailbox), Change{Remove: []string{"alice"}}
			ctx, cancel := context.WithCancel(patient(t))
			c := child{Home: bob.home().Dir(), Via: g.mailbox, Call: Resharing, Argument: "alice", Fault: fault, Step: step}
			other := inBackground(func() (any, error) {
				if victim == 1 {
					return carol.Approve(ctx, keyName, "", via(asked, options.Via))
				}
				return bob.Reshare(ctx, keyName, change, options)
			})
			if victim == 2 {
				c.Home, c.Call, c.Argument = carol.home().Dir(), Approving, ""
			}
			exit := c.start(t)()
			if exit == exitAfterFault {
				cancel()
			}
			_, _ = other()
			cancel()

			// Whatever happened, the two can sign; and running it again converges.
			sign := func() {
				id := savedTask(bob.Sign(t.Context(), keyName, Message(message), via(detached, g.mailbox)))(t)
				savedTask(carol.Approve(t.Context(), keyName, id, via(detached, g.mailbox)))(t)
				results, errs := takeTurns(t, []*Member{bob, carol}, []string{id, id})
				must(t, errors.Join(errs...))
				g.mustVerify(t, results[0].Signature)
			}
			_, _ = carol.Approve(t.Context(), keyName, roster.TaskID{}.String(), via(detached, g.mailbox)) // tidies up
			sign()
			if key, _ := bob.Key(keyName); len(key.Group.Members) == 3 {
				id := savedTask(bob.Reshare(t.Context(), keyName, change, via(detached, g.mailbox)))(t)
				savedTask(carol.Approve(t.Context(), keyName, id, via(detached, g.mailbox)))(t)
				_, errs := takeTurns(t, []*Member{bob, carol}, []string{id, id})
				must(t, errors.Join(errs...))
				sign()
			}
			for _, m := range []*Member{bob, carol} {
				if k := keyOf(t, m); len(k.Roster.Seats) != 2 || len(k.Others) > 0 {
					t.Fatalf("%d members, %d other epochs", len(k.Roster.Seats), len(k.Others))
				}
			}
			return exit
		})
	}

	atEveryStep(t, "newcomer", []mishap{killed, failedWrite}, func(t *testing.T, fault mishap, step int) int {
		g := group{key: base.key, mailbox: t.TempDir()}
		bob, carol, dave := clone(t, base.members[1]), clone(t, base.members[2]), newMember(t)
		for _, m := range []*Member{bob, carol} {
			k := keyOf(t, m)
			k.Via = []byte(g.mailbox) // a folder of this case's own
			must(t, m.home().Vault().Put(vault.Keys, keyName, k))
		}
		change := Change{Remove: []string{"alice"}, Add: []Peer{{Name: "dave"}}}
		ctx, cancel := context.WithCancel(patient(t))
		defer cancel()
		options, invites := via(yes, g.mailbox), make(chan string, 1)
		options.Trace.Invite = func(invite string) { invites <- invite }
		led := inBackground(func() (*Key, error) { return bob.Reshare(ctx, keyName, change, options) })
		approved := inBackground(func() (*Result, error) { return carol.Approve(ctx, keyName, "", via(asked, g.mailbox)) })
		exit := child{Home: dave.home().Dir(), Call: Joining, As: "dave", Argument: <-invites, Fault: fault, Step: step}.start(t)()
		if exit == exitAfterFault {
			cancel()
		}
		_, _ = led()
		_, _ = approved()
		g.only(bob, carol).mustSign(t)
		if key, _ := bob.Key(keyName); key.Epoch == 1 {
			reshare(t, bob, change, []*Member{carol}, dave)
		}
		g.only(dave, carol).mustSign(t)
		return exit
	})
}

func FuzzReadProposal(f *testing.F) {
	alice := newThresholdGroup(f, 2, 3).members[0]
	k := keyOf(f, alice)
	o, _ := request.NextOffer(k, "alice", roster.Reshared, request.Change{Remove: []string{"bob"}, Add: []roster.Peer{{Name: "dave"}}})
	f.Add(wire.Marshal(request.Invitation{Offer: o}))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, shown, err := request.ReadProposal(k, &request.Request{From: alice.Identity(), Payload: work.Payload{Data: data}})
		if err == nil && (len(shown.Keep)+len(shown.Add) != p.Offer.Seats || !bytes.Equal(p.Offer.OldKey(), k.PublicKey)) {
			t.Fatalf("accepted %+v", p)
		}
	})
}
