package keymaker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/service/api"
)

func TestTheSameCallGivesOneKey(t *testing.T) {
	g := startGroup(t)
	var callers sync.WaitGroup
	for i := range 6 {
		callers.Go(func() {
			if outcome, err := g.create(t.Context(), i%3, named("c-1")); err != nil || !outcome.IsMade || len(outcome.NotBackedUp) != 3 {
				t.Errorf("%+v, %v", outcome, err)
			}
		})
	}
	callers.Wait()
	first := g.wantOneKey("c-1")
	if begun := g.events(alice, "key-begun", "c-1"); len(begun) != 1 || begun[0].Caller != "backend" || begun[0].Rule != "customers" {
		t.Errorf("%+v", begun)
	}
	if detail := g.events(bob, "key-made", "c-1")[0].Detail; !strings.Contains(detail, fmt.Sprintf("%x", first)) {
		t.Error(detail)
	}
	g.wantRefusal(bob, api.KeyRequest{Name: "c-1", Scheme: "frost-bip340"}, api.CodeConflict, "other terms")
	g.wantRefusal(bob, api.KeyRequest{Name: "c-1", Scheme: scheme, Purpose: "solana"}, api.CodeConflict, "other terms")

	k, err := g.signers[bob].home.Key("c-1")
	g.Check(err)
	_, err = g.signers[bob].home.MarkBackedUp(k)
	g.Check(err)
	g.stop(carol)
	ctx, cancel := context.WithTimeout(t.Context(), shortWait)
	defer cancel()
	if outcome, err := g.create(ctx, alice, named("c-1")); err != nil || !outcome.IsMade || fmt.Sprint(outcome.NotBackedUp) != "[alice carol]" {
		t.Errorf("while carol is down: %+v, %v", outcome, err)
	}

	g.Check(g.signers[carol].home.Forget("c-1"))
	g.open(carol, g.signers[carol].home).Start()
	g.wantRefusal(alice, named("c-1"), api.CodeConflict, "but not at carol")
	g.wantRefusal(carol, named("c-1"), api.CodeConflict, "but not at carol")
}

func TestRacersWithOtherTermsConflict(t *testing.T) {
	g := startGroup(t)
	var callers sync.WaitGroup
	var codes [2]api.Code
	for i, scheme := range []string{scheme, "frost-bip340"} {
		callers.Go(func() {
			outcome, err := g.create(t.Context(), bob+i, api.KeyRequest{Name: "c-1", Scheme: scheme})
			if e, ok := errors.AsType[*api.Error](err); ok {
				codes[i] = e.Code
			} else if outcome.IsMade {
				codes[i] = "made"
			}
		})
	}
	callers.Wait()
	if slices.Sort(codes[:]); codes != [2]api.Code{api.CodeConflict, "made"} {
		t.Fatal(codes)
	}
	g.wantOneKey("c-1")
}

func TestEverySignerAppliesItsOwnRules(t *testing.T) {
	g := startGroup(t)
	g.wantRefusal(alice, named("other"), api.CodeDenied, "no [[create]] lets backend")
	g.wantRefusal(alice, api.KeyRequest{Name: "c-1", Scheme: "dkls23"}, api.CodeDenied, "the scheme dkls23")
	g.wantRefusal(alice, api.KeyRequest{Name: "c-1", Scheme: scheme, Purpose: "ssh"}, api.CodeDenied, "the purpose ssh")
	g.wantRefusal(alice, api.KeyRequest{Name: "c-1", Scheme: "musig2"}, api.CodeBadRequest, "needs every member")

	g.setRules(g.maker(carol))
	if e := g.wantRefusal(bob, named("c-1"), api.CodeDenied, "no [[create]]"); e.Signer != "carol" || len(g.events(carol, "key-denied", "c-1")) != 1 {
		t.Errorf("%+v, %+v", e, g.events(carol, "key-denied", "c-1"))
	}
	stricter := g.rule
	stricter.Like = "cold"
	g.setRules(g.maker(carol), stricter)
	g.wantRefusal(bob, named("c-1"), api.CodeDenied, `no share of "cold"`)
	g.CreateKey(member.KeySpec{Name: "cold", Scheme: scheme, Members: 3, Threshold: 3}, member.Options{Relay: g.relay})
	g.wantRefusal(bob, named("c-1"), api.CodeDenied, "differ over the members or the threshold")
	if changes := g.events(carol, "key-rules", ""); len(changes) != 3 || !strings.Contains(changes[2].Detail, `like "cold"`) {
		t.Errorf("%+v", changes)
	}

	g.setRules(g.maker(carol), g.rule)
	_, err := g.signers[carol].home.NewParticipant("c-2")
	g.Check(err)
	g.wantRefusal(bob, named("c-2"), api.CodeConflict, "something else under the name")
	if begun := slices.Concat(g.events(alice, "key-begun", "c-1"), g.events(alice, "key-begun", "c-2")); len(begun) > 0 {
		t.Errorf("%+v", begun)
	}
	g.mustMake(bob, named("c-1"))
}

func TestAFrozenSignerMakesNoKey(t *testing.T) {
	g := startGroup(t)
	s := g.signers[carol]
	s.isFrozen.Store(true)
	if e := g.wantRefusal(alice, named("c-1"), api.CodeDenied, "frozen"); e.Rule != "freeze" || e.Signer != "carol" {
		t.Errorf("%+v", e)
	}
	s.isFrozen.Store(false)
	s.publishing.Store(new(func(context.Context, []byte) bool {
		s.publishing.Store(nil)
		s.isFrozen.Store(true)
		return true
	}))
	g.wantRefusal(alice, named("c-1"), api.CodeDenied, "frozen")
	g.await("the end", func() bool {
		return len(g.events(alice, "key-failed", "c-1"))+len(g.events(bob, "key-failed", "c-1")) == 2
	})
	g.wantNoKey("c-1", alice, bob, carol)
	s.isFrozen.Store(false)
	g.mustMake(alice, named("c-1"))
}

