package member

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A ConsentError says that [Options.Yes] has left a reshare open. A change of the
// group needs an answer from [Options.ConfirmRequest], or its id in the call.
type ConsentError struct{ Key, Request, From string }

func (e *ConsentError) Error() string {
	return fmt.Sprintf("%s proposes to change the group of %s, and that is approved only when asked or by its id, %s", e.From, e.Key, e.Request)
}

func (l *requestList) changesGroup(c *candidate) bool {
	if c.request.Payload.Kind != kindProposal || c.objection != nil {
		return false // an objection is a no
	}
	_, shown, err := l.key.readProposal(&c.request)
	return err != nil || shown.Origin != Refreshed
}

func (l *requestList) passOver(c *candidate, reason error) {
	if !slices.Contains(l.explained, c.id) {
		l.explained, l.lastReason = append(l.explained, c.id), reason
		report(l.passedOver, reason)
	}
}

// explain adds to a wait's failure why there was no request to take.
func (l *requestList) explain(err error) error {
	e := *classify(err)
	if l.lastReason != nil && (e.Class == TimedOut || e.Class == Detached) {
		e.Err = fmt.Errorf("%w; %w", e.Err, l.lastReason)
	}
	return &e
}

// noteLapse keeps an expired request that may be a new one, seen by a wrong clock:
// one that has only now arrived, or has expired within the reach of a wrong time zone.
func (l *requestList) noteLapse(c *candidate) {
	announced := c.request.Announcement
	if c.request.From != l.member.Identity() && (l.following || !(announced.Expires + clockSlack).passed()) &&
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
	defer func() { closeInbox(c.inbox) }()
	err := l.checkHome(c)
	if err == nil && c.closed == nil {
		err = l.follow(ctx, c)
	}
	if err == nil && c.closed == nil {
		from := c.request.requester(l.key)
		l.passOver(c, fmt.Errorf("%s's request for %s has expired: %s", from, l.key.Name, byThisClock(c.request.Announcement.Expires, from)))
	}
	return err
}

// byThisClock gives what two people need to see that their clocks differ.
func byThisClock(expiry instant, other string) string {
	const layout = "2006-01-02 15:04:05 UTC"
	return fmt.Sprintf("it lasted until %s, and this machine's clock says %s; if %s is still waiting, one of the two clocks is wrong",
		expiry.time().UTC().Format(layout), time.Now().UTC().Format(layout), other)
}
