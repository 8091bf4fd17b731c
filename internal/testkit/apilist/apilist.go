// Package apilist compares what the module offers with the lists in api/, so that
// every change shows in a commit. It is for tests only.
package apilist

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "rewrite the lists in api/ to what is true now")

// Check fails unless the file lists exactly the offered lines.
func Check(t testing.TB, file string, offered []string) {
	t.Helper()
	if *record {
		sorted := slices.Sorted(slices.Values(offered))
		if err := os.WriteFile(file, []byte(strings.Join(sorted, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if changes := missing("- ", listed, offered) + missing("+ ", offered, listed); changes != "" {
		t.Errorf("the code differs from %s:\n%sIf that is meant, run this test with -record.", file, changes)
	}
}

func missing(mark string, lines, from []string) string {
	var text strings.Builder
	for _, line := range lines {
		if !slices.Contains(from, line) {
			text.WriteString(mark + line + "\n")
		}
	}
	return text.String()
}
