package member

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/onetime"
	"github.com/tutti/tutti/member/internal/vault"
)

const (
	kindStop       = "stop"
	maxStopSize    = 2048
	maxStopDetail  = 400
	maxNotices     = 4096
	noticePatience = 5 * time.Second
)

var (
	errExpired     = errors.New("it has expired")
	errCancelled   = errors.New("cancelled")
	errInterrupted = errors.New("the command was interrupted")
	errOtherStop   = errors.New("another member stopped")
)

// A stop is the letter by which a member tells the others not to wait for it.
type stop struct {
	_      struct{} `cbor:",toarray"`
	Reason stopReason
	// Detail is the sender's own account. It convicts nobody.
	Detail string
}

type stopReason uint

const (
	stopDeclined stopReason = iota + 1
	stopTimedOut
	stopCancelled
	stopFault
	stopObjection
)

// A sender is a member at work on one task.
type sender struct {
	identity ceremony.ID
	task     taskID
}

type notice struct {
	from sender
	stop
}

func (t *task) hear(letter ceremony.Letter) {
	var n notice
	if len(letter.Subject) != len(taskID{}) || len(letter.Body) > maxStopSize || wire.Unmarshal(letter.Body, &n.stop) != nil {
		return
	}
	if n.Reason == stopTimedOut && t.expired() {
		return // one who waited to the end is not among the missing
	}
	n.from = sender{letter.From, taskID(letter.Subject)}
	if !t.heardStop(n.from) && len(t.notices) < maxNotices {
		t.notices = append(t.notices, n)
	}
}

func (t *task) heardStop(from sender) bool {
	return slices.ContainsFunc(t.notices, func(n notice) bool { return n.from == from })
}

// stopped returns an error if a member that the task still needs has left.
func (t *task) stopped() error {
	for _, n := range t.notices {
		name, needed := t.activity.needs(n.from)
		if !needed {
			continue
		}
		e := &Error{Class: Refused}
		var text string
		switch n.Reason {
		case stopDeclined:
			text = name + " declined"
		case stopTimedOut:
			wait := t.activity.waiting()
			e.Class, e.Missing = TimedOut, wait.Missing
			text = fmt.Sprintf("timed out waiting for %s: %s has given up", wait.For, name)
		case stopCancelled:
			text = name + " cancelled, or was interrupted"
		case stopFault:
			text = name + " stopped after a fault on their machine"
		default:
			text = fmt.Sprintf("%s stopped, saying %q", name, n.Detail)
		}
		e.Err = relayed{text}
		return e
	}
	return nil
}

// relayed is a failure that another member has already announced.
type relayed struct{ text string }

func (r relayed) Error() string { return r.text }

func (relayed) Is(target error) bool { return target == errOtherStop }

// inTime restates an error that came from the end of ctx as what was waited for.
func inTime(ctx context.Context, err error, wait Wait) error {
	if ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	e := failf(TimedOut, "timed out waiting for %s", wait.For)
	if errors.Is(ctx.Err(), context.Canceled) {
		e.Err = fmt.Errorf("stopped waiting for %s: %w", wait.For, ctx.Err())
	}
	e.Missing = wait.Missing
	return e
}

func (t *task) expiredError() error {
	wait := t.activity.waiting()
	return &Error{Class: TimedOut, Missing: wait.Missing, Err: fmt.Errorf("timed out waiting for %s: %w", wait.For, errExpired)}
}

// fail leaves the task saved if resuming it could help, and otherwise ends it.
func (t *task) fail(ctx context.Context, err error) *Error {
	e := classify(err)
	if t.blame != nil && e.Class == TimedOut && (!t.saved || errors.Is(e, errExpired)) {
		e = &Error{Class: Misbehaved, Culprits: t.blame.Culprits, Missing: e.Missing, Err: fmt.Errorf("%w; then %w", t.blame, e.Err)}
	}
	final := e.Class == Refused || e.Class == Misbehaved ||
		errors.Is(e, errExpired) || errors.Is(e, errOtherStop)
	e = t.warnIfSigned(e)
	switch {
	case t.holdsKey && final:
		// The others may have finished all the same, so the share stays.
		t.record.Shelved = true
		_ = t.storeRecord()
		fallthrough
	case t.holdsKey, t.saved && !final:
		e.Task = t.record.ID.String()
	default:
		_ = t.abandon(ctx, e) // e is what the caller needs to hear
	}
	return e
}

