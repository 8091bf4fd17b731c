package member

import (
	"context"
	"time"

	"github.com/tutti/tutti/relay"
)

const (
	// DefaultTimeout bounds a call whose context has no deadline.
	DefaultTimeout = 15 * time.Minute
	// DefaultLifetime is how long a detached invite or request stays open.
	DefaultLifetime = 24 * time.Hour
)

// Options say how a call reaches the other members and its own user.
type Options struct {
	// Via is the relay's address. It overrides the one that the invite or the
	// key remembers, and is remembered by a key that this call makes.
	Via string
	// Relay is used in place of any address. The caller closes it.
	Relay relay.Relay

	// Detach makes the call return a [Detached] error instead of waiting. The
	// state is sealed under a one-time key that stays in memory. A reboot
	// loses the task, and never a confirmed key.
	Detach bool
	// KeyHolder is the command that starts a process to keep one-time keys where the
	// system has no folder in memory, as on macOS and Windows: {"tutti", "key-holder"},
	// or a program that passes its last argument to [HoldKeys]. It gets no environment.
	// With neither a folder nor a holder, Detach and [Member.Cosign] fail with [ErrNoMemory].
	KeyHolder []string
	// SurviveReboot keeps that one-time key inside the home. Restoring a copy of
	// the home can then reuse a nonce, which reveals this member's signing key.
	SurviveReboot bool
	// Lifetime is how long a new invite or request stays open. The default is
	// until the call's deadline, or [DefaultLifetime] if it is detached.
	Lifetime time.Duration

	// ConfirmGroup shows the roster and asks whether it is right, before any key
	// exists. ConfirmRequest shows a request and asks whether to sign it.
	ConfirmGroup   func(context.Context, Group) (bool, error)
	ConfirmRequest func(context.Context, Request) (bool, error)
	// Yes answers in their place, also when the task is resumed. It does not
	// consent to a reshare unless the call names its id; see [ConsentError].
	Yes bool

	// Review gets the request that [Member.Approve] has taken, before any question
	// and also under Yes. Its error ends the call, and leaves the request open.
	Review func(Request) error

	// Allow names the warnings of a payload that this member overrides. See [OverrideError].
	Allow []string

	Trace Trace
}

// Trace reports progress. Any of its functions may be nil.
type Trace struct {
	// Invite gets the invite once others can use it. It is a secret until the group is full.
	Invite func(invite string)
	// Connecting gets the NATS address that an invite names, before Join connects to it.
	Connecting func(address string)
	// Group gets the complete roster, before it is confirmed.
	Group func(Group)
	// Request gets a request that this member has made, or is about to answer.
	Request func(Request)
	// PassedOver gets the reason why a request is not offered, where the user may be waiting for it.
	PassedOver func(error)
	// Setback gets the reason why an attempt to sign was given up for another.
	Setback func(error)
	// Progress is called often during a long computation, from one goroutine at a time.
	Progress func(Progress)
	// Waiting is called whenever the call waits for something new.
	Waiting func(Wait)
}

// A Wait is what a task needs before it can go on.
type Wait struct {
	// For completes the phrase "waiting for".
	For string
	// Missing names the members in question, as far as they are known.
	Missing []string
}

func waitFor(missing []string, what string) Wait {
	return Wait{For: listNames(missing) + " to " + what, Missing: missing}
}

func report[T any](to func(T), value T) {
	if to != nil {
		to(value)
	}
}

// show passes on a request that is about to be answered.
func (o Options) show(r Request) error {
	if report(o.Trace.Request, r); o.Review != nil {
		return o.Review(r)
	}
	return nil
}

func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, DefaultTimeout)
}

func (o Options) check() error {
	switch {
	case o.SurviveReboot && !o.Detach:
		return failf(BadInput, "only a detached task can survive a reboot")
	case o.Lifetime < 0:
		return failf(BadInput, "the lifetime is negative")
	}
	return nil
}

// expiry needs a bounded context.
func (o Options) expiry(ctx context.Context) time.Time {
	switch {
	case o.Lifetime > 0:
		return time.Now().Add(o.Lifetime)
	case o.Detach:
		return time.Now().Add(DefaultLifetime)
	}
	deadline, _ := ctx.Deadline()
	return deadline
}

// connect opens the chosen relay, or else the remembered one.
func (o Options) connect(remembered string, open func(string) (relay.Relay, error)) (relay.Relay, error) {
	switch {
	case o.Relay != nil:
		return borrowed{o.Relay}, nil
	case o.Via != "":
		return open(o.Via)
	}
	r, err := open(remembered)
	if err != nil && remembered != "" {
		// The address once worked, so this is no mistake of the caller's.
		return nil, &Error{Class: Local, Err: err}
	}
	return r, err
}

type borrowed struct{ relay.Relay }

func (borrowed) Close() error { return nil }
