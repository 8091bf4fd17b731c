package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"

	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
)

// group NAME... gives each a home of that name with the key "treasury", over
// ./mailbox, and sets $TUTTI_PASSPHRASE and $PUBLIC.
func scriptGroup(ts *testscript.TestScript, _ bool, names []string) {
	ts.Setenv(local.PassphraseVariable, "correct horse")
	open := func(name string) *member.Member {
		m, err := member.OpenOrCreate(ts.MkAbs(name), []byte("correct horse"))
		ts.Check(err)
		return m
	}
	joiners, ctx := errgroup.WithContext(context.Background())
	options := member.Options{Via: ts.MkAbs("mailbox"), Yes: true}
	creator := options
	creator.Trace.Invite = func(invite string) {
		for _, name := range names[1:] {
			m := open(name)
			joiners.Go(func() error {
				_, err := m.Join(ctx, member.JoinSpec{Invite: invite, As: name}, options)
				return err
			})
		}
	}
	key, err := open(names[0]).Create(ctx, member.KeySpec{Name: "treasury", Members: len(names), As: names[0]}, creator)
	ts.Check(joiners.Wait())
	ts.Check(err)
	ts.Setenv("PUBLIC", hex.EncodeToString(key.PublicKey))
}

// stock-primes HOME FIRST COUNT gives a home some of the publicly known primes.
func scriptStockPrimes(ts *testscript.TestScript, _ bool, args []string) {
	m, err := member.OpenOrCreate(ts.MkAbs(args[0]), []byte(ts.Getenv(local.PassphraseVariable)))
	ts.Check(err)
	var first, count int
	_, err = fmt.Sscan(args[1]+" "+args[2], &first, &count)
	ts.Check(err)
	ts.Check(clitest.StockPrimes(m, first, count))
}

// await-request HOME waits until a request is open for that home.
func scriptAwaitRequest(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		ts.Check(ts.Exec("tutti", "status", "--json", "--home", args[0]))
		if strings.Contains(ts.ReadFile("stdout"), `"event":"request"`) {
			return
		}
	}
	ts.Fatalf("no request came")
}

// tree DIR prints every file below DIR with its hash, and sets $FILE to its first key record.
func scriptTree(ts *testscript.TestScript, _ bool, args []string) {
	dir := os.DirFS(ts.MkAbs(args[0]))
	ts.Check(fs.WalkDir(dir, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(dir, path)
		fmt.Fprintf(ts.Stdout(), "%x %s\n", sha256.Sum256(content), path)
		return err
	}))
	if records, _ := fs.Glob(dir, "keys/*"); len(records) > 0 {
		ts.Setenv("FILE", args[0]+"/"+records[0])
	}
}

// messageLines leaves out the line with the size.
func messageLines(message string) []string {
	return show.SummaryLines(payload.Summary{Content: []byte(message)})[1:]
}

func TestMessagesAreShownUnambiguously(t *testing.T) {
	for message, want := range map[string][]string{
		"":                 {`  text     ""`},
		"pay José 10":      {`  text     "pay José 10"`},
		"a\nSign this? y":  {`  text     "a\n"`, `           "Sign this? y"`},
		"\x1b[2J\u202e01":  {`  text     "\x1b[2J\u202e01"`},
		`\x1b[2J`:          {`  text     "\\x1b[2J"`},
		"\x00\xff":         {"  hex      00ff"},
		"trailing space  ": {`  text     "trailing space  "`},
	} {
		if got := messageLines(message); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", message, got)
		}
	}
	for message, hidden := range map[string]int{
		strings.Repeat("a", 5000): 904, strings.Repeat("\n", 50) + "pay": 13, strings.Repeat("\x00", 2000): 720,
	} {
		if lines := messageLines(message); !strings.Contains(lines[len(lines)-1], fmt.Sprintf(" %d more bytes are NOT shown", hidden)) {
			t.Errorf("ends with %q", lines[len(lines)-1])
		}
	}
}

func TestHintsAreSafeToPaste(t *testing.T) {
	h := &local.Home{Flag: "it's $(mine)"}
	if got := h.Command("approve", "petty cash"); got != `tutti approve 'petty cash' --home 'it'\''s $(mine)'` {
		t.Fatal(got)
	}
}

// runtime-on-disk points XDG_RUNTIME_DIR at a disk, even where the temporary folder is in memory.
func scriptRuntimeOnDisk(ts *testscript.TestScript, _ bool, _ []string) {
	cache, err := os.UserCacheDir()
	ts.Check(errors.Join(err, os.MkdirAll(cache, 0o700)))
	dir, err := os.MkdirTemp(cache, "tutti")
	ts.Check(err)
	ts.Defer(func() { _ = os.RemoveAll(dir) }) // which also ends its holder
	ts.Setenv("XDG_RUNTIME_DIR", dir)
}
