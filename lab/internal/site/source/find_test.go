package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const goMod = "module " + Module + "\n\ngo 1.26.0\n"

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
	clone, second, empty := newClone(t.TempDir()), newClone(t.TempDir()), t.TempDir()
	namesake := write(t, t.TempDir(), map[string]string{"go.mod": goMod, thisFile: "package source"})
	other := write(t, t.TempDir(), map[string]string{"go.mod": "module example.com/other\n", thisFile: string(thisText)})
	moduleCache := t.TempDir()
	t.Setenv("GOMODCACHE", moduleCache)
	cached := newClone(filepath.Join(moduleCache, Module+"@v1.0.0-!r!c1"))

	for name, c := range map[string]struct{ recorded, workingDir, lastSeen, want string }{
		"recorded":                      {clone, second, "", clone},
		"recorded, and gone":            {filepath.Join(empty, "gone"), second, "", ""},
		"recorded, now another project": {other, empty, "", ""},
		"module cache":                  {Module + "@v1.0.0-RC1", clone, "", cached},
		"module cache, another version": {Module + "@v1.0.1", clone, "", ""},
		"trimmed, inside a clone":       {Module, filepath.Join(clone, "lab"), second, clone},
		"trimmed, seen before":          {Module, other, clone, clone},
		"trimmed, in another project":   {Module, other, "", ""},
		"trimmed, in a namesake":        {Module, namesake, "", ""},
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
