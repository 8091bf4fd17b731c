package trial

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/ledger"
)

// A history is all that a caller has asked and heard.
type history struct {
	mu    sync.Mutex
	asked map[payment]bool
	// finals has the first final answer to each id.
	finals map[string]final
	// givenUp is how much of the limit the operators have said to forget.
	givenUp int
}

type final struct {
	payment
	// signature is empty for a denial.
	signature string
}

func (g *group) covers(signature string, p payment) bool {
	raw, _ := hex.DecodeString(signature)
	return ed25519.Verify(g.publicKeys[p.key], g.message(p), raw)
}

// witness holds every reply against those before: an id has one final answer, for one content.
func (g *group) witness(p payment, r reply) reply {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.asked[p] = true
	if !r.Final && !r.isSigned() {
		return r
	}
	now := final{payment: p}
	if len(r.Signatures) > 0 {
		now.signature = r.Signatures[0].Signature
	}
	switch first, isKnown := g.finals[p.id]; {
	case isKnown && first == now:
	case isKnown:
		g.Errorf("%s had the final answer %+v, and now %+v has %v", p.id, first, p, r)
	case r.isSigned() && !g.covers(now.signature, p):
		g.Errorf("%+v has a false signature: %v", p, r)
	default:
		g.finals[p.id] = now
	}
	return r
}

// signedInLogs reads every audit log, also in the folders that were taken away.
func (g *group) signedInLogs() (entries []audit.Entry) {
	present, _ := filepath.Glob(filepath.Join(g.state("*"), ledger.AuditFile))
	gone, _ := filepath.Glob(filepath.Join(g.Dir, "gone*", "*", ledger.AuditFile))
	for _, path := range slices.Concat(present, gone) {
		log, err := os.ReadFile(path)
		g.Check(err)
		for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
			var entry audit.Entry
			if g.Check(json.Unmarshal(line, &entry)); entry.Event == "signed" {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// checkAuditLogs also sees signatures that reached no caller.
func (g *group) checkAuditLogs() {
	signed, used := map[string]payment{}, 0
	for _, entry := range g.signedInLogs() {
		if p, isKnown := signed[entry.ID]; isKnown {
			if !g.covers(entry.Detail, p) {
				g.Errorf("the audit logs show two contents signed as %s", entry.ID)
			}
			continue
		}
		for p := range g.asked {
			if p.id == entry.ID && g.covers(entry.Detail, p) {
				signed[p.id], used = p, used+p.size
			}
		}
		if signed[entry.ID].id == "" {
			g.Errorf("nobody asked for what is signed as %s", entry.ID)
		}
	}
	for id, first := range g.finals {
		if p, isSigned := signed[id]; isSigned != (first.signature != "") || isSigned && p != first.payment {
			g.Errorf("the caller has %+v, and the audit logs have %+v as signed", first, p)
		}
	}
	if used > g.limit+g.givenUp {
		g.Errorf("the audit logs show %d signed under a limit of %d", used-g.givenUp, g.limit)
	}
}
