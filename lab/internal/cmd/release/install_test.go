package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/clone"
)

var install = flag.Bool("install", false, "install the committed tree from its git URL, which compiles all of it anew")

const outsideProgram = `package main

import (
	"crypto/rand"
	"fmt"

	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/bip340"
)

func main() {
	secret, _ := musig2.GenerateKey(rand.Reader)
	key, _ := musig2.AggregateKeys([]musig2.PublicKey{secret.PublicKey()})
	kept, sent, _ := musig2.GenerateNonce(rand.Reader, secret.PublicKey(), musig2.NonceInputs{})
	session, _ := musig2.NewSession(key, []musig2.PublicNonce{sent}, []byte("hello"))
	partial, _ := session.Sign(kept, secret)
	signature, _ := session.Aggregate([]musig2.Partial{partial})
	public := key.XOnly()
	fmt.Print("valid: ", bip340.Verify(public[:], []byte("hello"), signature[:]) == nil)
}
`

func TestAStrangerInstallsAndImportsFromGit(t *testing.T) {
	if !*install {
		t.Skip("pass -install")
	}
	root, dir := must(clone.Working()), t.TempDir()
	run := func(program string, args ...string) []byte {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stderr = dir, t.Output()
		cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOBIN="+dir, "GOPRIVATE="+clone.Module, "GOFLAGS=-mod=mod",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+root+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+clone.Module,
			"GIT_ALLOW_PROTOCOL=file")
		return must(cmd.Output())
	}
	version := "@" + strings.TrimSpace(string(run("git", "-C", root, "rev-parse", "HEAD")))

	run("go", "install", clone.Module+"/cmd/tutti"+version)
	if output := run(filepath.Join(dir, "tutti"), "demo", "--json"); !bytes.Contains(output, []byte(`"event":"signature"`)) {
		t.Errorf("the demo printed %s", output)
	}
	run(filepath.Join(dir, "tutti"), "lab", "--export", "site")
	if modules := must(filepath.Glob(filepath.Join(dir, "site", "lesson*.wasm"))); len(modules) != 2 {
		t.Errorf("the lab has %q", modules)
	}

	check(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(outsideProgram), 0o600))
	run("go", "mod", "init", "example.com/outside")
	run("go", "get", clone.Module+version)
	if output := run("go", "run", "."); string(output) != "valid: true" {
		t.Errorf("the program printed %q", output)
	}
}
