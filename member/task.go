package member

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/member/internal/onetime"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

type taskID [16]byte

func (id taskID) String() string { return hex.EncodeToString(id[:]) }

// An instant is milliseconds since 1970.
type instant int64

// never is the latest instant, in the year 6429.
const never = instant(1 << 47)

func (i instant) valid() bool { return 0 <= i && i <= never }

func now() instant { return instantOf(time.Now()) }

func instantOf(t time.Time) instant { return instant(t.UnixMilli()) }

func (i instant) time() time.Time { return time.UnixMilli(int64(i)) }

func (i instant) passed() bool { return now() >= i }

// A parcel is an envelope with its address.
type parcel struct {
	_        struct{} `cbor:",toarray"`
	Topic    relay.Topic
	Envelope []byte
}

// An activity is the part of a task that differs between making a key and signing.
type activity interface {
	// receive takes a letter of the task's channel. An error ends the task.
	receive(letter ceremony.Letter, envelope []byte) error
	// advance takes at most one step that no letter triggers, and reports whether it did.
	advance(ctx context.Context) (bool, error)
	// save returns the state from which the activity can be resumed.
	save() ([]byte, error)
	// commit stores what must be in the vault before the outbox is sent.
	commit() error
	// needs names the sender of a notice, if the activity cannot finish without it.
	needs(from sender) (name string, needed bool)
	waiting() Wait
	// result is nil until the activity has finished.
	result() *Result
	// discard erases the secrets in memory.
	discard()
}

// A task drives an activity over a relay. It is the only place that sends, and
// it always commits first.
type task struct {
	member  *Member
	options Options
	record  taskRecord
	relay   relay.Relay
	channel *ceremony.Channel
	// side is the channel of a run whose letters share the task's topic.
	side     *ceremony.Channel
	activity activity
	// spread is nil until the task runs.
	spread ceremony.Spread

	outbox               []parcel
	committed, published int // how much of the outbox is
	// enclosure makes an envelope that goes out before the outbox, and holds no secret.
	enclosure func() []byte
	// afterPublish runs once, when the outbox is next on the relay.
	afterPublish func()
	// reread makes the channel's letters arrive again, for an activity that has only now become ready for them.
	reread  bool
	notices []notice
	// failure waits here while the messages that predate it are sent.
	failure error
	// blame names those who cheated in a task that went on without them.
	blame *Error

	guard *onetime.Guard // nil unless detached
	// saved is set once a later process could resume the task.
	saved bool
	// holdsKey is set once the vault has a share that this member has confirmed.
	holdsKey      bool
	recordCurrent bool
}

// post seals a letter into the outbox.
func (t *task) post(channel *ceremony.Channel, kind string, subject, body []byte) {
	t.outbox = append(t.outbox, parcel{Topic: channel.Topic(), Envelope: channel.Seal(t.member.identity, kind, subject, body)})
}

func (t *task) postEnvelopes(envelopes [][]byte) {
	for _, envelope := range envelopes {
		t.outbox = append(t.outbox, parcel{Topic: t.channel.Topic(), Envelope: envelope})
	}
}

// run takes the task as far as it can go, and then ends it or leaves it saved.
func (t *task) run(ctx context.Context) (*Result, error) {
	defer t.activity.discard()
	t.spread = spreadOverCores(ctx, t.options.Trace.Progress)
	if err := t.drive(ctx); err != nil {
		return nil, t.fail(ctx, inTime(ctx, err, t.activity.waiting()))
	}
	result := t.activity.result()
	// The result stands even if tidying up fails; a later command finishes that.
	_ = t.close(result)
	return result, nil
}