func (t *task) warnIfSigned(e *Error) *Error {
	if t.record.Invite == nil && e.Class != Detached &&
		(t.record.MayBeSigned || errors.Is(e, errInterrupted) || errors.Is(e, onetime.ErrGone) || errors.Is(e, onetime.ErrStale)) {
		e.MayBeSigned = true
		e.Err = fmt.Errorf("%w; another member may hold the signature all the same", e.Err)
	}
	return e
}

// abandon ends the task, and tells the others why.
func (t *task) abandon(ctx context.Context, cause *Error) error {
	// A stale copy of the home must not stop the copy that is still at work.
	silent := errors.Is(cause, errOtherStop) || errors.Is(cause, onetime.ErrStale) || !t.mayBeAwaited()
	if !silent && !t.announce(ctx, stopFor(cause)) &&
		t.record.Saved == nil && !t.expired() && !errors.Is(cause, errCancelled) {
		return nil // the record stays, as an interrupted task, for the next command to try again
	}
	return t.close(nil)
}

func (t *task) announce(ctx context.Context, s stop) (sent bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), noticePatience)
	defer cancel()
	sealed := t.channel.Seal(t.member.identity, kindStop, t.record.ID[:], wire.Marshal(s))
	return t.relay != nil && t.relay.Publish(ctx, t.channel.Topic(), sealed) == nil
}

// mayBeAwaited is false for a newcomer that was turned away before it spoke.
func (t *task) mayBeAwaited() bool { return t.record.Kind != Joining || t.record.Key != "" }

func stopFor(cause *Error) stop {
	switch {
	case errors.Is(cause, ErrDeclined):
		return stop{Reason: stopDeclined}
	case errors.Is(cause, errCancelled), errors.Is(cause, errInterrupted), errors.Is(cause, context.Canceled):
		return stop{Reason: stopCancelled}
	case cause.Class == TimedOut:
		return stop{Reason: stopTimedOut}
	case cause.Class == Local, errors.Is(cause, onetime.ErrGone):
		return stop{Reason: stopFault} // its text may hold local paths
	}
	detail := []rune(cause.Error())
	return stop{Reason: stopObjection, Detail: string(detail[:min(len(detail), maxStopDetail)])}
}

// An answer remembers that this home has dealt with a request.
type answer struct {
	Signature []byte `cbor:"1,keyasint"`
}

// close removes every trace from which the task could go on.
func (t *task) close(result *Result) error {
	var errs []error
	if t.record.Kind == Signing || t.record.Kind == Approving {
		var a answer
		if result != nil && result.Signature != nil {
			a.Signature = result.Signature.all()
		}
		if err := t.member.vault.Add(vault.Answered, t.record.ID.String(), a); !errors.Is(err, vault.ErrExists) {
			errs = append(errs, err)
		}
	}
	errs = append(errs, t.destroyKey())
	if t.record.Saved != nil {
		errs = append(errs, t.member.vault.Delete(vault.Payloads, t.record.ID.String()))
	}
	errs = append(errs, t.member.vault.Delete(vault.Tasks, t.record.ID.String()))
	return errors.Join(errs...)
}

func (t *task) destroyKey() error {
	if t.guard == nil {
		return nil
	}
	err := t.guard.Destroy()
	if errors.Is(err, onetime.ErrStale) || errors.Is(err, onetime.ErrGone) {
		return nil // it is not this copy's to destroy
	}
	return err
}
