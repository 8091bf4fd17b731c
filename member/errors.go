package member

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/relay"
)

// A Class says what kind of failure an [Error] is, and so what to do next.
type Class int

const (
	// Refused is a clear no: a member declined or stopped, or members disagree
	// with no evidence against anyone.
	Refused Class = iota + 1
	// BadInput is the caller's mistake.
	BadInput
	// Misbehaved means that the culprits signed something that no honest member would.
	Misbehaved
	// TimedOut means that the deadline passed, or the context was cancelled.
	TimedOut
	// Detached means that the task is saved and waits for [Member.Resume].
	Detached
	// Local is a fault of this machine's disk or relay.
	Local
)

// An Error is what every function of this package fails with.
type Error struct {
	Class Class
	// Culprits and Missing hold member names.
	Culprits, Missing []string
	// Task is the id to pass to [Member.Resume], if the work is saved.
	Task string
	// MayBeSigned means that this member may have made its last contribution, so
	// another member could hold the signature although the call failed. Do not ask
	// for a different one where two would do harm.
	MayBeSigned bool
	Err         error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Causes that callers may want to tell apart.
var (
	ErrNoKey    = errors.New("this home has no key")
	ErrMustAsk  = errors.New("there is no way to ask for confirmation")
	ErrDeclined = errors.New("declined")
	// ErrLocked marks the failure that locks a key, and those that the lock causes.
	ErrLocked = errors.New("locked")
	// ErrCannotDetach leaves the request open for a call without [Options.Detach].
	ErrCannotDetach = errors.New("signing cannot be detached")
)

// An OutdatedError says that the group has replaced this member's share, as it
// has for a home that was restored from an old backup. Nothing was signed.
type OutdatedError struct {
	Key, Member string
	// GroupEpoch is the epoch that replaced Epoch; the group may be further still.
	Epoch, GroupEpoch uint64
	// Removed is set if this member was not in that epoch's group.
	Removed bool
}

func (e *OutdatedError) Error() string {
	text := fmt.Sprintf("%s's share of %s is outdated: it is of epoch %d, and the group has moved to epoch %d", e.Member, e.Key, e.Epoch, e.GroupEpoch)
	if e.Removed {
		text += ", without " + e.Member + ","
	}
	return text + " or beyond"
}

func failf(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Err: fmt.Errorf(format, args...)}
}

func misbehaved(culprits []string, cause error) *Error {
	e := failf(Misbehaved, "%s misbehaved: %w", listNames(culprits), cause)
	e.Culprits = culprits
	return e
}

// classify treats every error that names no class as a local fault.
func classify(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, relay.ErrAddress) || errors.Is(err, ErrShortPassphrase) || errors.Is(err, ErrNoMemory) {
		return &Error{Class: BadInput, Err: err}
	}
	return &Error{Class: Local, Err: err}
}

// runError restates a run's failure with names in place of party indices.
func runError(err error, members []Peer) error {
	failure, ok := errors.AsType[*ceremony.Error](err)
	if !ok {
		return err
	}
	switch failure.Class {
	case ceremony.Blamed:
		return misbehaved(namesAt(members, failure.Culprits), failure.Err)
	case ceremony.Locked:
		return failf(Refused, "the key is %w: %w", ErrLocked, failure.Err)
	case ceremony.Banned:
		return misbehaved(namesAt(members, failure.Culprits), banning{failure.Err})
	}
	if own, ok := errors.AsType[*Error](err); ok {
		return own // the vault's, from within the run
	}
	if term, ok := errors.AsType[*ceremony.TermError](err); ok {
		return failf(Refused, "%s started the run with a different %s, so nothing was signed", members[term.Party].Name, term.Term)
	}
	return failf(Refused, "the run was abandoned: %w", failure)
}

func listNames(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
