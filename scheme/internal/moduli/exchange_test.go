package moduli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/safeprime"
)

func TestAnHonestExchange(t *testing.T) {
	holders := victimsSet().Holders
	for holder, first := range []int{0, 4, 6} {
		if !bytes.Equal(holders[holder].Pedersen.N.Bytes(), product(fixed(first), fixed(first+1)).Bytes()) {
			t.Errorf("holder %d has another Pedersen modulus", holder)
		}
		if key := holders[holder].Key; (key == nil) != (holder == keyless) || key != nil && !bytes.Equal(key.N.Bytes(), product(fixed(first+2), fixed(first+3)).Bytes()) {
			t.Errorf("holder %d has another Paillier key", holder)
		}
	}
	for i, limits := range layout.Plan(shares[victim]).Rounds {
		for _, message := range slices.Concat(honest().inboxes[i+1]...) {
			if len(message.Broadcast) > limits.MaxBroadcast || len(message.Direct) > limits.MaxDirect {
				t.Errorf("round %d sends %d and %d bytes, over its limits", i+1, len(message.Broadcast), len(message.Direct))
			}
		}
	}
	if layout.Plan(shares[victim]).Rounds[0].Echo != ceremony.EchoFirst {
		t.Error("the commitments are not echoed before they are opened")
	}
}

func TestAllHoldersAgree(t *testing.T) {
	sweep.Slow(t)
	for _, self := range []int{keyless, cheater} {
		if !bytes.Equal(finish(self).Term().Value, victimsSet().Term().Value) {
			t.Errorf("holder %d has other moduli", self)
		}
	}
}

func TestPrimesAreCountedDistinctAndUnspent(t *testing.T) {
	spent := primes(0, 1, 2, 3)
	must(layout.NewExchange(shares[victim], spent))
	for name, given := range map[string][]*safeprime.Prime{
		"too few": primes(0, 1), "too many": primes(0, 1, 2, 3, 4), "p = q": primes(0, 0, 2, 3), "equal moduli": primes(0, 1, 0, 1), "spent": spent,
	} {
		if _, err := layout.NewExchange(shares[victim], given); !errors.Is(err, ErrPrimes) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_, err := newParty(victim, nil).Round(sessionOf(victim), RoundCommit, nil)
	cosigntest.WantFailure(t, err, ErrPrimes, ceremony.Aborted)
}

func TestOwnFaultsBlameNobody(t *testing.T) {
	p, in := after(RoundCommit, victim)
	if _, err := p.Round(sessionOf(cheater), RoundOpen, in); err == nil {
		t.Error("a party ran in another holder's place")
	}
	session := sessionOf(victim)
	session.Rand = iotest.ErrReader(context.Canceled)
	_, err := newParty(victim, primes(0, 1, 2, 3)).Round(session, RoundCommit, nil)
	cosigntest.WantFailure(t, err, context.Canceled, ceremony.Aborted)

	p, in = after(RoundOpen, victim)
	p.engine.state.Own.Primes[0] = fixedprimes.Bytes(15)
	_, err = p.Round(sessionOf(victim), RoundProve, in)
	cosigntest.WantFailure(t, err, ErrInconsistent, ceremony.Aborted)
}

func TestAnInterruptionBlamesNobody(t *testing.T) {
	at := func(interrupted string) ceremony.Session {
		session := sessionOf(victim)
		session.Spread = func(stage string, steps int, do func(int)) error {
			if stage == interrupted {
				return context.Canceled
			}
			for step := range steps {
				do(step)
			}
			return nil
		}
		return session
	}
	_, err := newParty(victim, primes(0, 1, 2, 3)).Round(at("proving the Pedersen parameters"), RoundCommit, nil)
	errs := []error{err}
	for _, stage := range []string{"checking Pedersen parameters", "proving the Paillier modulus"} {
		p, in := after(RoundOpen, victim)
		_, err = p.Round(at(stage), RoundProve, in)
		errs = append(errs, err)
	}
	p, in := after(RoundProve, victim)
	for _, err := range append(errs, p.Finish(at("checking a Paillier modulus"), in)) {
		cosigntest.WantFailure(t, err, zk.ErrInterrupted, ceremony.Aborted)
	}
}

func TestNothingIsKeptFromAnUnfinishedExchange(t *testing.T) {
	p, in := after(RoundProve, victim)
	if _, err := p.engine.Set(); !errors.Is(err, errUnproved) {
		t.Errorf("before the last proofs: got %v", err)
	}
	in[cheater].Direct = nil
	wantBlame(t, p.Finish(sessionOf(victim), in), cheater, ceremony.ErrMalformed)
	if _, err := p.engine.Set(); !errors.Is(err, errUnproved) {
		t.Errorf("after a failed proof: got %v", err)
	}
	own := p.engine.state.Own
	if left := append(slices.Concat(own.Primes...), own.Lambda...); len(left) != 4*192+384 || slices.Max(left) != 0 {
		t.Error("the secrets are not erased")
	}
}

func TestContextsAndStreamsAreDistinct(t *testing.T) {
	session, other := sessionOf(victim), ceremony.Session{Rand: cosigntest.Rand("session")}
	seen := map[string]bool{}
	for i, c := range []zk.Context{
		Context(session, "a", 0, 0, 0), Context(other, "a", 0, 0, 0), Context(session, "b", 0, 0, 0),
		Context(session, "a", 1, 0, 0), Context(session, "a", 0, 1, 0), Context(session, "a", 0, 0, 1),
	} {
		if seen[fmt.Sprint(c.Session, c.Prover)] = true; len(seen) != i+1 {
			t.Fatalf("context %d repeats another", i)
		}
	}
	// Each session's generator gives the same bytes.
	draw := func(session ceremony.Session, holder, round int) string {
		return string(must(Random(session, shares[holder], round)).Bytes(32))
	}
	if first := draw(session, 0, 1); slices.Contains([]string{draw(other, 0, 1), draw(sessionOf(0), 1, 1), draw(sessionOf(0), 0, 2)}, first) {
		t.Error("a stuck generator repeats a stream")
	}
}

func TestSecretsPrintAsPlaceholders(t *testing.T) {
	e, set := newParty(victim, primes(0, 1, 2, 3)).engine.Exchange, victimsSet()
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%d", "%x"} {
		got := fmt.Sprintf(verb+verb+verb+verb, e, *e, set, *set)
		if got != "moduli.Exchange(hidden)moduli.Exchange(hidden)moduli.Set(hidden)moduli.Set(hidden)" {
			t.Errorf("%s gives %.100s", verb, got)
		}
	}
}
