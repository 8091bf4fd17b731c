package node

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/service/api"
)

// damage changes a file in place, as a bad disk would.
func damage(t testing.TB, path string, change func([]byte) []byte) {
	content := sure(os.ReadFile(path))
	file := sure(os.OpenFile(path, os.O_WRONLY, 0))
	sure(file.Write(change(content)))
	must(t, file.Close())
}

func TestADamagedRecordStopsItsRequest(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice, bob)
		r := c.transfer("an id", unit)
		c.mustSign(alice, r)
		c.stop(alice)
		content := sure(parse(callFor(r, deadline))).content
		record := slices.Concat([]byte{0x58, 32}, content[:]) // as CBOR, which leaves out the database's keys
		damage(c, filepath.Join(c.dirs[alice], "ledger.db"), func(stored []byte) []byte {
			return bytes.ReplaceAll(stored, record, make([]byte, len(record)))
		})
		c.start(alice, carol)
		c.stop(bob)
		c.wantError(c.ask(alice, r), api.CodeFault, "fault")
		c.wantError(c.nodes[alice].Lookup(caller, r.ID), api.CodeFault, "fault")
		c.wantError(c.ask(carol, r), api.CodeNoQuorum, "fault")
	})
}

func TestADamagedKeyStopsSigningAndStarting(t *testing.T) {
	keyFiles := func() []string { return sure(filepath.Glob(filepath.Join(scratch, names[alice], "keys", "*"))) }
	spec, others := solanaKey, keyFiles()
	spec.Name = freshName("damaged")
	withCluster(t, spec, func(c *cluster) {
		path := slices.DeleteFunc(keyFiles(), func(path string) bool { return slices.Contains(others, path) })[0]
		flip := func(stored []byte) []byte {
			stored[len(stored)/2] ^= 1
			return stored
		}
		c.config.Rules = rulesWith(unit)
		c.start(alice, bob)
		c.mustSign(alice, c.transfer("before", unit/2))
		damage(c, path, flip)
		time.Sleep(freshFor)
		r := c.transfer("after", unit/2)
		c.wantError(c.ask(alice, r), api.CodeFault, "fault")
		c.wantError(c.ask(bob, r), api.CodeNoQuorum, "fault")

		c.stop(alice)
		config := c.config
		config.Home, config.Dir, config.Log = homeOf(c.members[alice]), c.dirs[alice], slog.New(slog.DiscardHandler)
		_, err := Start(config)
		for _, want := range []string{spec.Name, path, "tutti restore"} {
			if err == nil || !strings.Contains(err.Error(), want) {
				c.Errorf("%v lacks %q", err, want)
			}
		}
		damage(c, path, flip)
		c.start(alice)
		c.mustSign(alice, r)
		c.wantError(c.ask(alice, c.transfer("more", unit/2)), api.CodeDenied, "150000 of coin")
	})
}
