package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

// An input is a file, or standard input, that a flag named.
type input struct {
	io.ReadCloser
	size int64 // -1 when unknown
}

// open opens the path that flag named; "-" is standard input, which only one
// flag can have.
func (a *app) open(ctx context.Context, flag, path string) (input, error) {
	if path == "-" {
		if a.stdinTaken {
			return input{}, fail(classUsage, "%s: another flag already reads standard input", flag).withHint("give one of them a file")
		}
		a.stdinTaken = true
		if isTerminal(a.stdin) {
			a.out.progress("Reading %s from the terminal; end with Ctrl-D (Windows: Ctrl-Z, Enter).", flag)
		}
		return input{io.NopCloser(a.stdin), -1}, nil
	}
	file, err := await(ctx, func() (*os.File, error) { return os.Open(path) }) // a named pipe can block
	if err != nil {
		return input{}, fileFailure(flag, err)
	}
	info, err := file.Stat()
	switch {
	case err == nil && info.IsDir():
		_ = file.Close()
		return input{}, fail(classUsage, "%s: %s is a folder", flag, path).withHint("name a file")
	case err == nil && info.Mode().IsRegular():
		return input{file, info.Size()}, nil
	}
	return input{file, -1}, nil
}

// readBytes reads a file, or standard input for "-", byte for byte.
func (a *app) readBytes(ctx context.Context, flag, path string, limit int) ([]byte, error) {
	in, err := a.open(ctx, flag, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	data, err := await(ctx, func() ([]byte, error) { return text.ReadBytes(in, limit) })
	if errors.Is(err, text.ErrTooLarge) {
		return nil, fail(classUsage, "%s: the input is %w", flag, err).withHint("check that it is the right file")
	}
	return data, fileFailure(flag, err)
}

// readText reads a small file, or standard input for "-", however an editor
// saved it. The result has no byte-order mark, and its lines end in "\n".
func (a *app) readText(ctx context.Context, flag, path string, limit int) (string, error) {
	saved, err := a.readBytes(ctx, flag, path, limit)
	if err != nil {
		return "", err
	}
	return text.Decode(saved)
}

// fileFailure tells a mistyped path from a fault of the machine.
func fileFailure(flag string, err error) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	path := hideLongHex(pathErr.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return fail(classUsage, "%s: %s: %w", flag, path, fs.ErrNotExist).withHint("check the path")
	}
	return fail(classLocal, "%s: cannot %s %s: %w", flag, pathErr.Op, path, pathErr.Err)
}

// await runs a call that cannot be cancelled, such as a read from a pipe, and
// abandons it if ctx ends first.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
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

// parseHex decodes a public value from the command line; what names it.
func parseHex(what, value string) ([]byte, error) {
	decoded, err := text.ParseHex(value)
	if errors.Is(err, text.ErrOddHex) {
		return nil, fail(classUsage, "%s has %w", what, err).withHint("copy the whole value again")
	}
	if err != nil {
		return nil, fail(classUsage, "%s is not hex: %w", what, err).withHint("hex has only the digits 0-9 and a-f")
	}
	return decoded, nil
}
