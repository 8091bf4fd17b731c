package member

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/share/derive"
)

func newThresholdGroup(t testing.TB, threshold, size int) group {
	return newGroupFor(t, KeySpec{Scheme: "frost-ed25519", Threshold: threshold, Members: size})
}

// only is the group with just these members present, of whom the first asks.
func (g group) only(members ...*Member) group {
	g.members = members
	return g
}

func TestEverySchemeSigns(t *testing.T) {
	t.Parallel()
	for _, scheme := range Schemes()[1:] {
		if s, _ := schemes.Find(scheme, ""); s.Primes(0) > 0 {
			continue // they have tests of their own
		}
		g := newGroupFor(t, KeySpec{Scheme: scheme, Threshold: 2, Members: 3})
		g.only(g.members[2], g.members[0]).mustSign(t)
	}
}

func TestEveryQuorumSignsAndNoSmallerSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newThresholdGroup(t, 3, 5)
		for i, first := range g.members {
			for j, second := range g.members[:i] {
				for _, third := range g.members[:j] {
					g.only(first, second, third).mustSign(t)
				}
				approved := startApprove(patient(t), second, yes)
				_, err := first.Sign(after(t, time.Second), keyName, Message(message), yes)
				if e := wantError(t, err, TimedOut, "1 more to approve"); len(e.Missing) != 3 || slices.Contains(e.Missing, names[j]) {
					t.Fatal(e.Missing)
				}
				_, err = approved()
				wantError(t, err, TimedOut, "1 more to approve")
			}
		}
	})
}

func TestWhoWaitedUntilTheExpiryIsNotMissing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newThresholdGroup(t, 3, 4)
		alice, bob := g.members[0], g.members[1]
		id := savedTask(alice.Sign(t.Context(), keyName, Message(message), Options{Detach: true, Lifetime: time.Second}))(t)
		_, err := startApprove(patient(t), bob, yes)()
		wantError(t, err, TimedOut, "it has expired")
		_, err = alice.Resume(t.Context(), id, detached)
		if e := wantError(t, err, TimedOut, "it has expired"); !slices.Equal(e.Missing, names[2:4]) {
			t.Fatal(e.Missing)
		}
	})
}

func TestOneOfNAndAllOfN(t *testing.T) {
	g := newThresholdGroup(t, 1, 3)
	g.only(g.members[1]).mustSign(t)
	_, err := g.members[0].Approve(t.Context(), keyName, "", detached)
	wantError(t, err, Detached, "no request")
	newThresholdGroup(t, 3, 3).mustSign(t)
}

func TestSpareApproverGetsTheSignature(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), detached))(t)
	for _, m := range g.members[1:] {
		savedTask(m.Approve(t.Context(), keyName, "", detached))(t)
	}
	results, errs := takeTurns(t, g.members, []string{id, id, id})
	must(t, errors.Join(errs...))
	for _, result := range results {
		g.mustVerify(t, result.Signature)
	}
	wantNoTasks(t, g.members...)
}

// sabotaged lets bob approve first, so that he is chosen, and passes his step letters through tamper.
func sabotaged(t *testing.T, g group, tamper func(*ceremony.Letter) bool) (id string, signed func() (*Result, error), setbacks chan error) {
	alice, bob := g.members[0], g.members[1]
	id = savedTask(alice.Sign(t.Context(), keyName, Message(message), Options{Detach: true, Lifetime: time.Minute}))(t)
	channel := requestChannel(t, bob, id)
	first := channel.Sub(transcript.Int(1))
	approved := startApprove(patient(t), bob, filtered(t, yes, g.mailbox, func(envelope []byte) []byte {
		// Bob could finish alone with Alice's share; this Bob keeps that to himself.
		if letter, _ := channel.Open(envelope); letter.Kind == kindDone {
			return nil
		}
		letter, err := first.Open(envelope)
		if err != nil || letter.Kind != "run/step" {
			return envelope
		}
		if !tamper(&letter) {
			return nil
		}
		return first.Seal(bob.home().Identity(), letter.Kind, letter.Subject, letter.Body)
	}))
	t.Cleanup(func() { _, _ = approved() })
	setbacks = make(chan error, maxAttempts)
	ctx := after(t, time.Hour)
	signed = inBackground(func() (*Result, error) {
		return alice.Resume(ctx, id, Options{Trace: Trace{Setback: func(err error) { setbacks <- err }}})
	})
	time.Sleep(time.Second)
	return id, signed, setbacks
}

func corruptShare(letter *ceremony.Letter) bool {
	if letter.Subject[33] == 2 {
		letter.Body[len(letter.Body)-20] ^= 1
	}
	return true
}

func TestAnotherQuorumTakesOverOnNewNonces(t *testing.T) {
	for want, tamper := range map[string]func(*ceremony.Letter) bool{
		"bob dropped out": func(letter *ceremony.Letter) bool { return letter.Subject[33] == 1 },
		"bob misbehaved":  corruptShare,
	} {
		synctest.Test(t, func(t *testing.T) {
			g := newThresholdGroup(t, 2, 3)
			id, signed, setbacks := sabotaged(t, g, tamper)
			_, _ = startApprove(patient(t), g.members[2], yes)()
			result, err := signed()
			must(t, err)
			g.mustVerify(t, result.Signature)
			if len(setbacks) != 1 || !bytes.Contains([]byte((<-setbacks).Error()), []byte(want)) {
				t.Fatalf("want one setback with %q", want)
			}
			nonces := map[string]bool{}
			for attempt := range 2 {
				for _, letter := range lettersIn(t, requestChannel(t, g.members[0], id).Sub(transcript.Int(attempt+1)), g.mailbox) {
					if letter.From == g.members[0].Identity() && letter.Kind == "run/step" && letter.Subject[33] == 1 {
						nonces[string(letter.Body)] = true
					}
				}
			}
			if len(nonces) != 2 {
				t.Fatalf("alice used %d different nonces in two attempts", len(nonces))
			}
		})
	}
}

