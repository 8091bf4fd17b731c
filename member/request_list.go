package member

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

// payloadPoll is how often to look for a payload that is slower than its announcement.
const payloadPoll = 200 * time.Millisecond

// A requestList follows a key's announcements.
type requestList struct {
	member *Member
	key    *keyRecord
	relay  relay.Relay
	wanted *taskID
	// passedOver may get the reason why a request is not offered, once for each.
	passedOver func(error)
	explained  []taskID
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
	id      taskID
	request request
	inbox   relay.Inbox
	// channel is the request's own, and then for a proposal the one that it names.
	channel *ceremony.Channel
	// complete is set once the payload is here, or there is an objection to it.
	complete  bool
	objection error
	// closed says why the request is not offered.
	closed error
	// held is set, and nothing else, for a request of this home's own service.
	held *heldRecord
}

// await returns the first request that is open, with the claim to answer it.
func (l *requestList) await(ctx context.Context, options Options) (found *candidate, release func(), err error) {
	for reported := false; ; reported = true {
		for _, held := range l.member.heldRequests(l.key) {
			if l.wanted == nil || *l.wanted == held.ID {
				return &candidate{held: held}, func() {}, nil
			}
		}
		err := l.scan(ctx, func(c *candidate) (bool, error) {
			if options.Yes && l.wanted == nil && l.changesGroup(c) {
				l.passOver(c, &ConsentError{Key: l.key.Name, Request: c.id.String(), From: c.request.requester(l.key)})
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
			return nil, nil, failf(Detached, "no request is waiting")
		}
		if !reported {
			report(options.Trace.Waiting, Wait{For: "a request"})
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
	release, err := l.member.vault.Claim(vault.Tasks, c.id.String())
	if errors.Is(err, lockfile.ErrHeld) {
		if l.wanted != nil {
			return nil, errBusy(c.id)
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
		if l.inbox, err = l.relay.Subscribe(ctx, l.key.channel().Topic()); err != nil {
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
			closeInbox(c.inbox)
		}
		return c.closed != nil
	})
	return l.explainLapse(ctx)
}

func (l *requestList) hear(envelope []byte) {
	letter, err := l.key.channel().Open(envelope)
	if err != nil || letter.Kind != kindAnnouncement || l.key.Roster.index(letter.From) < 0 {
		return
	}
	c := &candidate{request: request{From: letter.From}}
	if wire.Unmarshal(letter.Body, &c.request.Announcement) != nil || len(letter.Subject) > 0 ||
		!c.request.Announcement.Created.valid() || !c.request.Announcement.Expires.valid() {
		return
	}
	c.id = c.request.id()
	if slices.ContainsFunc(l.candidates, func(known *candidate) bool { return known.id == c.id }) {
		return
	}
	if l.wanted == nil && !c.request.Announcement.Expires.passed() || l.wanted != nil && *l.wanted == c.id {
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
	if c.request.Announcement.Expires.passed() {
		c.closed = failf(Refused, "request %s has expired: %s", c.id, byThisClock(c.request.Announcement.Expires, c.request.requester(l.key)))
		return nil
	}
	return l.follow(ctx, c)
}

// follow reads the request's own channel.
func (l *requestList) follow(ctx context.Context, c *candidate) (err error) {
	if c.channel == nil {
		c.channel = l.key.requestChannel(c.id)
	}
	channel := c.channel
	if c.inbox == nil {
		if c.inbox, err = l.relay.Subscribe(ctx, channel.Topic()); err != nil {
			return err
		}
	}
	err = c.inbox.Drain(ctx, func(envelope []byte) {
		if letter, err := channel.Open(envelope); err == nil && l.key.Roster.index(letter.From) >= 0 {
			l.read(c, letter)
		}
	})
	if err != nil || c.channel == channel {
		return err
	}
	closeInbox(c.inbox)
	c.inbox = nil
	return l.follow(ctx, c)
}

func (l *requestList) read(c *candidate, letter ceremony.Letter) {
	switch {
	case letter.From == l.member.Identity() || c.request.From == l.member.Identity():
		// Only a home that was restored from a copy does not know that.
		c.closed = failf(Refused, "this member has already answered request %s", c.id)
	case l.ends(c, letter):
		c.closed = failf(Refused, "request %s has ended", c.id)
	case c.objection == nil:
		isPayload, err := c.request.isPayload(l.key, letter)
		if isPayload && !c.complete {
			c.request.Payload = payloadBody{}
			if wire.Unmarshal(letter.Body, &c.request.Payload) != nil {
				err = failf(Refused, "this release cannot read the request, and signs nothing unseen")
			} else if err = l.admit(c); err != nil {
				err = &Error{Class: Refused, Err: err}
			}
		}
		c.objection, c.complete = err, c.complete || isPayload || err != nil
	}
}

// ends reports whether a letter leaves nothing to approve.
func (l *requestList) ends(c *candidate, letter ceremony.Letter) bool {
	if letter.From == c.request.From {
		return letter.Kind == kindStop || letter.Kind == kindDone || letter.Kind == kindRoster
	}
	needsAll := l.key.Roster.Offer.Threshold == len(l.key.Roster.Seats)
	return letter.Kind == kindStop && needsAll && c.request.Payload.Kind != kindProposal
}

func (l *requestList) admit(c *candidate) (err error) {
	if c.request.Payload.Kind != kindProposal {
		c.request.work, err = l.member.admit(l.key, c.request.Payload)
		return err
	}
	p, _, err := l.key.readProposal(&c.request)
	if err == nil {
		c.channel = ceremony.NewChannel(p.Secret[:])
	}
	return err
}

// checkHome closes a request that this home has taken up before.
func (l *requestList) checkHome(c *candidate) error {
	v, name := l.member.vault, c.id.String()
	if err := v.Get(vault.Tasks, name, new(taskRecord)); !errors.Is(err, vault.ErrNotFound) {
		c.closed = &Error{Class: Refused, Task: name, Err: errors.New("this home has already approved request " + name)}
		return err
	}
	var a answer
	err := v.Get(vault.Answered, name, &a)
	switch {
	case errors.Is(err, vault.ErrNotFound):
		return nil
	case len(a.Signature) > 0:
		c.closed = failf(Refused, "request %s has finished, with the signature %x", name, a.Signature)
	default:
		c.closed = failf(Refused, "request %s has ended", name)
	}
	return err
}

func (l *requestList) close() {
	closeInbox(l.inbox)
	for _, c := range l.candidates {
		closeInbox(c.inbox)
	}
}
