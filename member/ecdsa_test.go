package member

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/share/derive"
)

func newDKLsGroup(t testing.TB, threshold, size int) group {
	return newGroupFor(t, KeySpec{Scheme: "dkls23", Threshold: threshold, Members: size})
}

func restarted(t testing.TB, m *Member) *Member {
	again, err := openCheaply(m.home().Dir())
	must(t, err)
	return again
}

// signedBy has the first member ask, and the others approve.
func signedBy(t testing.TB, payload Payload, options Options, members ...*Member) *Signature {
	t.Helper()
	for _, m := range members[1:] {
		approved := startApprove(patient(t), m, yes)
		defer func() { _, _ = approved() }()
	}
	signature, err := members[0].Sign(patient(t), keyName, payload, options)
	must(t, err)
	return signature
}

// makesLink reports whether a pair's next signature takes base OTs.
func makesLink(t testing.TB, g group, pair ...*Member) bool {
	var id string
	g.mustVerify(t, signedBy(t, Message(message), Options{Trace: Trace{Request: func(r Request) { id = r.ID }}}, pair...))
	letters := lettersIn(t, requestChannel(t, pair[0], id).Sub(transcript.Int(1)), g.mailbox)
	return slices.ContainsFunc(letters, func(l ceremony.Letter) bool { return l.Kind == "run/step" && l.Subject[33] == 1 })
}

func TestLinksLastAsLongAsTheProcessAndTheShares(t *testing.T) {
	t.Parallel()
	g := newDKLsGroup(t, 2, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	if !makesLink(t, g, alice, bob) || makesLink(t, g, bob, alice) {
		t.Fatal("a running process does not reuse its link")
	}
	if bob = restarted(t, bob); !makesLink(t, g, alice, bob) {
		t.Fatal("a link outlives its process")
	}
	if reshare(t, alice, Change{}, []*Member{bob, carol}); !makesLink(t, g, alice, bob) {
		t.Fatal("a link outlives its shares")
	}
	if !makesLink(t, g, restored(t, backupOf(t, alice)), bob) {
		t.Fatal("a backup holds a link")
	}
}

func TestECDSASignsDigestsAndAtPaths(t *testing.T) {
	t.Parallel()
	for c, path := range map[curve.Name]derive.Path{curve.Secp256k1: {0, 7}, curve.P256: nil} {
		g := newGroupFor(t, KeySpec{Scheme: "dkls23", Curve: c, Threshold: 2, Members: 2})
		payload := Digest([32]byte{})
		payload.Path = path
		signature := signedBy(t, payload, yes, g.members...)
		key, err := g.members[1].Child(keyName, path)
		must(t, err)
		if valid, by := independent.VerifyECDSA(string(c), key, [32]byte{}, signature.Bytes); !valid || !bytes.Equal(signature.PublicKey, key) {
			t.Fatalf("%s rejects %+v", by, signature)
		}
		payload.Data = payload.Data[1:]
		_, err = g.members[0].Sign(t.Context(), keyName, payload, yes)
		wantError(t, err, BadInput, "32 bytes, not 31")
	}
	_, err := newGroup(t, 2).members[0].Sign(t.Context(), keyName, Digest([32]byte{}), yes)
	wantError(t, err, BadInput, "only ECDSA signs a digest")
}

func TestDKLsSigningCannotDetach(t *testing.T) {
	g := newDKLsGroup(t, 2, 2)
	if _, err := g.members[0].Sign(t.Context(), keyName, Message(message), detached); !errors.Is(err, ErrCannotDetach) {
		t.Fatal(err)
	}
	asked := make(chan struct{})
	signed := startSign(patient(t), g.members[0], Options{Trace: Trace{Request: func(Request) { close(asked) }}})
	<-asked
	if _, err := g.members[1].Approve(t.Context(), keyName, "", detached); !errors.Is(err, ErrCannotDetach) {
		t.Fatal(err)
	}
	_, err := g.members[1].Approve(patient(t), keyName, "", yes)
	must(t, err)
	_, err = signed()
	must(t, err)
}

// cheating has m open another nonce commitment than it made, in the first attempt at the next request.
func cheating(t testing.TB, g group, m *Member) Options {
	var channel *ceremony.Channel
	options := filtered(t, yes, g.mailbox, func(envelope []byte) []byte {
		if channel == nil {
			return envelope
		}
		letter, err := channel.Open(envelope)
		if err != nil || letter.Kind != "run/step" || letter.Subject[33] < 3 {
			return envelope
		}
		if letter.Subject[33] > 3 {
			return nil // its echo would convict it first
		}
		var fields []any
		must(t, wire.Unmarshal(letter.Body, &fields))
		fields[1].([]byte)[50] ^= 1 // in the salt
		return channel.Seal(m.home().Identity(), letter.Kind, letter.Subject, wire.Marshal(fields))
	})
	options.Trace.Request = func(r Request) { channel = requestChannel(t, m, r.ID).Sub(transcript.Int(1)) }
	return options
}

func wantBans(t testing.TB, m *Member, want ...string) {
	t.Helper()
	bans, err := m.Bans(keyName)
	if err != nil || !slices.EqualFunc(bans, want, func(ban Ban, name string) bool { return ban.Member == name && ban.Cause != "" }) {
		t.Fatalf("bans %+v, %v; want %v", bans, err, want)
	}
}

func TestBanLastsUntilItIsLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newDKLsGroup(t, 2, 3)
		alice, bob, carol := g.members[0], g.members[1], g.members[2]
		before := backupOf(t, alice)
		cheated := startSign(after(t, time.Second), bob, cheating(t, g, bob))
		_, err := alice.Approve(patient(t), keyName, "", yes)
		if e := wantError(t, err, Misbehaved, "differs from its commitment"); !errors.Is(err, ErrBanned) || !slices.Equal(e.Culprits, []string{"bob"}) {
			t.Fatal(err)
		}
		_, _ = cheated()

		refuses := func(m *Member) {
			t.Helper()
			wantBans(t, m, "bob")
			asked := startSign(after(t, time.Second), bob, yes)
			_, err := m.Approve(patient(t), keyName, "", yes)
			wantError(t, err, Refused, "alice has banned bob")
			if _, err := asked(); err == nil {
				t.Fatal("bob has a signature")
			}
		}
		refuses(alice)
		refuses(restarted(t, alice))
		if !makesLink(t, g, restored(t, before), bob) {
			t.Fatal("a restore revives the link")
		}
		reshare(t, carol, Change{}, []*Member{alice, bob})
		refuses(alice)

		// Bob approves first, and is passed over.
		first := startApprove(patient(t), bob, yes)
		signed := startSign(patient(t), alice, yes)
		time.Sleep(time.Second)
		_, err = carol.Approve(patient(t), keyName, "", yes)
		_, signErr := signed()
		_, firstErr := first()
		must(t, errors.Join(err, signErr, firstErr))

		wantError(t, alice.Unban(keyName, "carol"), BadInput, "carol is not banned")
		must(t, restarted(t, alice).Unban(keyName, "Bob"))
		wantBans(t, alice)
		g.only(bob, alice).mustSign(t)
	})
}

