package ui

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

// TakeStdin claims standard input for data, and reports whether it was still free.
func (u *UI) TakeStdin() (free bool) {
	free, u.stdinTaken = !u.stdinTaken, true
	return free
}

// Waiting says whom the command waits for. What is typed until the next question is no answer to it.
func (u *UI) Waiting(what string) {
	u.waited.Store(true)
	u.Progress("Waiting for %s...", what)
}

// terminal returns the keyboard: standard input, or the terminal behind it when
// a pipe has brought data for a flag.
func (u *UI) terminal() (file *os.File, release func(), ok bool) {
	if IsTerminal(u.Stdin) {
		return u.Stdin.(*os.File), func() {}, true
	}
	if !u.stdinTaken || !IsTerminal(u.Stderr) {
		return nil, nil, false
	}
	device := "/dev/tty"
	if runtime.GOOS == "windows" {
		device = "CONIN$"
	}
	file, err := os.OpenFile(device, os.O_RDWR, 0)
	return file, func() { _ = file.Close() }, err == nil
}

// CanAsk reports whether there is a keyboard.
func (u *UI) CanAsk() bool {
	_, release, ok := u.terminal()
	if ok {
		release()
	}
	return ok
}

// MustConfirm fails at once where a later question could not be answered.
func (u *UI) MustConfirm(what string) error {
	if u.Yes || u.CanAsk() {
		return nil
	}
	return cannotConfirm(what)
}

func cannotConfirm(what string) *Failure {
	return Fail(Usage, "%s must be confirmed, and there is no terminal to ask on", what).WithHint("run this in a terminal, or pass --yes")
}

func (u *UI) prompt(ctx context.Context, question string, read func(*os.File) ([]byte, error)) ([]byte, error) {
	keyboard, release, ok := u.terminal()
	if !ok {
		return nil, cannotConfirm("this step")
	}
	defer release()
	// A hidden read that is abandoned would leave the terminal without echo.
	if state, err := term.GetState(int(keyboard.Fd())); err == nil {
		defer func() { _ = term.Restore(int(keyboard.Fd()), state) }()
	}
	if u.waited.Swap(false) {
		discardTyped(keyboard) // it cannot be an answer to what is only now shown
	}
	fmt.Fprint(u.Stderr, text.Escape(question))
	answer, err := Await(ctx, func() ([]byte, error) { return read(keyboard) })
	if err != nil {
		fmt.Fprintln(u.Stderr)
	}
	if errors.Is(err, io.EOF) {
		err = Fail(Usage, "the question was not answered")
	}
	return answer, err
}

// AskSecret reads a line without showing it.
func (u *UI) AskSecret(ctx context.Context, question string) ([]byte, error) {
	secret, err := u.prompt(ctx, question, func(keyboard *os.File) ([]byte, error) { return term.ReadPassword(int(keyboard.Fd())) })
	if err == nil {
		fmt.Fprintln(u.Stderr)
	}
	return secret, err
}

// Ask returns one typed line, trimmed.
func (u *UI) Ask(ctx context.Context, question string) (string, error) {
	answer, err := u.prompt(ctx, question, readLine)
	return text.Trim(string(answer)), err
}

// AskYesNo has no default, so that a stray Enter neither signs nor ends the group's work.
func (u *UI) AskYesNo(ctx context.Context, question string) (bool, error) {
	u.asking.Lock()
	defer u.asking.Unlock()
	for {
		answer, err := u.Ask(ctx, question+" [y/n] ")
		if err != nil {
			return false, err
		}
		switch strings.ToLower(answer) {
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

// Await runs a call that cannot be cancelled, such as a read from a pipe, and
// abandons it if ctx ends first.
func Await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// UseControllingTerminal moves prompts and progress to the terminal, if there is
// one, because git shows standard error only after a failure.
func (u *UI) UseControllingTerminal() (restore func()) {
	keyboardName, screenName := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		keyboardName, screenName = "CONIN$", "CONOUT$"
	}
	keyboard, keyboardErr := os.OpenFile(keyboardName, os.O_RDWR, 0)
	screen, screenErr := os.OpenFile(screenName, os.O_RDWR, 0)
	stdin, stderr := u.Stdin, u.Stderr
	if keyboardErr == nil && screenErr == nil {
		u.Stdin, u.Stderr = keyboard, screen
	}
	return func() {
		u.Transient("")
		u.Stdin, u.Stderr = stdin, stderr
		_, _ = keyboard.Close(), screen.Close()
	}
}
