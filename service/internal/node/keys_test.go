package node

import (
	"strconv"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/live"
	"github.com/tutti/tutti/member"
)

func TestASpellingOfAKeyDoesNotOpenItAgain(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice)
		if n := c.nodes[alice]; sure(n.Key(c.key.Name)) != sure(n.Key(c.key.Name+" ")) {
			c.Fatal("it was opened twice")
		}
	})
}

func TestAFrozenSignerDoesNotPresign(t *testing.T) {
	sweep.Slow(t)
	for _, frozen := range []int{alice, bob} {
		withCluster(t, messageKey("cggmp24"), func(c *cluster) {
			c.config.Presignatures = 1
			c.startAll()
			c.frozen[frozen].Store(true)
			leader := c.nodes[alice]
			leader.ahead.take(sure(leader.admit(callFor(c.transfer("id", 0), time.Minute))), everyone(c.key))
			time.Sleep(time.Second) // of the test's own clock
			if leader.Status().Presignatures > 0 {
				c.Fatalf("signer %d presigned while frozen", frozen)
			}
		})
	}
}

type linked struct {
	live.Holding
	dropped *int
}

func (l linked) DropLinks(all bool) {
	if all {
		*l.dropped++
	}
}

func TestAKeyThatLeavesTheCacheLosesItsLinks(t *testing.T) {
	var open openKeys
	dropped := 0
	for i := range 2 * (maxOpenKeys + 3) {
		open.add(&Key{Key: member.Key{Name: strconv.Itoa(i / 2)}, Holding: linked{dropped: &dropped}})
	}
	if len(open.byName) != maxOpenKeys || dropped != 3 {
		t.Fatalf("%d keys are open, and %d lost their links", len(open.byName), dropped)
	}
}
