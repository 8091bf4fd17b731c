// Package promise compares what the module offers with a committed list of what
// it has promised. It is for tests only.
package promise

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "add what is new to the lists of promises; it never changes or removes a line")

// Keep fails unless the file lists exactly the offered lines.
func Keep(t testing.TB, file string, offered []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil && (!*record || !errors.Is(err, fs.ErrNotExist)) {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if broken := without(promised, offered); len(broken) > 0 {
		t.Errorf("these promises of %s are gone or changed, which breaks those who rely on them:\n\t%s\n"+
			"Bring them back. To break them on purpose, delete their lines.", file, strings.Join(broken, "\n\t"))
	}
	added := without(offered, promised)
	switch {
	case len(added) == 0:
	case !*record:
		t.Errorf("these are missing from %s:\n\t%s\nIf they are to be promises, run this test with -record", file, strings.Join(added, "\n\t"))
	default:
		all := slices.Sorted(slices.Values(append(promised, added...)))
		if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
