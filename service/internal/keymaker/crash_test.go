package keymaker

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

func (g *group) wantSettled(made int) {
	g.Helper()
	for who := range g.signers {
		m := g.maker(who)
		tasks, err := m.member.Tasks()
		g.Check(err)
		stored, err := loadTally(m.config.Home)
		if err != nil || len(tasks) > 0 || len(stored.Open) > 0 || stored.Made[g.rule.Name] != made {
			g.Fatalf("%s is left with %+v and %+v: %v", clitest.Names[who], tasks, stored, err)
		}
	}
}

func TestACrashBeforeAnyLetter(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	for _, who := range []int{alice, carol} {
		t.Run(clitest.Names[who], func(t *testing.T) {
			g := startGroup(t)
			for letter, isLast := 1, false; !isLast; letter++ {
				name, h, sent := fmt.Sprint("c-", letter), g.maker(who).config.Home, 0
				halted := g.haltAt(who, func(envelope []byte) bool {
					sent++
					isLast = isConfirmation(h, name)(envelope)
					return sent == letter
				})
				g.begin(named(name))
				<-halted
				g.open(who, g.image(h)).Start()
				g.mustMake(bob, named(name))
				g.wantSettled(letter)
			}
		})
	}
}

func TestStoredSharesBecomeTheKeyUnasked(t *testing.T) {
	g := startGroup(t)
	h := g.signers[carol].home
	halted := g.haltAt(carol, isConfirmation(h, "c-1"))
	g.begin(named("c-1"))
	<-halted
	g.awaitShares("c-1", alice, bob)
	stored, err := h.Key("c-1")
	g.Check(err)
	g.stop(bob)
	g.open(bob, g.signers[bob].home).Start()
	g.open(carol, g.image(h)).Start()
	for who := range g.signers {
		g.await("the key", func() bool { return len(g.events(who, "key-made", "c-1")) > 0 })
	}
	if !bytes.Equal(g.mustMake(alice, named("c-1")), stored.PublicKey) {
		t.Fatal("it is another key")
	}
	g.wantSettled(1)
}

func TestSharesOfALostAttemptGoUnasked(t *testing.T) {
	g := startGroup(t)
	h := g.signers[carol].home
	before, halted := g.image(h), g.haltAt(carol, isConfirmation(h, "c-1"))
	g.begin(named("c-1"))
	<-halted
	g.awaitShares("c-1", alice, bob)
	g.open(carol, before).Start()
	g.await("the end", func() bool {
		return len(g.events(alice, "key-failed", "c-1"))+len(g.events(bob, "key-failed", "c-1")) == 2
	})
	g.wantNoKey("c-1", alice, bob, carol)
	other := named("c-1")
	other.Scheme = "frost-bip340"
	g.mustMake(bob, other)
	g.wantSettled(1)
}

// Carol keeps her confirmation from Bob, and tells him that she has no share.
func TestAShareStaysWhileAnyoneMayHaveTheKey(t *testing.T) {
	g := startGroup(t)
	halted := g.haltAt(carol, isConfirmation(g.signers[carol].home, "c-1"))
	g.begin(named("c-1"))
	<-halted
	g.awaitShares("c-1", alice, bob)
	g.stop(alice)
	g.stop(bob)
	h := g.signers[bob].home
	k, err := h.Key("c-1")
	g.Check(err)
	g.says(carol, &report{Stage: absent})
	g.pace.report = 20 * time.Millisecond // a script answers at once
	step := func(fromAlice *report, want stage) {
		t.Helper()
		g.says(alice, fromAlice)
		m := g.open(bob, h)
		_, err := m.step(m.jobs["c-1"])
		g.Check(err)
		if now, err := h.Key("c-1"); err != nil || now.Certified() || m.jobs["c-1"].stage != want {
			t.Fatalf("after %+v from alice, bob is at %d: %v", fromAlice, m.jobs["c-1"].stage, err)
		}
	}
	stillWorking := &report{Stage: working, Attempt: attemptOf(k.Invite)}
	step(nil, working)
	step(&report{Stage: refused}, working)
	step(reportKey(k), working)
	step(stillWorking, givenUp)

	// He keeps his promise across restarts, also once the last confirmation is there.
	hers, err := g.signers[carol].home.Key("c-1")
	g.Check(err)
	for _, letter := range hers.Sent {
		g.Check(g.relay.Publish(t.Context(), letter.Topic, letter.Envelope))
	}
	step(stillWorking, givenUp)
	step(reportKey(k), givenUp)

	g.says(alice, &report{Stage: givenUp, Attempt: attemptOf(k.Invite)})
	g.open(bob, h).Start()
	g.await("the end", func() bool { return len(g.events(bob, "key-failed", "c-1")) > 0 })
	g.wantNoKey("c-1", bob)
}

func TestLostConfirmationsAreSentAgain(t *testing.T) {
	g := startGroup(t)
	h, isHers := g.signers[carol].home, isConfirmation(g.signers[carol].home, "c-1")
	g.signers[carol].publishing.Store(new(func(_ context.Context, envelope []byte) bool { return !isHers(envelope) }))
	g.begin(named("c-1"))
	g.await("carol's key", func() bool { return len(g.events(carol, "key-made", "c-1")) > 0 })
	if k, err := (*member.Member)(h).Key("c-1"); err != nil || k.PublicKey == nil || len(g.events(bob, "key-made", "c-1")) > 0 {
		t.Fatalf("%+v, %v", k, err)
	}
	g.mustMake(bob, named("c-1"))
}
