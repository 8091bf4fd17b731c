package node

import (
	"cmp"
	"testing"

	"github.com/tutti/tutti/signature/ecdsa"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
)

func TestAFollowerRefusesOtherShares(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice, bob)
		c.intercept(func(p *packet) {
			if p.Kind == kindStart {
				p.Shares[0] ^= 1
			}
		})
		c.wantError(c.ask(alice, c.transfer("id", unit)), api.CodeNoQuorum, "it has other shares of the key")
		if c.record(bob, "id").Joined {
			c.Error("bob has joined")
		}
	})
}

func TestAFollowerJudgesThePresignatureItself(t *testing.T) {
	const refused = "it cannot use that presignature"
	for name, test := range map[string]struct {
		spec              member.KeySpec
		held, presignable bool
		want              string
	}{
		"usable":                      {solanaKey, true, true, "frost-ed25519 takes no presignature"}, // so it has gone on to start a run
		"unknown":                     {solanaKey, false, true, refused},
		"unfit for the payload":       {solanaKey, true, false, refused},
		"three signers under a limit": {wideKey, true, true, refused},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, test.spec, func(c *cluster) {
				c.start(c.key.Everyone()[:test.spec.Threshold]...)
				n, presignature := c.nodes[bob], new(cggmp.Presignature)
				key := sure(n.Key(c.key.Name))
				if test.held {
					n.ahead.mu.Lock()
					n.ahead.lent[n.mesh.known(homes()[alice].Identity())] = []loan{{presignature, key}}
					n.ahead.mu.Unlock()
				}
				var reasons []string
				var call *ledger.Call
				c.intercept(func(p *packet) {
					if call = cmp.Or(p.Call, call); p.Kind == kindStart && p.to == bob {
						// This lets a cheap key stand in for one that presigns.
						w := sure(n.admit(*call)).prepared
						w.Scheme = new(*w.Scheme)
						w.Scheme.Presigns, w.Jobs[0].Hash = test.presignable, ecdsa.SHA256
						p.Presignature = new(presignature.ID())[:]
					}
					if p.Kind == kindAbort && p.from == bob {
						reasons = append(reasons, p.Detail)
					}
				})
				c.ask(alice, c.transfer("id", unit))
				if c.intercept(nil); len(reasons) == 0 || reasons[0] != test.want {
					c.Errorf("bob leaves because %q, want first %q", reasons, test.want)
				}
			})
		})
	}
}
