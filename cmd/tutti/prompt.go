package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

const maxAnswerLength = 256

// terminal returns the keyboard: standard input, or the terminal behind it when
// a pipe has brought data for a flag.
func (a *app) terminal() (file *os.File, release func(), ok bool) {
	if isTerminal(a.stdin) {
		return a.stdin.(*os.File), func() {}, true
	}
	if !a.stdinTaken || !isTerminal(a.out.stderr) {
		return nil, nil, false
	}
	device := "/dev/tty"
	if runtime.GOOS == "windows" {
		device = "CONIN$"
	}
	file, err := os.OpenFile(device, os.O_RDWR, 0)
	return file, func() { _ = file.Close() }, err == nil
}

func (a *app) canAsk() bool {
	_, release, ok := a.terminal()
	if ok {
		release()
	}
	return ok
}

// mustConfirm fails at once where a later question could not be answered.
func (a *app) mustConfirm(what string) error {
	if a.yes || a.canAsk() {
		return nil
	}
	return cannotConfirm(what)
}

func cannotConfirm(what string) *failure {
	return fail(classUsage, "%s must be confirmed, and there is no terminal to ask on", what).withHint("run this in a terminal, or pass --yes")
}

func (a *app) prompt(ctx context.Context, question string, read func(*os.File) ([]byte, error)) ([]byte, error) {
	keyboard, release, ok := a.terminal()
	if !ok {
		return nil, cannotConfirm("this step")
	}
	defer release()
	// A hidden read that is abandoned would leave the terminal without echo.
	if state, err := term.GetState(int(keyboard.Fd())); err == nil {
		defer func() { _ = term.Restore(int(keyboard.Fd()), state) }()
	}
	if a.waited.Swap(false) {
		discardTyped(keyboard) // it cannot be an answer to what is only now shown
	}
	fmt.Fprint(a.out.stderr, text.Escape(question))
	answer, err := await(ctx, func() ([]byte, error) { return read(keyboard) })
	if err != nil {
		fmt.Fprintln(a.out.stderr)
	}
	if errors.Is(err, io.EOF) {
		err = fail(classUsage, "the question was not answered")
	}
	return answer, err
}

func (a *app) askSecret(ctx context.Context, question string) ([]byte, error) {
	secret, err := a.prompt(ctx, question, func(keyboard *os.File) ([]byte, error) { return term.ReadPassword(int(keyboard.Fd())) })
	if err == nil {
		fmt.Fprintln(a.out.stderr)
	}
	return secret, err
}

// askYesNo has no default, so that a stray Enter neither signs nor ends the group's work.
func (a *app) askYesNo(ctx context.Context, question string) (bool, error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	for {
		answer, err := a.prompt(ctx, question+" [y/n] ", readLine)
		if err != nil {
			return false, err
		}
		switch strings.ToLower(text.Trim(string(answer))) {
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
	}
}

// readLine reads byte by byte, to leave the next answer unread.
func readLine(keyboard *os.File) ([]byte, error) {
	var line []byte
	for next := make([]byte, 1); ; {
		if _, err := keyboard.Read(next); err != nil || next[0] == '\n' {
			return line, err
		}
		if len(line) < maxAnswerLength {
			line = append(line, next[0])
		}
	}
}
