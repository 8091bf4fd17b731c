// Package guidetest runs the operations guide with real processes.
package guidetest

import (
	"bufio"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
	"github.com/tutti/tutti/internal/testkit/clitest"
)

const page = "docs/guides/operations.md"

type hosts struct {
	*clitest.Stage
	*clitest.Guide
	running map[string]*exec.Cmd
}

// launch starts the next block's commands, and returns the addresses that they print.
func (h *hosts) launch() string {
	var urls []string
	block := h.Take()
	for _, person := range slices.Sorted(maps.Keys(block)) {
		cmd := h.Command(h.Context(), person, "sh", "-c", "exec "+block[person][0])
		cmd.Stderr = h.Output()
		stdout, err := cmd.StdoutPipe()
		h.Check(err)
		h.Check(cmd.Start())
		h.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
		line, err := bufio.NewReader(stdout).ReadString('\n')
		h.Check(err)
		h.running[person], urls = cmd, append(urls, regexp.MustCompile(`\w+://\S+`).FindString(line))
	}
	return strings.Join(urls, ",")
}

func (h *hosts) stop(person string, signal syscall.Signal) {
	h.Check(h.running[person].Process.Signal(signal))
	if err := h.running[person].Wait(); signal == syscall.SIGTERM {
		h.Check(err)
	}
}

func (h *hosts) withdraw() {
	h.Helper()
	if signed := h.Next()["backend"]; !strings.HasPrefix(signed, "0x02f8") {
		h.Fatalf("no signed transaction: %s", signed)
	}
}

// save writes the page's first block in a language.
func (h *hosts) save(language, name string) {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", page))
	h.Check(err)
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(text)[1]
	filled := strings.NewReplacer("RELAY", h.Words["RELAY"], "CALLER_KEY", h.Words["CALLER_KEY"]).Replace(string(block))
	h.Check(os.WriteFile(filepath.Join(h.Dir, name), []byte(filled), 0o600))
}

func TestOperationsGuide(t *testing.T) {
	sweep.Slow(t)
	stage := clitest.New(t)
	h := &hosts{stage, stage.Guide(page), map[string]*exec.Cmd{}}
	h.Words["RELAY"] = h.launch()
	h.Words["CALLER_KEY"] = h.Next()["backend"]
	h.save("json", "tx.json")
	h.save("toml", "tutti.toml")
	h.Next()
	h.Words["SIGNERS"] = h.launch()
	h.withdraw()

	h.stop("alice", syscall.SIGKILL)
	h.Check(os.RemoveAll(filepath.Join(h.Dir, "alice")))
	h.Words["SIGNERS"] = strings.SplitN(h.Words["SIGNERS"], ",", 2)[1]
	h.withdraw()
	h.Next()
	h.launch()
	h.Next()

	h.stop("carol", syscall.SIGTERM)
	h.Next()
	h.Words["SIGNERS"] = h.launch() // Dave alone, so that he must lead
	h.withdraw()
	h.Next()
	h.Next()

	h.Next()
	h.Words["SECOND_GROUP"] = h.launch()
	h.withdraw()

	dir, _ := vectors.Locate()
	files, _ := filepath.Glob(filepath.Join(dir, "tss-lib", "*ecdsa*", "*.json"))
	if len(files) < 3 {
		t.Fatal("needs tss-lib's ECDSA fixtures under tss-lib/ in $TUTTI_VECTORS")
	}
	for i, name := range []string{"alice", "bob", "dave"} {
		share, err := os.ReadFile(files[i])
		h.Check(err)
		h.Check(os.WriteFile(filepath.Join(h.Dir, name+".json"), share, 0o600))
	}
	h.Next()
	h.withdraw()
}
