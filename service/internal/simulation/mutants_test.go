package simulation

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
)

// Each mutant is the production code with one rule taken out.
func TestTheSimulationFailsWithoutARule(t *testing.T) {
	if !sweep.Exhaustive() {
		t.Skip("it compiles the signer again for each rule; set TUTTI_LONG=1")
	}
	for name, m := range map[string]struct{ file, rule, instead string }{
		"a new ledger is a learner until it has the books": {
			"../clerk/copies.go", "for i := range page.Records {", "for i := range page.Records[:0] {",
		},
		"a new ledger is a new voter": {
			"../charter/charter.go", "v.Signer == signer && v.Ledger == ledger", "v.Signer == signer",
		},
		"a release takes every signer who was chosen": {
			"../books/record.go", "!slices.ContainsFunc(s.Chosen, mayHaveSigned)", "(len(s.Waivers) > 0 || !slices.ContainsFunc(s.Chosen, mayHaveSigned))",
		},
		"one who has contributed waives nothing": {
			"../clerk/turn.go", "!o.HasContributed && !record.IsSigned()", "o.Err != nil && !record.IsSigned()",
		},
	} {
		t.Run(name, func(t *testing.T) {
			source, dir := string(sure(os.ReadFile(m.file))), t.TempDir()
			if strings.Count(source, m.rule) != 1 {
				t.Fatalf("%s no longer has %q", m.file, m.rule)
			}
			mutant, overlay := filepath.Join(dir, "mutant.go"), filepath.Join(dir, "overlay.json")
			sure(0, os.WriteFile(mutant, []byte(strings.Replace(source, m.rule, m.instead, 1)), 0o600))
			sure(0, os.WriteFile(overlay, sure(json.Marshal(map[string]any{"Replace": map[string]string{sure(filepath.Abs(m.file)): mutant}})), 0o600))
			output, _ := exec.Command("go", "test", "-overlay", overlay, ".", "-run=TestFaults", "-seeds=2000", "-failures=1").CombinedOutput()
			if !strings.Contains(string(output), ": seed ") {
				t.Errorf("no seed fails:\n%s", output)
			}
			t.Logf("%.300s", output)
		})
	}
}
