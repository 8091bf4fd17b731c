package main

import (
	"context"
	"errors"
	"fmt"
)

// A class is the kind of a failure, as the error event names it.
type class string

const (
	classRefused    class = "refused"
	classUsage      class = "usage"
	classMisbehaved class = "misbehaved"
	classTimeout    class = "timeout"
	classDetached   class = "detached"
	classLocal      class = "local"
)

func (c class) exitCode() int {
	switch c {
	case classRefused:
		return 1
	case classUsage:
		return 2
	case classMisbehaved:
		return 3
	case classTimeout, classDetached:
		return 4
	default:
		return 5
	}
}

// errAnsweredNo ends a command whose result, already printed, is a clear no,
// such as an invalid verdict. It sets the exit code and prints nothing.
var errAnsweredNo = errors.New("the answer is no")

// A failure is an error as the user meets it. The printer escapes all its text.
type failure struct {
	class       class
	message     string   // what went wrong
	hint        string   // the next step
	culprits    []string // members who misbehaved
	missing     []string // members who did not answer
	mayBeSigned bool     // another member could hold the signature
	cause       error
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

// fail makes a failure, formatting its message as fmt.Errorf does.
func fail(c class, format string, args ...any) *failure {
	cause := fmt.Errorf(format, args...)
	return &failure{class: c, message: cause.Error(), cause: cause}
}

func (f *failure) withHint(format string, args ...any) *failure {
	f.hint = fmt.Sprintf(format, args...)
	return f
}

// asFailure classifies err, keeping any context that was wrapped around it.
func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		whole := *f
		whole.message = err.Error()
		return &whole
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fail(classTimeout, "timed out before finishing").withHint("allow more time with --timeout")
	case errors.Is(err, context.Canceled):
		return fail(classLocal, "interrupted before finishing")
	}
	return fail(classLocal, "%w", err)
}
