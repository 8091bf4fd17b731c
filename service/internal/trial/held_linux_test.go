package trial

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/service/internal/audit"
)

func TestAHeldRequestSurvives(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	for name, c := range map[string]struct{ killed, started, approvesBefore, approvesAfter []int }{
		"its node restarts":             {[]int{alice}, []int{alice}, nil, []int{alice, bob}},
		"its node stays down":           {[]int{alice}, nil, nil, []int{bob, carol}},
		"all restart between approvals": {[]int{alice, bob, carol}, []int{alice, bob, carol}, []int{carol}, []int{alice}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, held, up := threeSigners(t), forAPerson(0), []int{alice, bob, carol}
			g.expect([]payment{held}, "pending", reply.isPending, alice)
			g.expectHeld(held, up...)
			g.approve(c.approvesBefore...)

			g.kill(c.killed...)
			g.serve(c.started...)
			up = slices.DeleteFunc(up, func(i int) bool { return g.signers[i].cmd == nil })
			g.awaitReady(up...)
			g.expectHeld(held, up...)

			g.approveInTurn(held, c.approvesAfter...)
			g.awaitSigned(held, up...)
		})
	}
}

// expectHeld allows only 202, which says "signing" until a signer has heard that its peers wait too.
func (g *group) expectHeld(p payment, signers ...int) {
	g.Helper()
	for _, signer := range signers {
		g.await(people[signer]+" to say that it is pending", func() bool {
			r := g.lookUp(signer, p)
			if r.status != http.StatusAccepted {
				g.Fatalf("%s looks %s up as %v", people[signer], p.id, r)
			}
			return r.isPending()
		})
	}
}

func (g *group) isSignedInLogs(p payment) bool {
	return slices.ContainsFunc(g.signedInLogs(), func(e audit.Entry) bool { return e.ID == p.id })
}

// approveInTurn returns once the audit logs show the signature. It makes no call that could prompt one.
func (g *group) approveInTurn(p payment, signers ...int) {
	g.Helper()
	for _, signer := range signers {
		if g.isSignedInLogs(p) {
			g.Fatalf("%s is signed before %s has approved it", p.id, people[signer])
		}
		g.approve(signer)
	}
	g.await("the signature", func() bool { return g.isSignedInLogs(p) })
}

func (g *group) awaitSigned(p payment, signers ...int) {
	g.Helper()
	for _, signer := range signers {
		g.await(people[signer]+" to have the signature", func() bool { return g.lookUp(signer, p).isSigned() })
	}
}
