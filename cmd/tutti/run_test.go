package main

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/commands"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/messageflag"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
)

func runInProcess(ctx context.Context, stdin io.Reader, args ...string) (code int, stdout, stderr string) {
	var out, errOut strings.Builder
	code = commands.Run(ctx, &ui.UI{Stdin: stdin, Stdout: &out, Stderr: &errOut}, args)
	return code, out.String(), errOut.String()
}

func quiet() *ui.UI { return &ui.UI{Stdout: io.Discard, Stderr: io.Discard} }

func rootCommand() *cobra.Command {
	u := quiet()
	return commands.Root(u, local.NewHome(u))
}

// manyRows is a batch of well-formed rows, long enough to get past the header search.
func manyRows(count int) string {
	return "public_key,message,signature\n" + strings.Repeat(strings.Repeat("ff", 32)+",,"+strings.Repeat("ff", 64)+"\n", count)
}

// stalled yields content, then waits without ever ending.
func stalled(t *testing.T, content string) io.Reader {
	r, w := io.Pipe()
	t.Cleanup(func() { _ = w.Close() })
	return io.MultiReader(strings.NewReader(content), r)
}

func TestNothingWaitsForeverOnStandardInput(t *testing.T) {
	batch := []string{"verify", "--scheme", "bip340", "--batch", "-", "--json"}
	for name, c := range map[string]struct {
		content string
		args    []string
	}{
		"before the header": {"", batch},
		"amid the rows":     {manyRows(3000), batch},
		"a key":             {"", []string{"schnorr", "sign", "--key-file", "-", "--message", "hello", "--json"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			code, stdout, _ := runInProcess(t.Context(), stalled(t, c.content), append(c.args, "--timeout", "1h")...)
			if code != 4 || !strings.HasPrefix(stdout, `{"event":"error","class":"timeout"`) {
				t.Errorf("%s, timeout: exit %d, %s", name, code, stdout)
			}
			ctx, interrupt := context.WithCancel(t.Context())
			time.AfterFunc(time.Hour, interrupt)
			code, stdout, _ = runInProcess(ctx, stalled(t, c.content), c.args...)
			if code != 5 || !strings.HasPrefix(stdout, `{"event":"error","class":"local","message":"interrupted`) {
				t.Errorf("%s, interrupt: exit %d, %s", name, code, stdout)
			}
		})
	}
}

func TestASlowBatchReportsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		time.AfterFunc(time.Minute, func() { _ = w.Close() })
		code, stdout, stderr := runInProcess(t.Context(), io.MultiReader(strings.NewReader(manyRows(3000)), r), "verify", "--scheme", "bip340", "--batch", "-")
		if code != 1 || stderr != "3000 rows checked, 3000 invalid\n" || !strings.HasSuffix(stdout, "and 2980 more, which --json lists\n") {
			t.Errorf("exit %d, stdout %q, stderr %q", code, stdout, stderr)
		}
	})
}

func TestEveryClassHasItsCodeAndEvent(t *testing.T) {
	codes := map[ui.Class]int{"refused": 1, "usage": 2, "misbehaved": 3, "timeout": 4, "detached": 4, "local": 5}
	for c, code := range codes {
		inner := ui.Fail(c, "bad \x1b[0m\u202e")
		inner.Culprits = []string{"bob"}
		var stdout, stderr strings.Builder
		exit := (&ui.UI{JSON: true, Stdout: &stdout, Stderr: &stderr}).Exit(fmt.Errorf("signing: %w", inner))
		want := `{"event":"error","class":"` + string(c) + `","message":"signing: bad \\x1b[0m\\u202e","culprits":["bob"],"missing":[]}` + "\n"
		if exit != code || stdout.String() != want || strings.ContainsAny(stderr.String(), "\x1b\u202e") {
			t.Errorf("%s: exit %d, stdout %q, stderr %q", c, exit, &stdout, &stderr)
		}
	}
}

func TestConcurrentEventsStayWhole(t *testing.T) {
	var stream strings.Builder
	p := &ui.UI{JSON: true, Stdout: &stream}
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() { p.Result(ui.NewEvent("verdict", ui.Fields{"reason": "none"}, "")) })
	}
	wg.Wait()
	if stream.String() != strings.Repeat(`{"event":"verdict","reason":"none"}`+"\n", 100) {
		t.Errorf("got %s", &stream)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestALostResultIsALocalFault(t *testing.T) {
	var stderr strings.Builder
	if code := commands.Run(t.Context(), &ui.UI{Stdout: fullDisk{}, Stderr: &stderr}, []string{"--version"}); code != 5 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("exit %d, %s", code, &stderr)
	}
}

func TestMessagesKeepTheCallersLimit(t *testing.T) {
	for message, fits := range map[string]bool{"abc": true, "abcd": false} {
		for _, args := range [][]string{{"--message", message}, {"--message-hex", hex.EncodeToString([]byte(message))}, {"--file", "-"}} {
			cmd := &cobra.Command{}
			flags := messageflag.Add(cmd, 3)
			if err := cmd.ParseFlags(args); err != nil {
				t.Fatal(err)
			}
			got, err := messageflag.Read(t.Context(), &ui.UI{Stdin: strings.NewReader(message)}, flags)
			if fits && string(got) != message || !fits && (err == nil || !strings.Contains(err.Error(), "3 bytes")) {
				t.Errorf("%q: got %q, %v", args, got, err)
			}
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			if cmd.Name() != "completion" {
				check(child)
			}
		}
	}
	check(rootCommand())
}

func TestOnlyAShellsQuestionRegistersCompletions(t *testing.T) {
	for args, registers := range map[string]bool{"--version": false, "__complete --timeout 3": true, "__completeNoDesc --timeout 3": true} {
		root := rootCommand()
		root.SetArgs(strings.Fields(args))
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		if _, registered := root.GetFlagCompletionFunc("timeout"); registered != registers {
			t.Errorf("%s: registered is %t", args, registered)
		}
	}
}

// Whatever is typed or piped in, the answer is one event and a matching exit code.
func FuzzInput(f *testing.F) {
	key := strings.Repeat("01", 32)
	f.Add(key, key+key, key)
	f.Add("02"+key, "03"+key, manyRows(1))
	f.Fuzz(func(t *testing.T, first, second, stdin string) {
		lines := [][]string{{"musig2", "aggregate", "--", first, second}}
		for _, scheme := range []string{"bip340", "schnorr2018"} {
			lines = append(lines, []string{"schnorr", "sign", "--scheme", scheme, "--key-file", "-", "--message-hex", first})
		}
		for _, scheme := range []string{"bip340", "schnorr2018", "ed25519"} {
			lines = append(lines,
				[]string{"verify", "--scheme", scheme, "--key", first, "--signature", second, "--file", "-"},
				[]string{"verify", "--scheme", scheme, "--batch", "-"})
		}
		for _, args := range lines {
			code, stdout, stderr := runInProcess(t.Context(), strings.NewReader(stdin), append([]string{"--json"}, args...)...)
			var got struct{ Event string }
			err := json.Unmarshal([]byte(stdout), &got)
			if err != nil || code > 2 || (code == 2) != (got.Event == "error") || strings.ContainsAny(stderr, "\x1b\r\u202e") {
				t.Fatalf("%q: exit %d, stdout %q, stderr %q", args, code, stdout, stderr)
			}
		}
	})
}
