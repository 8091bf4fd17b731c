package approval

import (
	"context"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
)

// A ConsentError says that a blanket yes has left a reshare open.
type ConsentError struct{ Key, Request, From string }

func (e *ConsentError) Error() string {
	return fmt.Sprintf("%s proposes to change the group of %s, and that is approved only when asked or by its id, %s", e.From, e.Key, e.Request)
}

func (l *requestList) changesGroup(c *candidate) bool {
	if c.request.Payload.Kind != request.KindProposal || c.objection != nil {
		return false // an objection is a no
	}
	_, shown, err := request.ReadProposal(l.key, &c.request)
	return err != nil || shown.Origin != roster.Refreshed
}

func (l *requestList) passOver(c *candidate, reason error) {
	if !slices.Contains(l.explained, c.id) {
		l.explained, l.lastReason = append(l.explained, c.id), reason
		task.Report(l.passedOver, reason)
	}
}

// explain adds to a wait's failure why there was no request to take.
func (l *requestList) explain(err error) error {
	e := *fault.Of(err)
	if l.lastReason != nil && (e.Class == fault.TimedOut || e.Class == fault.Detached) {
		e.Err = fmt.Errorf("%w; %w", e.Err, l.lastReason)
	}
	return &e
}

// noteLapse keeps an expired request that may be a new one, seen by a wrong clock:
// one that has only now arrived, or has expired within the reach of a wrong time zone.
func (l *requestList) noteLapse(c *candidate) {
	announced := c.request.Announcement
	if c.request.From != l.home.ID() && (l.following || !(announced.Expires + clock.Slack).Passed()) &&
		(l.lapsed == nil || announced.Created > l.lapsed.request.Announcement.Created) {
		l.lapsed = c
	}
}

// explainLapse reports that request, unless its requester has ended it too.
func (l *requestList) explainLapse(ctx context.Context) error {
	c := l.lapsed
	if l.lapsed = nil; c == nil {
		return nil
	}
	defer func() { task.CloseInbox(c.inbox) }()
	err := l.checkHome(c)
	if err == nil && c.closed == nil {
		err = l.follow(ctx, c)
	}
	if err == nil && c.closed == nil {
		from := c.request.Requester(l.key)
		l.passOver(c, fmt.Errorf("%s's request for %s has expired: %s", from, l.key.Name, clock.ExplainExpiry(c.request.Announcement.Expires, from)))
	}
	return err
}
