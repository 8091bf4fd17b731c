package approval

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/keygen"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/signing"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/relay"
)

// payloadPoll is how often to look for a payload that is slower than its announcement.
const payloadPoll = 200 * time.Millisecond

// A requestList follows a key's announcements.
type requestList struct {
	home   *home.Home
	key    *home.Key
	relay  relay.Relay
	wanted *roster.TaskID
	// passedOver may get the reason why a request is not offered, once for each.
	passedOver func(error)
	explained  []roster.TaskID
	lastReason error
	// lapsed is the latest of the others' requests that had expired when it was first read.
	lapsed *candidate
	// following is set once all that was on the relay at first has been read.
	following bool

	inbox      relay.Inbox
	candidates []*candidate
}

// A candidate is an announced request that may still be open.
type candidate struct {
	id      roster.TaskID
	request request.Request
	inbox   relay.Inbox
	// channel is the request's own, and then for a proposal the one that it names.
	channel *ceremony.Channel
	// complete is set once the payload is here, or there is an objection to it.
	complete  bool
	objection error
	// closed says why the request is not offered.
	closed error
	// pending is set, and nothing else, for a request of this home's own service.
	pending *home.Pending
}

// await returns the first request that is open, with the claim to answer it.
func (l *requestList) await(ctx context.Context, options task.Options) (found *candidate, release func(), err error) {
	for reported := false; ; reported = true {
		for _, pending := range l.home.PendingRequests(l.key) {
			if l.wanted == nil || *l.wanted == pending.ID {
				return &candidate{pending: pending}, func() {}, nil
			}
		}
		err := l.scan(ctx, func(c *candidate) (bool, error) {
			if options.Yes && l.wanted == nil && l.changesGroup(c) {
				l.passOver(c, &ConsentError{Key: l.key.Name, Request: c.id.String(), From: c.request.Requester(l.key)})
				return false, nil
			}
			if release, err = l.claim(c); release != nil {
				found = c
			}
			return found != nil, err
		})
		if found != nil || err != nil {
			return found, release, err
		}
		if options.Detach {
			return nil, nil, fault.Detached.Errorf("no request is waiting")
		}
		if !reported {
			task.Report(options.Trace.Waiting, task.Wait{For: "a request"})
		}
		poll, cancel := context.WithTimeout(ctx, payloadPoll)
		err = l.inbox.Wait(poll)
		if poll.Err() != nil {
			err = ctx.Err()
		}
		cancel()
		if err != nil {
			return nil, nil, err
		}
	}
}

// claim returns nil if another command of this home got to the request first.
func (l *requestList) claim(c *candidate) (func(), error) {
	release, err := task.Claim(l.home, c.id)
	if errors.Is(err, lockfile.ErrTaken) {
		if l.wanted != nil {
			return nil, task.ErrBusy(c.id)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if err := l.checkHome(c); err != nil || c.closed != nil {
		release()
		return nil, err
	}
	return release, nil
}

// scan offers each open request to visit, oldest first, until it returns true.
func (l *requestList) scan(ctx context.Context, visit func(*candidate) (bool, error)) (err error) {
	if l.inbox == nil {
		if l.inbox, err = l.relay.Subscribe(ctx, l.key.Channel().Topic()); err != nil {
			return err
		}
	}
	if err := l.inbox.Drain(ctx, l.hear); err != nil {
		return err
	}
	l.following = true
	slices.SortFunc(l.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.request.Announcement.Created, b.request.Announcement.Created), bytes.Compare(a.id[:], b.id[:]))
	})
	for _, c := range l.candidates {
		if err := l.update(ctx, c); err != nil {
			return err
		}
		if c.closed == nil && c.complete {
			if done, err := visit(c); done || err != nil {
				return err
			}
		}
		if c.closed != nil && l.wanted != nil {
			return c.closed
		}
	}
	l.candidates = slices.DeleteFunc(l.candidates, func(c *candidate) bool {
		if c.closed != nil {
			task.CloseInbox(c.inbox)
		}
		return c.closed != nil
	})
	return l.explainLapse(ctx)
}

func (l *requestList) hear(envelope []byte) {
	letter, err := l.key.Channel().Open(envelope)
	if err != nil || letter.Kind != request.KindAnnouncement || l.key.Roster.Index(letter.From) < 0 {
		return
	}
	c := &candidate{request: request.Request{From: letter.From}}
	if wire.Unmarshal(letter.Body, &c.request.Announcement) != nil || len(letter.Subject) > 0 ||
		!c.request.Announcement.Created.Valid() || !c.request.Announcement.Expires.Valid() {
		return
	}
	c.id = c.request.ID()
	if slices.ContainsFunc(l.candidates, func(known *candidate) bool { return known.id == c.id }) {
		return
	}
	if l.wanted == nil && !c.request.Announcement.Expires.Passed() || l.wanted != nil && *l.wanted == c.id {
		l.candidates = append(l.candidates, c)
	} else if l.wanted == nil {
		l.noteLapse(c)
	}
}

