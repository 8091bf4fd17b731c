package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/clone"
)

const goMod = "module " + clone.Module + "\n\ngo 1.26.0\n"

func write(t *testing.T, root string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestFindTakesOnlyItsOwnSource(t *testing.T) {
	newClone := func(dir string) string {
		return write(t, dir, map[string]string{"go.mod": goMod, thisFile: string(thisText)})
	}
	first, second, empty := newClone(t.TempDir()), newClone(t.TempDir()), t.TempDir()
	namesake := write(t, t.TempDir(), map[string]string{"go.mod": goMod, thisFile: "package source"})
	other := write(t, t.TempDir(), map[string]string{"go.mod": "module example.com/other\n", thisFile: string(thisText)})
	moduleCache := t.TempDir()
	t.Setenv("GOMODCACHE", moduleCache)
	cached := newClone(filepath.Join(moduleCache, clone.Module+"@v1.0.0-!r!c1"))

	for name, c := range map[string]struct{ recorded, workingDir, lastSeen, want string }{
		"recorded":                      {first, second, "", first},
		"recorded, and gone":            {filepath.Join(empty, "gone"), second, "", ""},
		"recorded, now another project": {other, empty, "", ""},
		"module cache":                  {clone.Module + "@v1.0.0-RC1", first, "", cached},
		"module cache, another version": {clone.Module + "@v1.0.1", first, "", ""},
		"trimmed, inside a clone":       {clone.Module, filepath.Join(first, "lab"), second, first},
		"trimmed, seen before":          {clone.Module, other, first, first},
		"trimmed, in another project":   {clone.Module, other, "", ""},
		"trimmed, in a namesake":        {clone.Module, namesake, "", ""},
	} {
		t.Chdir(c.workingDir)
		if got, err := find(t.Context(), c.recorded, c.lastSeen); got != c.want || errors.Is(err, ErrNotFound) != (c.want == "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestFindKnowsThisClone(t *testing.T) {
	t.Setenv("TUTTI_SOURCE", "")
	root, err := Find(t.Context(), "")
	if text, _ := os.ReadFile(filepath.Join(root, thisFile)); err != nil || !strings.Contains(string(text), "func Find(") {
		t.Errorf("got %q, %v", root, err)
	}
}