func (t *task) drive(ctx context.Context) error {
	var inbox relay.Inbox
	defer func() { closeInbox(inbox) }()
	var reported string
	for stopSeen := false; ; {
		if inbox == nil || t.reread {
			closeInbox(inbox)
			var err error
			if inbox, err = t.relay.Subscribe(ctx, t.channel.Topic()); err != nil {
				return err
			}
			t.reread = false
		}
		if err := t.exchange(ctx, inbox); err != nil || t.activity.result() != nil {
			return err
		}
		if err := t.stopped(); err != nil {
			if stopSeen {
				return err
			}
			// Look once more: what made the other member stop may convict someone here too.
			stopSeen = true
			continue
		}
		if moved, err := t.activity.advance(ctx); err != nil {
			return err
		} else if moved {
			continue
		}

		wait := t.activity.waiting()
		if t.options.Detach {
			return &Error{Class: Detached, Missing: wait.Missing, Err: errors.New("saved, and waiting for " + wait.For)}
		}
		if wait.For != reported {
			reported = wait.For
			report(t.options.Trace.Waiting, wait)
		}
		if err := t.wait(ctx, inbox); err != nil {
			return err
		}
	}
}

// exchange reads what has arrived, and sends what that has led to.
func (t *task) exchange(ctx context.Context, inbox relay.Inbox) error {
	if err := inbox.Drain(ctx, t.deliver); err != nil {
		return err
	}
	unsent := len(t.outbox) > t.committed
	if t.expired() && (unsent || t.activity.result() == nil) {
		return cmp.Or(t.failure, t.expiredError())
	}
	if err := t.commit(); err != nil {
		return err
	}
	return cmp.Or(t.publish(ctx), t.failure)
}

func (t *task) publish(ctx context.Context) error {
	if t.enclosure != nil {
		if err := t.relay.Publish(ctx, t.channel.Topic(), t.enclosure()); err != nil {
			return err
		}
		t.enclosure = nil
	}
	for ; t.published < t.committed; t.published++ {
		p := t.outbox[t.published]
		if err := t.relay.Publish(ctx, p.Topic, p.Envelope); err != nil {
			return err
		}
	}
	if t.afterPublish != nil {
		t.afterPublish()
		t.afterPublish = nil
	}
	return nil
}

func (t *task) deliver(envelope []byte) {
	if t.failure != nil {
		return
	}
	letter, err := t.channel.Open(envelope)
	if err != nil && t.side != nil {
		if letter, err = t.side.Open(envelope); !strings.HasPrefix(letter.Kind, "run/") {
			return
		}
	}
	switch {
	case err != nil: // a stranger's file
	case letter.Kind == kindStop:
		t.hear(letter)
	default:
		t.failure = t.activity.receive(letter, envelope)
	}
}

// commit makes everything in the outbox safe to send.
func (t *task) commit() error {
	var err error
	switch {
	case t.committed == len(t.outbox) && t.recordCurrent:
	case t.guard != nil && !t.holdsKey:
		err = t.checkpoint()
	case !t.recordCurrent:
		err = t.storeRecord()
	}
	if err != nil {
		return err
	}
	t.committed = len(t.outbox)
	return t.activity.commit()
}

func (t *task) storeRecord() error {
	err := t.member.vault.Put(vault.Tasks, t.record.ID.String(), t.record)
	t.recordCurrent = err == nil
	return err
}

// markMayBeSigned has the next commit store that others can finish without this member.
func (t *task) markMayBeSigned() {
	if !t.record.MayBeSigned {
		t.record.MayBeSigned, t.recordCurrent = true, false
	}
}

// expired never holds for a confirmed share: the others may have finished with it.
func (t *task) expired() bool { return !t.holdsKey && t.record.Expires.passed() }

func (t *task) wait(ctx context.Context, inbox relay.Inbox) error {
	until := ctx
	if !t.holdsKey {
		var cancel context.CancelFunc
		until, cancel = context.WithDeadline(ctx, t.record.Expires.time())
		defer cancel()
	}
	if err := inbox.Wait(until); err != nil && until.Err() == nil {
		return err
	}
	return ctx.Err()
}

func closeInbox(inbox relay.Inbox) {
	if inbox != nil {
		_ = inbox.Close() // it was only read
	}
}
