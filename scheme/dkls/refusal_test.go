package dkls

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/ot/vole"
)

// A cheat is the last party's, and acts on its message to the first after a round.
type cheat struct {
	round int
	do    func(r run, message *ceremony.Message)
}

func direct[T any](round int, change func(*T)) cheat {
	return cheat{round, func(_ run, m *ceremony.Message) { cosigntest.Edit(&m.Direct, change) }}
}

func broadcast[T any](round int, change func(*T)) cheat {
	return cheat{round, func(_ run, m *ceremony.Message) { cosigntest.Edit(&m.Broadcast, change) }}
}

func (c cheat) apply(r run) run {
	c.do(r, &r.Through(c.round).Inboxes[0][len(r.signings)-1])
	return r
}

func (c cheat) play(r run) error {
	_ = c.apply(r).Finish()
	return r.Errs[0]
}

var (
	badExtension = direct(roundCommit, func(m *extending) { m.Extension[len(m.Extension)-1] ^= 1 })
	badProduct   = direct(roundMultiply, func(m *multiplying) { addGenerator(&m.NonceProduct) })
	one          = k256Group.NewScalar(1)
)

func TestFailedChecksBan(t *testing.T) {
	for name, c := range map[string]struct {
		cheat
		want error
	}{
		"extension":      {badExtension, errExtension},
		"multiplication": {direct(roundMultiply, func(m *multiplying) { m.Multiplication[vole.MessageSize-1] ^= 1 }), errMultiplication},
		"pads' salt":     {direct(roundMultiply, func(m *multiplying) { m.Salt[0] ^= 1 }), errMultiplication},
		"nonce product":  {badProduct, errNonceProduct},
		"key product":    {direct(roundMultiply, func(m *multiplying) { addGenerator(&m.KeyProduct) }), errKeyProduct},
		"nonce point":    {broadcast(roundMultiply, func(m *opening) { addGenerator(&m.Nonce) }), errOpening},
		"salt":           {broadcast(roundMultiply, func(m *opening) { m.Salt[0] ^= 1 }), errOpening},
		"key point":      {broadcast(roundMultiply, func(m *opening) { addGenerator(&m.Key) }), errKeyProduct},
		"another nonce in the multiplication": {cheat{roundCommit, func(r run, _ *ceremony.Message) {
			r.party(2).nonce = r.party(2).nonce.Add(one)
		}}, errNonceProduct},
		"another pair's extension": {cheat{roundCommit, func(r run, m *ceremony.Message) { *m = r.Inboxes[1][2] }}, errExtension},
		"a reflected extension":    {cheat{roundCommit, func(r run, m *ceremony.Message) { m.Direct = r.Inboxes[2][0].Direct }}, errExtension},
		"another pair's products":  {cheat{roundMultiply, func(r run, m *ceremony.Message) { *m = r.Inboxes[1][2] }}, errMultiplication},
		"a copied commitment and opening": {cheat{roundCommit, func(r run, m *ceremony.Message) {
			m.Broadcast = r.Inboxes[0][1].Broadcast
			copier, copied := r.party(2), r.party(1)
			copier.nonce, copier.nonceSum, copier.salt = copied.nonce, copied.nonceSum, copied.salt
		}}, errOpening},
	} {
		t.Run(name, func(t *testing.T) {
			g := linkedGroup(t)
			victim := g.signers[0]
			linked := victim.bonds[2].links[0]
			r := g.start(0, 1, 2)
			wantFailure(t, c.play(r), c.want, ceremony.Banned, 2)
			if reply := r.Inboxes[2][0]; reply.Broadcast != nil || reply.Direct != nil {
				t.Error("the victim replied")
			}
			if linked.sending.Delta != [16]byte{} || linked.receiving[0][0] != [32]byte{} || len(victim.bonds[2].links) > 0 {
				t.Error("the link survives")
			}
			wantFailure(t, victim.NewSigning([]int{0, 2}, nil, someDigest).Err(), ErrBanned, ceremony.Banned, 1)
			if !victim.Banned(2) || victim.Banned(1) || g.mustSign(t, 0, 1).Rounds != 3 {
				t.Error("the ban reaches beyond the cheater")
			}
			if victim.Unban(2); g.mustSign(t, 0, 2).Rounds != 4 {
				t.Error("no new link is made after the ban is lifted")
			}
		})
	}
}

// These faults are visible to all, so refusing them reveals nothing and the link stays.
func TestPublicFaultsBlameWithoutABan(t *testing.T) {
	order := scalar(cosigntest.Order(k256Group.Name()).Bytes())
	for name, c := range map[string]struct {
		cheat
		want error
	}{
		"short extension":       {direct(roundCommit, func(m *extending) { m.Extension = m.Extension[1:] }), ceremony.ErrMalformed},
		"no commitment":         {cheat{roundCommit, func(_ run, m *ceremony.Message) { m.Broadcast = nil }}, ceremony.ErrMalformed},
		"416 rows":              {direct(roundMultiply, func(m *multiplying) { m.Multiplication = m.Multiplication[96*96:] }), vole.ErrLength},
		"identity nonce":        {broadcast(roundMultiply, func(m *opening) { m.Nonce = point{} }), ceremony.ErrMalformed},
		"identity product":      {direct(roundMultiply, func(m *multiplying) { m.KeyProduct = point{} }), ceremony.ErrMalformed},
		"offset at the order":   {direct(roundMultiply, func(m *multiplying) { m.MaskOffset = order }), ceremony.ErrMalformed},
		"partial at the order":  {broadcast(roundSign, func(m *partial) { m.Numerator = order }), ceremony.ErrMalformed},
		"partial for another R": {broadcast(roundSign, func(m *partial) { addGenerator(&m.Nonce) }), errOtherNonce},
		"partial for -R":        {broadcast(roundSign, func(m *partial) { m.Nonce[0] ^= 1 }), errOtherNonce},
	} {
		t.Run(name, func(t *testing.T) {
			g := linkedGroup(t)
			wantFailure(t, c.play(g.start(0, 1, 2)), c.want, ceremony.Blamed, 2)
			if g.mustSign(t, 0, 2).Rounds != 3 {
				t.Error("the link is gone")
			}
		})
	}
}

