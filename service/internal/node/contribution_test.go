package node

import (
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/service/api"
)

// Lindell17's owner has the signature before the helper has sent its last letter.
func TestALindellHelperGivesNoFinalDenialAfterItsCiphertext(t *testing.T) {
	sweep.Slow(t)
	withCluster(t, messageKey("lindell17"), func(c *cluster) {
		const owner, helper, beforeCiphertext = alice, bob, 4 // a hello and three rounds
		c.config.Deadline = time.Second
		c.startAll()
		var sent [2]int
		c.intercept(func(p *packet) {
			if room := beforeCiphertext - sent[owner]; p.from == owner && len(p.Envelopes) > room {
				p.Envelopes = p.Envelopes[:room]
			}
			sent[p.from] += len(p.Envelopes)
		})
		r := c.transfer("id", 0)
		if answer := c.ask(helper, r); answer.Final || sent[helper] != beforeCiphertext+1 {
			c.Fatalf("%+v, after %d letters of the helper", answer, sent[helper])
		}
		time.Sleep(time.Minute)
		c.crash(helper)
		c.start(helper)
		c.intercept(func(p *packet) {
			if p.from == owner {
				deniesFalsely(p)
			}
		})
		if answer := c.ask(helper, r); answer.State != api.StateDenied || answer.Final {
			c.Errorf("%+v", answer)
		}
	})
}