func TestApproverWhoSpoilsRunsWithoutProofIsPassedOver(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
	channel := requestChannel(t, bob, id)
	publish(t, g.mailbox, channel, bob, kindApproval, nil, nil)
	r, err := relay.Open(g.mailbox)
	must(t, err)
	for number := range maxAttempts {
		hello := wire.Marshal([]any{[32]byte{}, [][]byte{[]byte("other terms")}, []byte{}, []byte{}})
		must(t, r.Publish(t.Context(), channel.Topic(), channel.Sub(transcript.Int(number+1)).Seal(bob.home().Identity(), "run/hello", nil, hello)))
	}
	savedTask(alice.Resume(t.Context(), id, detached))(t)
	savedTask(carol.Approve(t.Context(), keyName, id, detached))(t)
	_, errs := takeTurns(t, []*Member{alice, carol}, []string{id, id})
	must(t, errors.Join(errs...))
}

func TestCheaterIsNamedWhenNobodyCanTakeOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, signed, _ := sabotaged(t, newThresholdGroup(t, 2, 3), corruptShare)
		_, err := signed()
		if e := wantError(t, err, Misbehaved, "bob misbehaved"); !slices.Equal(e.Culprits, []string{"bob"}) || !slices.Equal(e.Missing, []string{"carol"}) {
			t.Fatalf("culprits %v, missing %v", e.Culprits, e.Missing)
		}
	})
}

func TestOneNoLeavesTheRequestOpenAndTwoEndIt(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	no := Options{ConfirmRequest: func(context.Context, Request) (bool, error) { return false, nil }}
	for _, second := range []Options{yes, no} {
		signed := startSign(patient(t), g.members[0], yes)
		_, err := g.members[1].Approve(patient(t), keyName, "", no)
		wantError(t, err, Refused, "declined")
		_, _ = g.members[2].Approve(patient(t), keyName, "", second)
		if _, err = signed(); second.Yes {
			must(t, err)
		} else {
			wantError(t, err, Refused, "declined")
		}
	}
}

func TestOnlyTheRequesterChoosesAndOnlyASignatureEnds(t *testing.T) {
	g := newThresholdGroup(t, 2, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
	channel := requestChannel(t, bob, id)
	publish(t, g.mailbox, channel, carol, kindAttempt, nil, wire.Marshal(attempt{Number: 9, Signers: []int{1, 2}}))
	publish(t, g.mailbox, channel, carol, kindDone, nil, make([]byte, 64))
	for _, signers := range [][]int{{1}, {1, 1}, {1, 0}, {-1, 1}, {1, 3}, {0, 1, 2}, nil} {
		publish(t, g.mailbox, channel, alice, kindAttempt, nil, wire.Marshal(attempt{Number: 9, Signers: signers}))
	}
	savedTask(bob.Approve(t.Context(), keyName, "", detached))(t)
	results, errs := takeTurns(t, []*Member{alice, bob}, []string{id, id})
	must(t, errors.Join(errs...))
	g.mustVerify(t, results[1].Signature)
}

func TestSigningAtAPath(t *testing.T) {
	t.Parallel()
	path := derive.Path{0, 7}
	for _, scheme := range []string{"musig2", "frost-bip340", "frost-secp256k1", "frost-ed25519"} {
		g := newGroupFor(t, KeySpec{Scheme: scheme, Members: 2})
		child, err := g.members[1].Child(keyName, path)
		must(t, err)
		approved := startApprove(patient(t), g.members[1], Options{ConfirmRequest: func(_ context.Context, r Request) (bool, error) {
			return slices.Equal(r.Payload.Path, path), nil
		}})
		signature, err := g.members[0].Sign(patient(t), keyName, Payload{Kind: PurposeMessage, Data: message, Path: path}, yes)
		must(t, err)
		_, _ = approved()
		if valid, _ := independent.Verify(scheme, child, message, signature.Bytes); !valid || !bytes.Equal(signature.PublicKey, child) || bytes.Equal(child, g.key.PublicKey) {
			t.Fatalf("%s does not sign for its child", scheme)
		}
		_, err = g.members[0].Sign(t.Context(), keyName, Payload{Kind: PurposeMessage, Path: derive.Path{1 << 31}}, yes)
		wantError(t, err, BadInput, "no key at the path")
	}
}

func TestRequesterCannotChangeThePath(t *testing.T) {
	g := newThresholdGroup(t, 2, 2)
	r, channel := announce(t, g, wire.Marshal(work.Payload{Kind: PurposeMessage, Data: message, Path: derive.Path{0, 7}}))
	savedTask(g.members[1].Approve(t.Context(), keyName, "", detached))(t)
	r.Payload = work.Payload{Kind: PurposeMessage, Data: message, Path: derive.Path{0, 8}}
	hello := hello(t, g.members[0], r, channel)
	publish(t, g.mailbox, channel, g.members[0], hello.Kind, nil, hello.Body)
	_, err := g.members[1].Resume(patient(t), r.ID().String(), yes)
	wantError(t, err, Refused, "a different derivation path")
}
