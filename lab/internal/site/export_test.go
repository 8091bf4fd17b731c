package site

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/tutti/tutti/lab/internal/site/archive"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func holds(t *testing.T, dir string, want archive.Files) {
	t.Helper()
	got, err := archive.Read(os.DirFS(dir))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the folder holds %.40q (%v), want %.40q", got, err, want)
	}
}

func nextVersion() archive.Files {
	files := smallSite()
	delete(files, module)
	delete(files, "icon.svg")
	files["lesson1-fedcba9876543210.wasm"], files["main.js"] = []byte("new"), []byte("newer()")
	return files
}

func TestExportReplacesOnlyItsOwnFiles(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "new", "deep")} {
		check(t, Export(smallSite(), dir))
		holds(t, dir, smallSite())
		put(t, dir, "CNAME", "added")
		put(t, dir, "icon.svg", "edited")
		check(t, os.Remove(filepath.Join(dir, "main.css")))
		check(t, Export(nextVersion(), dir))
		want := nextVersion()
		want["CNAME"], want["icon.svg"] = []byte("added"), []byte("edited")
		holds(t, dir, want)
	}
}

func TestARefusedExportChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(dir string){
		"no receipt":        func(dir string) { check(t, os.Remove(filepath.Join(dir, receiptName))) },
		"a damaged receipt": func(dir string) { put(t, dir, receiptName, "null") },
		"an edited file":    func(dir string) { put(t, dir, "main.js", "mine") },
		"a file in the way": func(dir string) { put(t, dir, "lesson1-fedcba9876543210.wasm", "mine") },
		"a file for a folder": func(dir string) {
			check(t, os.RemoveAll(filepath.Join(dir, "vectors")))
			put(t, dir, "vectors", "mine")
		},
	} {
		dir := t.TempDir()
		check(t, Export(smallSite(), dir))
		spoil(dir)
		before, err := archive.Read(os.DirFS(dir))
		check(t, err)
		if err := Export(nextVersion(), dir); !errors.Is(err, ErrOccupied) {
			t.Errorf("%s: %v", name, err)
		}
		holds(t, dir, before)
	}
}

func TestExportStaysInItsFolder(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "site")
	check(t, os.Mkdir(dir, 0o700))
	put(t, outside, "precious", "mine")
	check(t, os.WriteFile(filepath.Join(dir, receiptName), []byte(`{"../precious":["`+digest([]byte("mine"))+`"]}`), 0o600))
	check(t, Export(smallSite(), dir))
	check(t, os.RemoveAll(filepath.Join(dir, "vectors")))
	if err := os.Symlink(outside, filepath.Join(dir, "vectors")); err == nil { // Windows may forbid links
		if err := Export(smallSite(), dir); !errors.Is(err, ErrOccupied) {
			t.Errorf("through a link: %v", err)
		}
	}
	check(t, os.RemoveAll(dir))
	holds(t, outside, archive.Files{"precious": []byte("mine")})
}
