package node

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/scheme/lindell"
	"github.com/tutti/tutti/service/api"
)

// locker returns what locks alice's key on disk, as a failed signature in another process would.
func (c *cluster) locker() func() {
	field := reflect.ValueOf(c.key).Elem().FieldByName("share").Elem().FieldByName("signer").Elem().Field(0)
	for _, name := range []string{"lock", "guard"} {
		field = field.Elem().FieldByName(name)
	}
	guard := *(*lindell.Guard)(field.Addr().UnsafePointer())
	if guard == nil {
		c.Fatal("the service opens the key without a guard")
	}
	return sync.OnceFunc(func() { _ = guard(func() error { return errors.New("a wrong signature") }) })
}

func TestALockedKeyStartsNoRun(t *testing.T) {
	sweep.Slow(t)
	withCluster(t, messageKey("lindell17"), func(c *cluster) {
		c.startAll()
		c.locker()()
		defer func() { must(c, liftLocks(alice)) }()
		c.intercept(func(p *packet) {
			if p.from == alice && len(p.Envelopes) > 0 {
				c.Error("alice takes part in a run")
				p.copies = 0
			}
		})
		for _, leader := range c.key.Everyone() {
			c.wantError(c.ask(leader, c.transfer(names[leader], 0)), api.CodeNoQuorum, "alice has locked")
		}
	})
}

func TestALockDuringARunStopsItUntilItIsLifted(t *testing.T) {
	withCluster(t, messageKey("lindell17"), func(c *cluster) {
		c.startAll()
		lock := c.locker()
		c.intercept(func(p *packet) {
			if p.nth > 1 {
				lock()
			}
		})
		r := c.transfer("id", 0)
		answer := c.ask(alice, r)
		must(c, liftLocks(alice))
		c.wantError(answer, api.CodeNoQuorum, "alice has locked")
		if failed := c.count("failed"); failed != 1 {
			c.Errorf("%d runs have failed, want 1", failed)
		}
		c.mustSign(alice, r)
	})
}

// liftLocks does to the home what Unlock does, without the refresh that it asks for.
func liftLocks(who int) error { return os.RemoveAll(filepath.Join(scratch, names[who], "locked")) }
