package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The lab's scripts run apart from the others because they need Go's build cache.
func TestLabScripts(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	tutti, err := exec.LookPath("tutti")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/lab",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("WITHOUT_GO", filepath.Dir(tutti))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("LocalAppData", filepath.Join(env.WorkDir, "home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":        scriptExits,
			"damage-cache": scriptDamageCache,
			"serve-lab":    scriptServeLab,
		},
	})
}

// damage-cache flips a bit in the first file of every cached lab.
func scriptDamageCache(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(filepath.WalkDir(ts.Getenv("HOME"), func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".zip" {
			return err
		}
		content := []byte(ts.ReadFile(name))
		content[60] ^= 1
		return os.WriteFile(name, content, 0o600)
	}))
}

// serve-lab ARG... runs tutti, saves its page as page.html and interrupts it.
// The exit code must be 0.
func scriptServeLab(ts *testscript.TestScript, _ bool, args []string) {
	server := exec.Command("tutti", append(args, "--timeout", "5m")...)
	server.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "TUTTI_SOURCE"} {
		server.Env = append(server.Env, name+"="+ts.Getenv(name))
	}
	stdout, err := server.StdoutPipe()
	ts.Check(err)
	stderr, err := server.StderrPipe()
	ts.Check(err)
	ts.Check(server.Start())
	defer func() { _ = server.Process.Kill() }()

	line, _ := bufio.NewReader(stdout).ReadString('\n')
	fmt.Fprint(ts.Stdout(), line)
	var listening struct{ URL string }
	ts.Check(json.Unmarshal([]byte(line), &listening))
	progress := bufio.NewScanner(stderr)
	for waiting := !slices.Contains(args, "--no-open"); waiting && progress.Scan(); {
		fmt.Fprintln(ts.Stderr(), progress.Text())
		waiting = !strings.Contains(progress.Text(), "browser")
	}
	response, err := http.Get(listening.URL)
	ts.Check(err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("page.html"), page, 0o600))

	ts.Check(server.Process.Signal(os.Interrupt))
	for progress.Scan() {
		fmt.Fprintln(ts.Stderr(), progress.Text())
	}
	ts.Check(server.Wait())
}
