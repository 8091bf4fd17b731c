package node

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/attempt"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/peers"
)

// cheat makes bob open a DKLs23 commitment wrongly.
func (c *cluster) cheat(p *packet) {
	if p.from != bob || p.kind != peers.Run {
		return
	}
	channel := attempt.Setting(c.Context(), c.key, p.Name).Channel
	for i, envelope := range p.Envelopes {
		letter := sure(channel.Open(bytes.Clone(envelope)))
		if letter.Kind == "run/step" && letter.Subject[33] == 3 {
			var fields []any
			must(c, wire.Unmarshal(letter.Body, &fields))
			fields[1].([]byte)[50] ^= 1
			p.Envelopes[i] = channel.Seal(homeOf(homes()[bob]).Identity(), letter.Kind, letter.Subject, wire.Marshal(fields))
		}
	}
}

func TestACheatIsBannedUntilTheOperatorLiftsIt(t *testing.T) {
	spec := ethereumKey
	spec.Name = freshName("cheated")
	withCluster(t, spec, func(c *cluster) {
		c.start(alice, bob)
		c.intercept(c.cheat)
		r := c.transfer("id", unit)
		if e := c.wantError(c.ask(alice, r), api.CodeNoQuorum, "commitment"); !slices.Equal(e.Culprits, []string{"bob"}) {
			c.Fatalf("%+v", e)
		}
		c.intercept(nil)
		c.stop(alice)
		if !bytes.Contains(sure(os.ReadFile(filepath.Join(c.dirs[alice], ledger.AuditFile))), []byte(`"misbehaviour"`)) {
			c.Error("the audit log says nothing of it")
		}
		c.members[alice] = openHome(alice)
		c.start(alice)
		c.wantError(c.ask(alice, r), api.CodeNoQuorum, "banned bob")
		c.wantError(c.ask(bob, r), api.CodeNoQuorum, "banned")
		c.start(carol)
		c.mustSign(alice, r)
		c.stop(carol)
		must(c, homes()[alice].Unban(spec.Name, "bob"))
		c.mustSign(alice, c.transfer("forgiven", unit))
	})
}
