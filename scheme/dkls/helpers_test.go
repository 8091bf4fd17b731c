package dkls

import (
	"io"
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/share/derive"
)

var (
	k256Group   = k256.Group{}
	wantFailure = cosigntest.WantFailure
)

// A group is every holder of one key, each in a process that keeps running.
type group struct {
	curve   curve.Name
	key     []byte
	signers []*Signer
	rand    io.Reader
}

func newGroup(t testing.TB, c curve.Name, threshold, holders int) *group {
	g := &group{curve: c, rand: cosigntest.Rand(t.Name())}
	for _, own := range cosigntest.Deal(g.rand, c, threshold, holders) {
		g.key, g.signers = own.Public().Key(), append(g.signers, cosigntest.Must(NewSigner(own)))
	}
	return g
}

// linkedGroup is a 2-of-3 on secp256k1 in which every pair has a link.
func linkedGroup(t testing.TB) *group {
	linkOnce.Do(func() {
		linked = newGroup(t, curve.Secp256k1, 2, 3)
		linked.mustSign(t, 0, 1, 2)
	})
	g := &group{curve: linked.curve, key: linked.key, rand: cosigntest.Rand(t.Name())}
	for _, model := range linked.signers {
		signer := cosigntest.Must(NewSigner(model.own))
		for peer, b := range model.bonds {
			signer.bonds[peer] = &bond{links: []*link{new(*b.links[0])}}
		}
		g.signers = append(g.signers, signer)
	}
	return g
}

// linked is made once and copied, since base OTs take most of a run.
var (
	linkOnce sync.Once
	linked   *group
)

func (g *group) restart(holder int) {
	g.signers[holder] = cosigntest.Must(NewSigner(g.signers[holder].own))
}

type run struct {
	*lockstep.Run
	signings []*Signing
}

func (g *group) startWith(tweak []byte, digest [32]byte, quorum []int) (r run) {
	var parties []ceremony.Protocol
	for _, holder := range quorum {
		signing := g.signers[holder].NewSigning(quorum, derive.NewTweak(tweak), digest)
		r.signings, parties = append(r.signings, signing), append(parties, signing)
	}
	r.Run = lockstep.Start(cosigntest.Block(g.rand), cosigntest.Rand(cosigntest.Block(g.rand)), parties...)
	return r
}

var someDigest = [32]byte{31: 7}

func (g *group) start(quorum ...int) run { return g.startWith(nil, someDigest, quorum) }

func (g *group) mustSign(t testing.TB, quorum ...int) lockstep.Cost {
	t.Helper()
	r := g.start(quorum...)
	r.mustVerify(t, g.curve, g.key, someDigest)
	return r.Cost
}

func (r run) mustVerify(t testing.TB, c curve.Name, key []byte, digest [32]byte) {
	t.Helper()
	if err := r.Finish(); err != nil {
		t.Fatal(err)
	}
	for _, signing := range r.signings {
		if err := cosigntest.Judge(c, key, digest, signing); err != nil {
			t.Fatal(err)
		}
	}
}

func (r run) party(place int) *party[k256.Point, k256.Scalar] {
	return drive.EngineOf(r.signings[place].Driver).(*party[k256.Point, k256.Scalar])
}

func addGenerator(p *point) {
	*p = point(cosigntest.Must(k256Group.ParsePoint(p[:])).Add(k256Group.Generator()).Bytes())
}

func parseScalar(s scalar) k256.Scalar { return cosigntest.Must(k256Group.ParseScalar(s[:])) }
