package node

import (
	"testing"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
)

func deniesFalsely(p *packet) {
	if p.Kind == kindVote || p.Kind == kindChosen {
		p.frame = frame{Kind: kindVote, Request: p.Request, Content: p.Content, Ballot: p.Ballot, Vote: voteDenied, Denial: &ledger.Denial{Rule: "a lie"}}
	}
}

// veto has carol tell a node that the request is denied.
func (c *cluster) veto(to int, r api.Request) {
	call := callFor(r, time.Hour)
	c.inject(carol, to, about(call, frame{Kind: kindPropose, Call: &call, Denial: &ledger.Denial{Rule: "a lie"}}))
	time.Sleep(time.Millisecond)
}

// A caller who is told no for good pays again under another id.
func TestASignerWhoKeepsASignatureGetsNoFinalDenial(t *testing.T) {
	for name, leader := range map[string]int{"at its co-signer": alice, "at the third": bob} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, solanaKey, func(c *cluster) {
				c.config.Deadline = time.Second
				c.startAll()
				r := c.transfer("id", unit)
				c.veto(bob, r)
				c.intercept(func(p *packet) {
					if p.from == carol && (p.Kind == kindAccepted || p.Kind == kindRun) {
						p.copies = 0
					}
				})
				c.ask(alice, r)
				time.Sleep(time.Minute)
				if len(c.record(carol, r.ID).Signatures) == 0 || len(c.record(alice, r.ID).Signatures) > 0 {
					c.Fatal("carol is not alone in having the signature")
				}
				c.crash(alice)
				c.start(alice)
				c.intercept(func(p *packet) {
					if p.from == carol {
						deniesFalsely(p)
					} else {
						p.delay = time.Millisecond
					}
				})
				if answer := c.ask(leader, r); c.wantError(answer, api.CodeDenied, "").Rule == "" || answer.Final {
					c.Errorf("%+v", answer)
				}
			})
		})
	}
}

func TestADenialIsFinalIfNoRunGotPastItsFirstMessage(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.config.Deadline = time.Second
		c.startAll()
		r := c.transfer("id", unit)
		c.intercept(onKind(kindStart, func(p *packet) { p.copies = 0 }))
		c.ask(alice, r)
		time.Sleep(time.Minute)
		if !c.record(alice, r.ID).Joined {
			c.Fatal("alice began no run")
		}
		c.reload(Rules{Callers: c.config.Rules.Callers})
		for _, leader := range []int{alice, bob} {
			if answer := c.ask(leader, r); answer.State != api.StateDenied || !answer.Final {
				c.Errorf("%+v", answer)
			}
		}
	})
}
