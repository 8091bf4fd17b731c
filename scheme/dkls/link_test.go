package dkls

import (
	"errors"
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
)

func TestLinksAreReused(t *testing.T) {
	g := newGroup(t, curve.Secp256k1, 2, 3)
	wantRounds := func(when string, want int, quorum ...int) {
		t.Helper()
		if got := g.mustSign(t, quorum...).Rounds; got != want {
			t.Fatalf("%s: %d rounds, want %d", when, got, want)
		}
	}
	wantRounds("at first", 4, 0, 1)
	if cost := g.mustSign(t, 0, 1); cost.Rounds != 3 || cost.Bytes > 130_000 {
		t.Fatalf("a warm run costs %+v", cost)
	}
	wantRounds("with a third signer", 4, 0, 1, 2)
	wantRounds("in another quorum", 3, 1, 2)
	g.restart(2)
	wantRounds("after a restart", 4, 1, 2)
	wantRounds("after the new link", 3, 1, 2)
	g.signers[1].DropLinks()
	wantRounds("after dropping links", 4, 0, 1)
}

func TestRacingColdRunsLeaveACommonLink(t *testing.T) {
	g := newGroup(t, curve.Secp256k1, 2, 2)
	runs := []run{g.start(0, 1), g.start(0, 1), g.start(0, 1)}
	for _, r := range runs {
		r.mustVerify(t, g.curve, g.key, someDigest)
	}
	if g.mustSign(t, 0, 1).Rounds != 3 || len(g.signers[0].bonds[1].links) != keptLinks {
		t.Error("the pair does not settle on its links")
	}
}

func TestEveryLinkHasItsOwnChoiceBits(t *testing.T) {
	distinct := map[[16]byte]bool{}
	for _, signer := range linkedGroup(t).signers {
		for _, b := range signer.bonds {
			distinct[b.links[0].sending.Delta] = true
		}
	}
	if len(distinct) != 6 {
		t.Fatalf("%d choice vectors in six directions", len(distinct))
	}
}

func TestOneFailureEndsFiftyRuns(t *testing.T) {
	g := linkedGroup(t)
	var runs []run
	for i := range 50 {
		if i == 45 {
			g.restart(1) // the last runs are making new links
		}
		r := g.start(0, 1)
		r.Through(i % roundSign)
		runs = append(runs, r)
	}
	bystander := g.start(0, 2)
	wantFailure(t, badProduct.play(g.start(0, 1)), errNonceProduct, ceremony.Banned, 1)
	for _, r := range runs {
		_ = r.Finish()
		wantFailure(t, r.Errs[0], ErrBanned, ceremony.Banned, 1)
		if inbox := r.Inboxes[1]; len(inbox) > 0 && len(inbox[0].Broadcast)+len(inbox[0].Direct) > 0 {
			t.Fatal("a run replied after the failure")
		}
	}
	bystander.mustVerify(t, g.curve, g.key, someDigest)
}

func TestFiftyGuessesAtOnceGetOneVerdict(t *testing.T) {
	for _, c := range []cheat{badExtension, badProduct} {
		g := linkedGroup(t)
		var runs []run
		for range 50 {
			runs = append(runs, c.apply(g.start(0, 1)))
		}
		var all sync.WaitGroup
		for _, r := range runs {
			all.Go(func() { _ = r.Finish() })
		}
		all.Wait()
		verdicts := 0
		for _, r := range runs {
			if !errors.Is(r.Errs[0], ErrBanned) {
				verdicts++
			}
		}
		if verdicts != 1 {
			t.Errorf("%d runs checked the cheater's message", verdicts)
		}
	}
}

func TestLiftingABanRevivesNoRun(t *testing.T) {
	g := linkedGroup(t)
	r := g.start(0, 1)
	r.Through(roundCommit)
	g.signers[0].Ban(1)
	if g.signers[0].DropLinks(); !g.signers[0].Banned(1) {
		t.Fatal("dropping links lifts a ban")
	}
	g.signers[0].Unban(1)
	wantFailure(t, r.Finish(), ErrBanned, ceremony.Banned, 1)

	r = g.start(0, 1)
	g.signers[0].DropLinks()
	wantFailure(t, r.Finish(), errLinkDestroyed, ceremony.Retryable)
}
