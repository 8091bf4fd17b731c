package approval

import (
	"context"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
)

// describePending decodes the payload again, so that the person trusts nothing that the service has said of it.
func describePending(h *home.Home, k *home.Key, pending *home.Pending) (request.Shown, *work.Work, error) {
	w, err := h.Prepare(k, pending.Payload)
	shown := request.Shown{
		ID: pending.ID.String(), Key: k.Name, From: pending.From, Payload: pending.Payload, Summary: w.Summary(), ForService: true,
		Created: pending.Created.Time(), Expires: pending.Expires.Time(),
	}
	return shown, w, err
}

func decide(ctx context.Context, h *home.Home, k *home.Key, pending *home.Pending, options task.Options) (*task.Result, error) {
	shown, w, err := describePending(h, k, pending)
	if err != nil {
		return nil, err
	}
	if err := options.Show(shown); err != nil {
		return nil, err
	}
	yes := options.Yes
	if !yes {
		if yes, err = options.ConfirmRequest(ctx, shown); err != nil {
			return nil, fault.InTime(ctx, err, "an answer")
		}
	}
	decision := home.Declined
	if yes {
		if decision, err = home.Approved, work.CheckOverrides(w.Summary(), options.Allow); err != nil {
			return nil, err
		}
	}
	err = h.Decide(pending.ID, decision)
	if err == nil && !yes {
		err = fault.Refused.Errorf("the request was %w", task.ErrDeclined)
	}
	if err != nil {
		return nil, err
	}
	return &task.Result{Released: &shown}, nil
}
