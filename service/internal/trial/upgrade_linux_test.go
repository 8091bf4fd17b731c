package trial

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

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

var writeFixture = flag.String("write-fixture", "", "the archive to make of the signers of format 1, once this build has converted them")

func TestUpgradeWithLedgersThatDiffer(t *testing.T) { checkFrozenSigners(t, "format-1.zip") }

func TestLedgersOfFormat2(t *testing.T) { checkFrozenSigners(t, "format-2.zip") }

func checkFrozenSigners(t *testing.T, archive string) {
	sweep.Slow(t)
	t.Parallel()
	g, everyone := newGroup(t), []int{alice, bob, carol}
	g.window, g.retention = ages, ages
	old := g.thaw(archive)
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
	if *writeFixture != "" {
		g.stop(everyone...)
		g.archive(*writeFixture)
		return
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
func (g *group) thaw(name string) (old released) {
	archive, err := zip.OpenReader(filepath.Join("testdata", name))
	g.Check(err)
	g.Check(os.CopyFS(g.Dir, archive))
	g.Check(archive.Close())
	text, err := os.ReadFile(filepath.Join("testdata", "format-1.json"))
	g.Check(err)
	g.Check(json.Unmarshal(text, &old))
	g.publicKeys[hotKey] = old.PublicKey
	return old
}

// archive leaves out the files that name this machine's folders.
func (g *group) archive(path string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	g.Check(err)
	kept, all := fstest.MapFS{}, os.DirFS(g.Dir)
	for _, name := range signerNames {
		for _, folder := range []string{name, name + "-state"} {
			g.Check(fs.WalkDir(all, folder, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				data, err := fs.ReadFile(all, path)
				if !bytes.Contains(data, []byte(g.Dir)) {
					kept[path] = &fstest.MapFile{Data: data, Mode: 0o600}
				}
				return err
			}))
		}
	}
	writer := zip.NewWriter(file)
	g.Check(errors.Join(writer.AddFS(kept), writer.Close(), file.Close()))
}
