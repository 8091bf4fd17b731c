package node

import (
	"context"
	"errors"
	"testing"

	"github.com/tutti/tutti/internal/live"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/share/derive"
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

// A presigningKey lets a cheap key stand in for a cggmp24 one, up to the start of a run.
type presigningKey struct {
	live.Holding
	presignable bool
}

type presigningWork struct {
	live.Work
	presignable bool
}

var errRunStarts = errors.New("its run starts")

func (k presigningKey) Prepare(p live.Payload) (live.Work, error) {
	work, err := k.Holding.Prepare(p)
	return presigningWork{work, k.presignable}, err
}

func (presigningKey) Sign(context.Context, []byte, []int, live.Work, *cggmp.Presignature) (live.Run, [][]byte, error) {
	return nil, nil, errRunStarts
}

func (w presigningWork) Presignable() (derive.Path, bool) { return nil, w.presignable }

func TestAFollowerJudgesThePresignatureItself(t *testing.T) {
	const refused = "it cannot use that presignature"
	for name, test := range map[string]struct {
		spec              member.KeySpec
		held, presignable bool
		want              string
	}{
		"usable":                      {solanaKey, true, true, errRunStarts.Error()},
		"unknown":                     {solanaKey, false, true, refused},
		"unfit for the payload":       {solanaKey, true, false, refused},
		"three signers under a limit": {wideKey, true, true, refused},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, test.spec, func(c *cluster) {
				c.start(everyone(c.key)[:test.spec.Threshold]...)
				n, presignature := c.nodes[bob], new(cggmp.Presignature)
				key := sure(n.Key(c.key.Name))
				n.keys.mu.Lock()
				n.keys.byName[key.Name] = &Key{Key: key.Key, Holding: presigningKey{key.Holding, test.presignable}}
				n.keys.byName[key.Name].checked.Store(key.checked.Load())
				n.keys.mu.Unlock()
				if test.held {
					n.ahead.mu.Lock()
					n.ahead.lent[n.mesh.known(homes()[alice].Identity())] = []loan{{presignature, key}}
					n.ahead.mu.Unlock()
				}
				var reasons []string
				c.intercept(func(p *packet) {
					if p.Kind == kindStart && p.to == bob {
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
