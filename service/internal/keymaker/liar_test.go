package keymaker

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/service/internal/peers"
	"github.com/tutti/tutti/share"
)

// Alice passes on a true call, and invites the others to a key of her own choice.
func TestAHostChangesNoTerm(t *testing.T) {
	g := startGroup(t)
	g.stop(alice)
	host, outsider := (*member.Member)(g.signers[alice].home), g.Open("dave")
	whole, err := share.FromSecret("ed25519", append([]byte{7}, make([]byte, 31)...), [32]byte{})
	g.Check(err)
	for name, lie := range map[string]struct {
		change func(*member.KeySpec)
		// seat is taken by an outsider.
		seat, refusal string
	}{
		"c-honest":    {change: func(*member.KeySpec) {}},
		"c-threshold": {func(s *member.KeySpec) { s.Threshold = 1 }, "", "other terms"},
		"c-scheme":    {func(s *member.KeySpec) { s.Scheme, s.Curve = "frost-bip340", "" }, "", "other terms"},
		"c-purpose":   {func(s *member.KeySpec) { s.Purpose = member.PurposeSolana }, "", "other terms"},
		"c-name":      {func(s *member.KeySpec) { s.Name = "c-other" }, "", "other terms"},
		"c-spelling":  {func(s *member.KeySpec) { s.As, s.Expect = "Alice", nil }, "", "other terms"},
		"c-known":     {func(s *member.KeySpec) { s.Import = whole }, "", "other terms"},
		"c-outsider":  {func(s *member.KeySpec) { s.Expect[carol].Identity = outsider.Identity() }, "carol", "was not expected"},
		"c-fourth":    {func(s *member.KeySpec) { s.Members, s.Expect = 4, nil }, "dave", "other members"},
	} {
		call := g.sign(named(name), time.Minute)
		o, err := g.maker(bob).judge(call)
		g.Check(err)
		spec := o.terms.spec(alice)
		lie.change(&spec)
		var seating sync.WaitGroup
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		options := member.Options{Relay: g.relay, Yes: true}
		hosting := options
		hosting.Trace.Invite = func(invite string) {
			parsed, _ := roster.ParseInvite(invite)
			g.says(alice, &report{Stage: working, Attempt: attemptOf(parsed)})
			f := &Frame{Question: &question{Call: &call, Terms: o.terms.digest(), Invite: invite}}
			if g.send(alice, g.signers[bob].home.ID(), f); lie.seat != "" {
				seating.Go(func() { _, _ = outsider.Join(ctx, member.JoinSpec{Invite: invite, As: lie.seat}, options) })
			} else {
				// Carol goes along with anything.
				g.says(carol, &report{Stage: working, Attempt: attemptOf(parsed)})
				seating.Go(func() {
					_, _ = g.maker(carol).member.Join(ctx, member.JoinSpec{Invite: invite, As: "carol"}, options)
				})
			}
		}
		seating.Go(func() { _, _ = host.Create(ctx, spec, hosting) })
		g.await(name, func() bool { return len(g.events(bob, "key-made", name))+len(g.events(bob, "key-failed", name)) > 0 })
		if failed := g.events(bob, "key-failed", name); lie.refusal == "" && len(failed) > 0 {
			t.Errorf("%+v", failed)
		} else if lie.refusal != "" {
			if g.wantNoKey(name, bob); !strings.Contains(failed[0].Detail, lie.refusal) {
				t.Errorf("%+v", failed)
			}
		}
		cancel()
		seating.Wait()
	}
}

func TestAPeerInventsNoKey(t *testing.T) {
	g := startGroup(t)
	call := g.sign(named("c-1"), time.Minute)
	o, err := g.maker(bob).judge(call)
	g.Check(err)
	renamed, expired := call, g.sign(named("c-1"), -time.Second)
	renamed.Body = bytes.Replace(call.Body, []byte("c-1"), []byte("c-2"), 1)
	invite := roster.NewInvite(g.signers[alice].home.ID(), g.relay).Encode()
	from := func(who int) peers.Sender { return peers.Sender{ID: g.signers[who].home.ID(), IsMember: true} }
	outsider := peers.Sender{ID: g.Open("dave").Identity()}
	passedOn := roster.NewInvite(outsider.ID, g.relay).Encode()
	if r := g.maker(bob).answer(from(alice), &question{Call: &call, Terms: o.terms.digest(), Invite: passedOn}); !r.is(refused) {
		t.Fatalf("the host passes on an outsider's invite: %+v", r)
	}
	for name, c := range map[string]struct {
		from peers.Sender
		to   int
		call signedCall
		want stage
	}{
		"a changed call":          {from(bob), alice, renamed, refused},
		"an expired call":         {from(alice), bob, expired, refused},
		"an outsider":             {outsider, alice, call, refused},
		"an invite from no host":  {from(carol), bob, call, absent},
		"a stranger with no call": {outsider, alice, renamed, 0},
	} {
		m := g.maker(c.to)
		r := m.answer(c.from, &question{Call: &c.call, Terms: o.terms.digest(), Start: true, Invite: invite})
		if (r == nil) != (c.want == 0) || r != nil && r.Stage != c.want || len(m.jobs) > 0 {
			t.Errorf("%s: %+v", name, r)
		}
	}
	if r := g.maker(bob).answer(outsider, &question{Name: "hot"}); r.Stage != absent {
		t.Errorf("an outsider learns of a key: %+v", r)
	}
}

// A peer sees every call, so it can soon replay more than a signer remembers.
func TestOldCallsDoNotFillTheAuditLog(t *testing.T) {
	g := startGroup(t)
	from := peers.Sender{ID: g.signers[carol].home.ID(), IsMember: true}
	for lifetime, want := range map[time.Duration]int{-time.Second: 0, time.Minute: 1} {
		for _, name := range []string{fmt.Sprint("c-", want), fmt.Sprint("other-", want)} {
			call := g.sign(named(name), lifetime)
			for range 2 {
				if r := g.maker(bob).answer(from, &question{Call: &call}); !r.is(refused) {
					t.Errorf("%s: %+v", name, r)
				}
			}
			if denied := g.events(bob, "key-denied", name); len(denied) != want {
				t.Errorf("%s: %+v", name, denied)
			}
		}
	}
}

// Alice makes two offers, and calls herself Carol in them.
func TestAHostFramesNobody(t *testing.T) {
	g := startGroup(t)
	g.stop(alice)
	host, call := g.signers[alice].home, g.sign(named("c-1"), time.Minute)
	o, err := g.maker(bob).judge(call)
	g.Check(err)
	invite := roster.NewInvite(host.ID(), g.relay)
	for _, name := range []string{"c-1", "c-2"} {
		offer := wire.Marshal(roster.Offer{Name: name, Creator: "carol"})
		g.Check(g.relay.Publish(t.Context(), invite.Channel().Topic(), invite.Channel().Seal(host.Identity(), "offer", nil, offer)))
	}
	g.says(alice, &report{Stage: working, Attempt: attemptOf(*invite)})
	j := &job{entry: entry{Terms: o.terms, Attempt: attemptOf(*invite)}}
	e := g.maker(bob).generate(j, call, invite.Encode())
	if e == nil || fmt.Sprint(e.Culprits) != "[alice]" || !strings.Contains(e.Message, "alice misbehaved: two different offers") || strings.Contains(e.Message, "carol") {
		t.Errorf("%#v", e)
	}
}
