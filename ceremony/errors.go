package ceremony

import (
	"errors"
	"fmt"
	"slices"
)

// A Class tells the caller what to do about a failed run.
type Class int

const (
	// Aborted means that the run failed with no evidence against anyone. Find
	// the cause before trying again.
	Aborted Class = iota + 1
	// Retryable means that the parties did not share one session. This party had not
	// made its last contribution, nothing leaked, and a new run on a new channel is safe.
	Retryable
	// Blamed means that the culprits signed something that no honest party would.
	Blamed
	// Banned is Blamed for a failure from which the culprits may have learned
	// something. Refuse them until a person has looked into it.
	Banned
	// Locked means that a peer may have learned a bit of a secret that stays in use.
	// The key must not sign until a person has looked into it.
	Locked
)

// An Error ends a run for good.
type Error struct {
	Class Class
	// Culprits lists party indices in ascending order, where there are any.
	Culprits []int
	Err      error

	tell bool // whether the others get a complaint
}

func (e *Error) Error() string {
	if len(e.Culprits) > 0 {
		return fmt.Sprintf("parties %v misbehaved: %v", e.Culprits, e.Err)
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Blame returns an error that names the parties who caused it.
func Blame(cause error, culprit int, more ...int) *Error {
	culprits := append([]int{culprit}, more...)
	slices.Sort(culprits)
	return &Error{Class: Blamed, Culprits: slices.Compact(culprits), Err: cause}
}

// Ban is [Blame] with the class [Banned].
func Ban(cause error, culprit int, more ...int) *Error {
	e := Blame(cause, culprit, more...)
	e.Class = Banned
	return e
}

// The causes that a run itself finds. A protocol adds its own.
var (
	ErrMalformed      = errors.New("a message is malformed")
	ErrTooLarge       = errors.New("a message is over its size limit")
	ErrOutOfTurn      = errors.New("a message was sent out of turn")
	ErrEquivocation   = errors.New("two different messages were signed for one round")
	ErrFalseEcho      = errors.New("an echo reports a message that its sender never signed")
	ErrFalseComplaint = errors.New("a complaint is about a message that has no fault")
	ErrOtherSession   = errors.New("a message belongs to another session: it was replayed, or a party started twice")
	ErrEnded          = errors.New("the run was stopped or suspended")
)

// A TermError says that a party started the run on other terms. That is no
// proof of ill will: its key or its request may simply be out of date.
type TermError struct {
	Party int
	Term  string
}

func (e *TermError) Error() string {
	return fmt.Sprintf("party %d started the run with a different %s", e.Party, e.Term)
}

func classify(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Class: Aborted, Err: err}
}
