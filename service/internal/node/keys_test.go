package node

import (
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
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
			c.presign(alice)
			time.Sleep(time.Second) // of the test's own clock
			if c.nodes[alice].Status().Presignatures > 0 {
				c.Fatalf("signer %d presigned while frozen", frozen)
			}
		})
	}
}