func TestRequesterKeepsApartThoseWhoExcludeEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newDKLsGroup(t, 3, 4)
		alice, bob, carol, dave := g.members[0], g.members[1], g.members[2], g.members[3]
		must(t, bob.home().Ban(keyOf(t, bob), 2, errors.New("a failed check")))
		signed := startSign(patient(t), alice, yes)
		waits := []func() (*Signature, error){signed, startApprove(patient(t), bob, yes), startApprove(patient(t), carol, yes)}
		time.Sleep(time.Second)
		for _, wait := range append(waits, startApprove(patient(t), dave, yes)) {
			signature, err := wait()
			must(t, err)
			g.mustVerify(t, signature)
		}

		must(t, bob.home().Ban(keyOf(t, bob), 3, errors.New("another")))
		_, err := bob.Sign(t.Context(), keyName, Message(message), yes)
		wantError(t, err, Refused, "carol (a failed check) and dave (another)")
	})
}

func TestWaitingTaskFollowsTheStoredBans(t *testing.T) {
	for _, size := range []int{2, 3} {
		synctest.Test(t, func(t *testing.T) {
			g := newDKLsGroup(t, 2, size)
			alice, bob := g.members[0], g.members[1]
			elsewhere := restarted(t, alice)
			whileWaiting := func(change func() error) error {
				signed := startSign(patient(t), alice, yes)
				time.Sleep(time.Second)
				must(t, change())
				_, _ = bob.Approve(patient(t), keyName, "", yes)
				_, err := signed()
				return err
			}
			if whileWaiting(func() error { return elsewhere.home().Ban(keyOf(t, alice), 1, errors.New("a failed check")) }) == nil {
				t.Fatal("alice signs with a banned member")
			}
			wantBans(t, alice, "bob")
			if size == 3 {
				must(t, whileWaiting(func() error { return elsewhere.Unban(keyName, "bob") }))
				wantBans(t, alice)
			}
		})
	}
}