func TestABannedMemberGetsNoNewKey(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	g.rule.Like = "ecdsa"
	g.CreateKey(member.KeySpec{Name: "ecdsa", Scheme: "dkls23", Members: 3, Threshold: 2}, member.Options{Relay: g.relay})
	g.start()
	for _, who := range []int{alice, carol} {
		h := g.signers[who].home
		key, err := h.Key("ecdsa")
		g.Check(err)
		g.Check(h.Ban(key, bob, errors.New("a failed check")))
		g.wantRefusal(alice, named("c-1"), api.CodeDenied, "has banned bob")
		g.Check(h.Unban("ecdsa", "bob"))
	}
	g.mustMake(alice, named("c-1"))
}

func TestKeysAreBounded(t *testing.T) {
	g := startGroup(t)
	g.rule.MaxKeys = maxRunning + 2
	g.setRules(g.maker(alice), g.rule)
	var callers sync.WaitGroup
	var made, denied, mostRunning atomic.Int64
	g.signers[alice].publishing.Store(new(func(context.Context, []byte) bool {
		m := g.maker(alice)
		m.change(func() {
			running := 0
			for _, j := range m.jobs {
				if j.isRunning {
					running++
				}
			}
			mostRunning.Store(max(mostRunning.Load(), int64(running)))
		})
		return true
	}))
	for i := range 3 * maxRunning {
		callers.Go(func() {
			if outcome, err := g.create(t.Context(), i%3, named(fmt.Sprint("c-", i))); outcome.IsMade {
				made.Add(1)
			} else if err != nil && strings.Contains(err.Error(), "max_keys") {
				denied.Add(1)
			}
		})
	}
	callers.Wait()
	if made.Load() != maxRunning+2 || made.Load()+denied.Load() != 3*maxRunning || mostRunning.Load() > maxRunning {
		t.Fatalf("%d made, %d denied, %d at once", made.Load(), denied.Load(), mostRunning.Load())
	}
	g.stop(alice)
	h := g.signers[alice].home
	g.open(alice, h).Start()
	g.wantRefusal(bob, named("c-more"), api.CodeDenied, "max_keys")

	g.stop(alice)
	files, _ := filepath.Glob(filepath.Join(h.Dir(), "served", "*"))
	g.Check(os.WriteFile(files[0], []byte("damaged"), 0o600))
	g.open(alice, h).Start()
	g.wantRefusal(alice, named("c-more"), api.CodeFault, "its log says which")
}

func TestASilentMemberIsNamed(t *testing.T) {
	g := startGroup(t)
	g.stop(carol)
	ctx, cancel := context.WithTimeout(t.Context(), shortWait)
	defer cancel()
	_, err := g.create(ctx, bob, named("c-1"))
	if e, ok := errors.AsType[*api.Error](err); !ok || e.Code != api.CodeNoQuorum || fmt.Sprint(e.Missing) != "[carol]" || len(g.events(alice, "key-begun", "c-1")) > 0 {
		t.Fatalf("%#v", err)
	}
}

func TestASlowKeyOutlastsItsCall(t *testing.T) {
	g := startGroup(t)
	request, release := named("c-1"), make(chan struct{})
	g.signers[carol].publishing.Store(new(func(context.Context, []byte) bool { <-release; return true }))
	g.await("an answer without the key", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		outcome, err := g.create(ctx, bob, request)
		return err == nil && !outcome.IsMade
	})
	close(release)
	g.mustMake(carol, request)
	if begun := g.events(alice, "key-begun", "c-1"); len(begun) != 1 {
		t.Errorf("%+v", begun)
	}
}

func TestAKeyThatNeedsPrimes(t *testing.T) {
	sweep.Slow(t)
	g := newGroup(t).start() // alone, since it takes every core from those that wait briefly
	for who, s := range g.signers {
		g.Check(clitest.StockPrimes((*member.Member)(s.home), who*member.PrimesPerKey, member.PrimesPerKey))
	}
	g.mustMake(bob, api.KeyRequest{Name: "c-1", Scheme: "cggmp24"})
}

// Carol's refusal to make the key again must not pass for her having it.
func TestALostShareIsNoticedWhateverItsSignerRefuses(t *testing.T) {
	g := startGroup(t)
	first := g.mustMake(alice, named("c-1"))
	full := g.rule
	full.MaxKeys = 1
	g.setRules(g.maker(carol))
	if !bytes.Equal(g.mustMake(alice, named("c-1")), first) {
		t.Fatal("it is another key")
	}
	g.Check(g.signers[carol].home.Forget("c-1"))
	g.wantRefusal(alice, named("c-1"), api.CodeConflict, "but not at carol")
	g.setRules(g.maker(carol), full)
	g.wantRefusal(alice, named("c-1"), api.CodeConflict, "but not at carol")
	g.setRules(g.maker(carol), g.rule)
	g.signers[carol].isFrozen.Store(true)
	g.wantRefusal(alice, named("c-1"), api.CodeConflict, "but not at carol")
	g.signers[carol].isFrozen.Store(false)
	m := g.maker(carol)
	m.change(func() {
		for i := range maxRunning {
			m.jobs[fmt.Sprint("other-", i)] = &job{isRunning: true}
		}
	})
	g.wantRefusal(alice, named("c-1"), api.CodeConflict, "but not at carol")
}
