package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/clone"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/lab/internal/site/archive"
	"github.com/tutti/tutti/lab/internal/site/build"
	"github.com/tutti/tutti/lab/internal/site/source"
)

// A binary is a release, or a plain build with or without -trimpath.
const waysToBuild = 3

var lesson1Name = regexp.MustCompile(`lesson1-[0-9a-f]+\.wasm`)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copyOfClone returns a tree that the test may edit and remove.
func copyOfClone(t *testing.T) source.Tree {
	sweep.Slow(t) // it builds the real lab
	from, to := os.DirFS(must(clone.Working())), source.Tree{Root: t.TempDir(), Log: t.Output()}
	check(t, fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(to.Path(name), 0o700)
		case entry.Type().IsRegular():
			return os.WriteFile(to.Path(name), must(fs.ReadFile(from, name)), 0o600)
		}
		return nil
	}))
	return to
}

// bare makes a command for a user with nothing but this home: no Go, no vectors.
func bare(t *testing.T, home, binary string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Stderr = home, t.Output()
	cmd.Env = []string{"PATH=" + home, "HOME=" + home, "LocalAppData=" + home}
	return cmd
}

func binaryName(t *testing.T) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(t.TempDir(), "tutti.exe")
	}
	return filepath.Join(t.TempDir(), "tutti")
}

func get(t *testing.T, url string) []byte {
	t.Helper()
	response, err := http.Get(url)
	check(t, err)
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", url, response.Status)
	}
	return must(io.ReadAll(response.Body))
}

// unpack checks this system's archive with the tools that users have, and returns its binary.
func unpack(t *testing.T, dist string) string {
	top, elsewhere := "tutti-linux-"+runtime.GOARCH, t.TempDir()
	for _, args := range [][]string{{"sha256sum", "--check", "SHA256SUMS"}, {"tar", "-xzf", top + ".tar.gz", "-C", elsewhere}} {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Stderr = dist, t.Output()
		check(t, cmd.Run())
	}
	if text := must(os.ReadFile(filepath.Join(elsewhere, top, "NOTICES.txt"))); !bytes.Contains(text, []byte("==== filippo.io/age v")) {
		t.Error("the notices lack age's licence")
	}
	return filepath.Join(elsewhere, top, "tutti")
}

func TestAReleaseSignsAndServesTheLabWithTheCloneGone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("unpacks the Linux archive")
	}
	sweep.Case(t, 0, waysToBuild)
	clone, dist, home := copyOfClone(t), t.TempDir(), t.TempDir()
	before := must(archive.Read(os.DirFS(clone.Root)))
	_, err := clone.Go(t.Context(), source.Host, "run", "-trimpath", "./lab/internal/cmd/release", "-dist", dist, "-os", "linux", "-arch", runtime.GOARCH)
	check(t, err)
	if !reflect.DeepEqual(before, must(archive.Read(os.DirFS(clone.Root)))) {
		t.Error("releasing changed the work tree")
	}
	check(t, os.RemoveAll(clone.Root))
	binary := unpack(t, dist)
	if output := must(bare(t, t.TempDir(), binary, "demo", "--json").Output()); !bytes.Contains(output, []byte(`"event":"signature"`)) {
		t.Errorf("the demo printed %s", output)
	}

	server := bare(t, home, binary, "lab", "--listen", "127.0.0.1:0", "--no-open", "--json")
	stdout := must(server.StdoutPipe())
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has ended it
	var listening struct{ Event, URL string }
	line, _ := bufio.NewReader(stdout).ReadBytes('\n')
	if err := json.Unmarshal(line, &listening); err != nil || listening.Event != "listening" {
		t.Fatalf("the first line is %q", line)
	}

	if !bytes.Equal(get(t, listening.URL), before["lab/web/index.html"]) {
		t.Error("the page is not lab/web/index.html")
	}
	var scripts []byte
	for _, name := range []string{"boot.js", "main.js", "worker.js", "main.css", "icon.svg"} {
		scripts = append(scripts, get(t, listening.URL+name)...)
	}
	if !bytes.Contains(get(t, listening.URL+"worker.js"), []byte("globalThis.Go = class")) {
		t.Error("the worker lacks wasm_exec.js")
	}
	if module := get(t, listening.URL+string(lesson1Name.Find(scripts))); !bytes.HasPrefix(module, []byte("\x00asm")) {
		t.Errorf("the scripts name no module of lesson 1: got %.20q", module)
	}
	if manifest := string(get(t, listening.URL+"vectors/manifest.json")); !strings.Contains(manifest, `"bundled": false`) || strings.Contains(manifest, `"bundled": true`) {
		t.Errorf("the manifest of a machine without vectors: %s", manifest)
	}
	if left := must(os.ReadDir(home)); len(left) > 0 {
		t.Errorf("the release wrote %v", left)
	}
}

func TestLessonOneIsASmallDownload(t *testing.T) {
	const limit = 1_600_000
	files, err := build.Site(t.Context(), copyOfClone(t))
	check(t, err)
	for name, content := range files {
		if lesson1Name.MatchString(name) {
			var compressed bytes.Buffer
			w := gzip.NewWriter(&compressed) // the level that the server uses
			must(w.Write(content))
			check(t, w.Close())
			t.Logf("%s: %d bytes, %d gzipped", name, len(content), compressed.Len())
			if compressed.Len() > limit {
				t.Errorf("the limit is %d bytes gzipped", limit)
			}
			return
		}
	}
	t.Error("the site has no module of lesson 1")
}

func TestAPlainBinaryBuildsItsLabAndKeepsIt(t *testing.T) {
	for i, trim := range []string{"-trimpath", "-trimpath=false"} {
		t.Run(trim, func(t *testing.T) {
			sweep.Case(t, 1+i, waysToBuild)
			clone, binary, home := copyOfClone(t), binaryName(t), t.TempDir()
			_, err := clone.Go(t.Context(), source.Host, "build", trim, "-o", binary, "./cmd/tutti")
			check(t, err)
			goSettings := must(clone.Go(t.Context(), source.Host, "env", "GOCACHE", "GOMODCACHE"))
			goCache, moduleCache, _ := strings.Cut(strings.TrimSpace(string(goSettings)), "\n")
			exportedIcon := func(workingDir string) string {
				dir := t.TempDir()
				cmd := bare(t, home, binary, "lab", "--export", dir)
				cmd.Dir = workingDir
				cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "GOCACHE="+goCache, "GOMODCACHE="+moduleCache, "TMP="+os.TempDir())
				check(t, cmd.Run())
				return string(must(os.ReadFile(filepath.Join(dir, "icon.svg"))))
			}
			first := home
			if trim == "-trimpath" {
				first = clone.Path("cmd") // such a binary has to meet its clone once
			}
			icon := clone.Path(source.WebDir, "icon.svg")
			if got := exportedIcon(first); got != string(must(os.ReadFile(icon))) {
				t.Errorf("at first: %q", got)
			}
			check(t, os.WriteFile(icon, []byte("edited"), 0o600))
			if got := exportedIcon(home); got != "edited" {
				t.Errorf("after an edit: %q", got)
			}
			check(t, os.RemoveAll(clone.Root))
			if got := exportedIcon(home); got != "edited" {
				t.Errorf("with the clone gone: %q", got)
			}
		})
	}
}
