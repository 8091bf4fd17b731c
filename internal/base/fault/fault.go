// Package fault is the failure that a home and its drivers share. Package member
// gives it to users as its own Error, and documents the classes and fields there.
package fault

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/base/prose"
)

// A Class says what to do next. Saved tasks store its number.
type Class int

// The classes.
const (
	Refused Class = iota + 1
	BadInput
	Misbehaved
	TimedOut
	Detached
	Local
)

// An Error is a failure with its class.
type Error struct {
	Class             Class
	Culprits, Missing []string
	Task              string
	MayBeSigned       bool
	Err               error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns a failure of this class.
func (c Class) Errorf(format string, args ...any) *Error {
	return &Error{Class: c, Err: fmt.Errorf(format, args...)}
}

// Wrap gives err this class, unless it is nil.
func (c Class) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &Error{Class: c, Err: err}
}

// Blame names members who have signed what no honest one would.
func Blame(culprits []string, cause error) *Error {
	e := Misbehaved.Errorf("%s misbehaved: %w", prose.List(culprits), cause)
	e.Culprits = culprits
	return e
}

// Of treats every error that names no class as a local fault.
func Of(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Class: Local, Err: err}
}

// InTime restates an error that came from the end of ctx as what was waited for, and from whom.
func InTime(ctx context.Context, err error, awaited string, missing ...string) error {
	if ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	e := TimedOut.Errorf("timed out waiting for %s", awaited)
	if errors.Is(ctx.Err(), context.Canceled) {
		e.Err = fmt.Errorf("stopped waiting for %s: %w", awaited, ctx.Err())
	}
	e.Missing = missing
	return e
}
