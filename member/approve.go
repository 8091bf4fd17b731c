package member

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tutti/tutti/relay"
)

// Approve takes one request for the named key, asks [Options.ConfirmRequest]
// about it, and signs, or takes part in the refresh or reshare that it proposes.
// The request is the one with the given id, or the oldest that is open if id is
// empty; Approve waits for it to arrive. A request that has ended or expired, or
// that this home has answered, is never offered. Under [Options.Yes], a reshare
// is taken only by its id.
func (m *Member) Approve(ctx context.Context, key, id string, options Options) (*Result, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	result, err := m.approve(ctx, key, id, options)
	if err != nil {
		return nil, classify(err)
	}
	return result, nil
}

func (m *Member) approve(ctx context.Context, key, id string, options Options) (*Result, error) {
	if !options.Yes && options.ConfirmRequest == nil {
		return nil, &Error{Class: BadInput, Err: ErrMustAsk}
	}
	var wanted *taskID
	if id != "" {
		parsed, err := parseTaskID(id)
		if err != nil {
			return nil, err
		}
		wanted = &parsed
	}
	k, connection, err := m.openKey(ctx, key, options)
	if err != nil {
		return nil, err
	}
	defer closeRelay(connection)

	requests := &requestList{member: m, key: k, relay: connection, wanted: wanted, passedOver: options.Trace.PassedOver}
	defer requests.close()
	c, release, err := requests.await(ctx, options)
	if err != nil {
		return nil, requests.explain(inTime(ctx, err, Wait{For: "a request"}))
	}
	defer release()
	if c.held != nil {
		return m.decide(ctx, k, c.held, options)
	}
	if c.objection == nil && c.request.Payload.Kind != kindProposal {
		if err := k.checkDetach(options); err != nil {
			return nil, err
		}
		c.objection = m.checkBans(k, c.request.From)
	}
	t, err := m.newSigningTask(Approving, k, &c.request, connection, options)
	if err != nil {
		return nil, err
	}
	t.channel = c.channel // where a no must go
	if c.objection != nil {
		return nil, t.fail(ctx, c.objection)
	}

	shown := c.request.describe(k)
	// What is signed must not change after it was shown.
	shown.Payload.Data, shown.Payload.Path = bytes.Clone(shown.Payload.Data), slices.Clone(shown.Payload.Path)
	shown.Payload.Params = maps.Clone(shown.Payload.Params)
	if shown.Summary != nil {
		shown.Summary.Content = bytes.Clone(shown.Summary.Content)
	}
	if err := options.show(shown); err != nil {
		return nil, err
	}
	if !options.Yes {
		asking, cancel := context.WithDeadline(ctx, shown.Expires)
		defer cancel()
		yes, err := options.ConfirmRequest(asking, shown)
		// A person takes time, and the request may have ended meanwhile.
		if ctx.Err() == nil {
			updateErr := requests.update(ctx, c)
			err = cmp.Or(updateErr, c.closed, err)
		}
		if err != nil {
			return nil, inTime(ctx, err, Wait{For: "an answer"})
		}
		if !yes {
			return nil, t.fail(ctx, failf(Refused, "the request was %w", ErrDeclined))
		}
	}
	// Another command may have renewed the shares during the wait.
	if current, err := m.loadKey(key); err != nil || current.Transcript != k.Transcript {
		return nil, cmp.Or(err, error(failf(Refused, "the key has had new shares since this request, which ended with the old ones")))
	}
	result := new(Result)
	if shown.Proposal != nil {
		result.Key, err = m.follow(ctx, k, &c.request, connection, options)
	} else if err = c.request.work.checkOverrides(options); err == nil {
		result.Signature, err = t.sign(ctx, k, &c.request)
	}
	return result, err
}

// Requests lists the requests for a key that [Member.Approve] would offer, oldest first.
func (m *Member) Requests(ctx context.Context, key string, options Options) ([]Request, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	open, err := m.requests(ctx, key, options)
	if err != nil {
		return nil, classify(inTime(ctx, err, Wait{For: "the relay"}))
	}
	return open, nil
}

func (m *Member) requests(ctx context.Context, key string, options Options) ([]Request, error) {
	k, err := m.loadKey(key)
	if err != nil {
		return nil, err
	}
	connection, err := options.connect(string(k.Via), relay.Open)
	if err != nil {
		return nil, err
	}
	defer closeRelay(connection)
	if k, err = m.settle(ctx, connection, k); err != nil {
		return nil, err
	}
	requests := &requestList{member: m, key: k, relay: connection, passedOver: options.Trace.PassedOver}
	defer requests.close()
	var open []Request
	for _, held := range m.heldRequests(k) {
		if shown, _, err := held.describe(m, k); err == nil {
			open = append(open, shown)
		}
	}
	err = requests.scan(ctx, func(c *candidate) (bool, error) {
		if c.objection == nil {
			open = append(open, c.request.describe(k))
		}
		return false, nil
	})
	return open, err
}
