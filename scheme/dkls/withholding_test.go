package dkls

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

// Each honest party gets a letter that passes all its checks, so only the echo can tell.
func TestCommitmentsAndOpeningsAreEchoed(t *testing.T) {
	for _, round := range []int{roundCommit, roundMultiply} {
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			s := subject(linkedGroup(t), func(int) {})
			n := adversary.NewNetwork(1, s.New(0), s.New(1), s.New(2))
			n.Route = func(hop adversary.Hop) [][]byte {
				if hop.From != 2 || hop.To != 0 || hop.Step != round-roundLink {
					return [][]byte{hop.Envelope}
				}
				cosigntest.Edit(&hop.Letter.Body, func(body *[]any) { (*body)[2].([]any)[1].([]byte)[0] ^= 1 }) // what is sealed to party 1
				return [][]byte{n.Seal(2, hop.Letter)}
			}
			if err := n.Run(); err != nil {
				t.Fatal(err)
			}
			for _, honest := range n.Parties[:2] {
				wantFailure(t, honest.Err, ceremony.ErrEquivocation, ceremony.Blamed, 2)
			}
		})
	}
}

// An interrupting group calls back from the middle of a round's arithmetic.
type interrupting struct {
	curve.Group[k256.Point, k256.Scalar]
	interrupt func()
}

func (g interrupting) ReduceScalar(data []byte) k256.Scalar {
	g.interrupt()
	return g.Group.ReduceScalar(data)
}

func TestABanWhileAReplyIsComputedWithholdsIt(t *testing.T) {
	g := linkedGroup(t)
	r := g.start(0, 1)
	r.Through(roundMultiply)
	p := r.party(0)
	// The last round reduces a scalar only once the peer has passed every check.
	p.Group = interrupting{p.Group, func() { g.signers[0].Ban(1) }}
	wantFailure(t, r.Through(roundSign).Errs[0], ErrBanned, ceremony.Banned, 1)
	if r.Inboxes[1][0].Broadcast != nil {
		t.Error("the partial signature is sent")
	}
}

func TestNoncesThatCancelGetNoPartial(t *testing.T) {
	// This peer knows the other's nonce before it commits, as no real one can.
	cancelling := cheat{roundCommit, func(r run, m *ceremony.Message) {
		p := r.party(1)
		p.nonce, p.nonceSum = r.party(0).nonce.Neg(), r.party(0).nonceSum.Neg()
		m.Broadcast = new(p.commitment(1, point(p.nonceSum.Bytes()), p.salt))[:]
	}}
	r := linkedGroup(t).start(0, 1)
	if err := cancelling.play(r); err == nil || !strings.Contains(err.Error(), "cannot sign") || r.Inboxes[1][0].Broadcast != nil {
		t.Fatalf("got %v, after sending %x", err, r.Inboxes[1][0].Broadcast)
	}
}
