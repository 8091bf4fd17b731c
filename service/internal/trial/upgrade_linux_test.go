package trial

import (
	"archive/zip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/service/api"
)

// ages keeps the frozen ids and spends current until 2054.
const ages = "9999d"

// released is what the caller of the frozen signers has kept. testdata/README.md says how it came about.
type released struct {
	PublicKey []byte                `json:"public_key"`
	Answers   map[string]api.Answer `json:"answers"`
	// AuditHeads is by the signers' names.
	AuditHeads map[string]string `json:"audit_heads"`
}

func TestUpgradeWithLedgersThatDiffer(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	g, everyone := newGroup(t), []int{alice, bob, carol}
	g.window, g.retention = ages, ages
	old := g.thaw()
	signed, denied, held := payments(hotKey, 0, 6), payments(hotKey, 6, 7), forAPerson(7)
	for _, p := range slices.Concat(signed, denied) {
		if g.witness(p, reply{Answer: old.Answers[p.id]}); g.finals[p.id].payment != p {
			t.Fatal("the fixture has no final answer for ", p.id)
		}
	}
	g.serve(everyone...)
	g.awaitReady(everyone...)

	g.expectRemembered(signed, everyone...)
	g.expectBound(append(denied, held), everyone...)
	for _, signer := range everyone {
		// The limit has room for it now.
		g.expect(denied, "denied as before", func(r reply) bool {
			return r.Final && r.isOverTheLimit() && r.Error.Message == old.Answers[r.ID].Error.Message
		}, signer)
		// Its first call has expired.
		g.expect([]payment{held}, "pending", reply.isPending, signer)
	}
	g.approveInTurn(held, carol, alice)
	g.awaitSigned(held, everyone...)
	g.expectLeft(g.limit-len(signed)-held.size, everyone...)

	g.stop(everyone...)
	for _, name := range signerNames {
		g.Run(name, "audit", "verify", "--config", g.config(name), "--head", old.AuditHeads[name])
	}
}

// thaw unpacks the homes and state folders.
func (g *group) thaw() (old released) {
	archive, err := zip.OpenReader(filepath.Join("testdata", "format-1.zip"))
	g.Check(err)
	g.Check(os.CopyFS(g.Dir, archive))
	g.Check(archive.Close())
	text, err := os.ReadFile(filepath.Join("testdata", "format-1.json"))
	g.Check(err)
	g.Check(json.Unmarshal(text, &old))
	g.publicKeys[hotKey] = old.PublicKey
	return old
}
