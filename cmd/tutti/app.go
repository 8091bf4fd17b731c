package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// app is everything that one run of the program can reach.
type app struct {
	stdin io.Reader
	out   *printer

	// The flags that every command takes; --json is the printer's.
	yes            bool
	timeout        time.Duration // 0 when not given
	home           string
	passphraseFile string

	started        bool // the command line was accepted
	stdinTaken     bool
	homePassphrase []byte      // once it has been read
	asking         sync.Mutex  // one question at a time
	waited         atomic.Bool // for other members, during which anything may have been typed
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, out: &printer{stdout: stdout, stderr: stderr}}
}

// run executes one command line and returns its exit code.
func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		a.out.json = a.out.json || asksForJSON(args)
		err = commandLineFailure(cmd, err)
	}
	if lost := a.out.lostOutput(); lost != nil && (err == nil || errors.Is(err, errAnsweredNo)) {
		err = fail(classLocal, "cannot write the result: %w", lost)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errAnsweredNo):
		return classRefused.exitCode()
	}
	f := asFailure(err)
	a.out.failure(f)
	return f.class.exitCode()
}

// action makes a command's RunE. The context that do receives ends at --timeout
// or on an interrupt, and an error that is no failure counts as a local fault.
func (a *app) action(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if a.timeout < 0 {
			return errors.New("--timeout cannot be negative")
		}
		a.started = true
		ctx := cmd.Context()
		if a.timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, a.timeout)
			defer cancel()
		}
		return do(ctx, args)
	}
}

// asksForJSON finds a --json that flag parsing stopped short of.
func asksForJSON(args []string) (asked bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			asked, _ = strconv.ParseBool(value)
		}
		asked = asked || arg == "--json"
	}
	return asked
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
