package vectors

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/internal/base/clone"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestLocatePrefersEnvironmentThenProjectThenCache(t *testing.T) {
	top := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, filepath.Join(top, "home"))
	}
	t.Setenv("TUTTI_VECTORS", "")
	writeFile(t, filepath.Join(top, "project", "bench", "go.mod"), "module "+clone.Module+"/bench\n")
	t.Chdir(filepath.Join(top, "project", "bench"))
	fill := func(dir string) string {
		writeFile(t, Manifest()[0].pathIn(dir), "")
		return dir
	}
	wantDir := func(want string) {
		t.Helper()
		if got, err := Locate(); got != want || err != nil {
			t.Fatalf("Locate = %q, %v; want %q", got, err, want)
		}
	}

	shared := fill(filepath.Join(top, "shared", "vectors"))
	writeFile(t, filepath.Join(top, "project", "go.mod"), "module example.com/other\n")
	if _, err := Locate(); !errors.Is(err, ErrNotFound) {
		t.Fatalf("in another project, with an empty cache: %v", err)
	}
	cache, err := CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	wantDir(fill(cache))
	writeFile(t, filepath.Join(top, "project", "go.mod"), "// Tutti\r\nmodule "+clone.Module+"\r\n")
	wantDir(shared)

	chosen := filepath.Join(top, "chosen")
	t.Setenv("TUTTI_VECTORS", chosen)
	if dir, err := Locate(); err == nil || errors.Is(err, ErrNotFound) {
		t.Fatalf("with a wrong TUTTI_VECTORS: %q, %v", dir, err)
	}
	wantDir(fill(chosen))
}