func TestWrongKeyShare(t *testing.T) {
	otherShare := cheat{roundCommit, func(r run, _ *ceremony.Message) {
		p := r.party(len(r.signings) - 1)
		p.Secret = p.Secret.Add(one)
	}}
	wantFailure(t, otherShare.play(linkedGroup(t).start(0, 1)), errKeySum, ceremony.Banned, 1)

	g := linkedGroup(t)
	honest := g.start(0, 1)
	honest.Through(roundCommit)
	wantFailure(t, otherShare.play(g.start(0, 1, 2)), errKeySum, ceremony.Aborted)
	honest.mustVerify(t, g.curve, g.key, someDigest)
	if g.mustSign(t, 0, 1).Rounds != 3 {
		t.Error("a third signer has cost an honest pair its link")
	}
}

func TestWrongPartials(t *testing.T) {
	// scaled makes the sum of one field factor times what it should be.
	scaled := func(field func(*partial) *scalar, negate bool) cheat {
		return cheat{roundSign, func(r run, m *ceremony.Message) {
			sum := k256Group.NewScalar(0)
			for _, message := range r.Inboxes[0] {
				sum = sum.Add(parseScalar(*field(new(cosigntest.Must(cosign.Decode[partial](0, message.Broadcast))))))
			}
			if negate {
				sum = sum.Add(sum)
			}
			cosigntest.Edit(&m.Broadcast, func(p *partial) { *field(p) = scalar(parseScalar(*field(p)).Sub(sum).Bytes()) })
		}}
	}
	numerator, denominator := func(p *partial) *scalar { return &p.Numerator }, func(p *partial) *scalar { return &p.Denominator }
	for name, c := range map[string]cheat{
		"off by one":       broadcast(roundSign, func(m *partial) { m.Numerator = scalar(parseScalar(m.Numerator).Add(one).Bytes()) }),
		"-s":               scaled(numerator, true),
		"zero s":           scaled(numerator, false),
		"zero denominator": scaled(denominator, false),
		"another offset":   direct(roundMultiply, func(m *multiplying) { m.MaskOffset = scalar(one.Bytes()) }),
	} {
		t.Run(name, func(t *testing.T) {
			g := linkedGroup(t)
			r := g.start(0, 1)
			wantFailure(t, c.play(r), cosign.ErrSignature, ceremony.Blamed, 1)
			wantFailure(t, c.play(g.start(0, 1, 2)), cosign.ErrSignature, ceremony.Aborted)
			if r.signings[0].Signature() != nil {
				t.Error("a signature is released")
			}
		})
	}
}

func TestReplayedExtensionFails(t *testing.T) {
	g := linkedGroup(t)
	earlier := g.start(0, 1).Through(roundCommit).Inboxes[0][1]
	replay := cheat{roundCommit, func(_ run, m *ceremony.Message) { *m = earlier }}
	wantFailure(t, replay.play(g.start(0, 1)), errExtension, ceremony.Banned, 1)
}

func TestSplitSessionBansNobody(t *testing.T) {
	g := linkedGroup(t)
	s := subject(g, func(int) {})
	n := adversary.NewNetwork(1, s.New(0), s.New(1), s.New(2))
	n.Route = func(hop adversary.Hop) [][]byte {
		if hop.From != 2 || hop.To != 0 || hop.Step != 0 {
			return [][]byte{hop.Envelope}
		}
		cosigntest.Edit(&hop.Letter.Body, func(hello *[]any) { (*hello)[0] = bytes.Repeat([]byte{1}, 32) })
		return [][]byte{n.Seal(2, hop.Letter)}
	}
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	wantFailure(t, n.Parties[0].Err, ceremony.ErrOtherSession, ceremony.Retryable)
	if g.mustSign(t, 0, 1, 2).Rounds != 3 {
		t.Error("a link is gone")
	}
}

func TestBadGreetings(t *testing.T) {
	g := linkedGroup(t)
	for _, bad := range []any{"text", greeting{}, greeting{nil, nil, nil}, greeting{nil, {{}}}, greeting{make([]linkName, keptLinks+1), nil}} {
		signing := g.signers[0].NewSigning([]int{0, 1}, nil, someDigest)
		_, err := signing.Meet(0, [][]byte{cosigntest.Must(signing.Greeting()), wire.Marshal(bad)})
		wantFailure(t, err, ceremony.ErrMalformed, ceremony.Blamed, 1)
	}
	if g.restart(1); !errors.Is(cheat{roundLink, func(_ run, m *ceremony.Message) { m.Direct = []byte{0} }}.play(g.start(0, 1, 2)), ceremony.ErrMalformed) {
		t.Error("base OTs are taken from a peer with a link")
	}
}