// update reads what this home and the request's own channel say about it.
func (l *requestList) update(ctx context.Context, c *candidate) (err error) {
	if c.inbox == nil {
		if err := l.checkHome(c); err != nil || c.closed != nil {
			return err
		}
	}
	if c.request.Announcement.Expires.Passed() {
		c.closed = fault.Refused.Errorf("request %s has expired: %s", c.id, clock.ExplainExpiry(c.request.Announcement.Expires, c.request.Requester(l.key)))
		return nil
	}
	return l.follow(ctx, c)
}

// follow reads the request's own channel.
func (l *requestList) follow(ctx context.Context, c *candidate) (err error) {
	if c.channel == nil {
		c.channel = request.Channel(l.key, c.id)
	}
	channel := c.channel
	if c.inbox == nil {
		if c.inbox, err = l.relay.Subscribe(ctx, channel.Topic()); err != nil {
			return err
		}
	}
	err = c.inbox.Drain(ctx, func(envelope []byte) {
		if letter, err := channel.Open(envelope); err == nil && l.key.Roster.Index(letter.From) >= 0 {
			l.read(c, letter)
		}
	})
	if err != nil || c.channel == channel {
		return err
	}
	task.CloseInbox(c.inbox)
	c.inbox = nil
	return l.follow(ctx, c)
}

func (l *requestList) read(c *candidate, letter ceremony.Letter) {
	switch {
	case letter.From == l.home.ID() || c.request.From == l.home.ID():
		// Only a home that was restored from a copy does not know that.
		c.closed = fault.Refused.Errorf("this member has already answered request %s", c.id)
	case l.ends(c, letter):
		c.closed = fault.Refused.Errorf("request %s has ended", c.id)
	case c.objection == nil:
		isPayload, err := c.request.IsPayload(l.key, letter)
		if isPayload && !c.complete {
			c.request.Payload = work.Payload{}
			if wire.Unmarshal(letter.Body, &c.request.Payload) != nil {
				err = fault.Refused.Errorf("this release cannot read the request, and signs nothing unseen")
			} else if err = l.admit(c); err != nil {
				err = fault.Refused.Wrap(err)
			}
		}
		c.objection, c.complete = err, c.complete || isPayload || err != nil
	}
}

// ends reports whether a letter leaves nothing to approve.
func (l *requestList) ends(c *candidate, letter ceremony.Letter) bool {
	if letter.From == c.request.From {
		return letter.Kind == task.KindStop || letter.Kind == signing.KindDone || letter.Kind == keygen.KindRoster
	}
	needsAll := l.key.Roster.Offer.Threshold == len(l.key.Roster.Seats)
	return letter.Kind == task.KindStop && needsAll && c.request.Payload.Kind != request.KindProposal
}

func (l *requestList) admit(c *candidate) (err error) {
	if c.request.Payload.Kind != request.KindProposal {
		c.request.Work, err = l.home.Prepare(l.key, c.request.Payload)
		return err
	}
	p, _, err := request.ReadProposal(l.key, &c.request)
	if err == nil {
		c.channel = ceremony.NewChannel(p.Secret[:])
	}
	return err
}

// checkHome closes a request that this home has taken up before.
func (l *requestList) checkHome(c *candidate) error {
	v, name := l.home.Vault(), c.id.String()
	if err := v.Get(vault.Tasks, name, new(task.Record)); !errors.Is(err, vault.ErrNotFound) {
		c.closed = &fault.Error{Class: fault.Refused, Task: name, Err: errors.New("this home has already approved request " + name)}
		return err
	}
	var a task.Answer
	err := v.Get(vault.Answered, name, &a)
	switch {
	case errors.Is(err, vault.ErrNotFound):
		return nil
	case len(a.Signature) > 0:
		c.closed = fault.Refused.Errorf("request %s has finished, with the signature %x", name, a.Signature)
	default:
		c.closed = fault.Refused.Errorf("request %s has ended", name)
	}
	return err
}

func (l *requestList) close() {
	task.CloseInbox(l.inbox)
	for _, c := range l.candidates {
		task.CloseInbox(c.inbox)
	}
}
