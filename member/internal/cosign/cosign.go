// Package cosign takes a member's turn at a PSBT that wallets pass among themselves,
// and keeps its secret nonces between turns.
package cosign

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/bip373"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
)

// Turn shows and confirms the payload, and adds what this member can. Nothing is returned before the nonces are saved.
func Turn(ctx context.Context, h *home.Home, name string, p work.Payload, options task.Options) (progress bip373.Progress, err error) {
	signer, err := open(h, name)
	if err != nil {
		return progress, err
	}
	if p.Kind != bitcoin.Purpose || p.Prehashed || len(p.Path) > 0 {
		return progress, fault.BadInput.Errorf("only a PSBT, without a path, can be co-signed")
	}
	if err := p.CheckSize(); err != nil {
		return progress, err
	}
	signer.Wallets = h.KnownWallets(name)
	reading, err := signer.Read(payload.Request{Data: p.Data, Params: p.Params})
	if err != nil {
		return progress, err
	}
	if err := confirm(ctx, request.Shown{Key: roster.CleanName(name), Payload: p, Summary: new(reading.Summary())}, options); err != nil {
		return progress, err
	}
	err = withNonces(h, reading.BookName(signer), options, func(book *bip373.NonceBook) (err error) {
		progress, err = reading.Contribute(book)
		return err
	})
	if err == nil {
		err = reading.Finish(&progress)
	}
	return progress, err
}

// open prefers a participant key: a group's key that took its name later can still sign with its group.
func open(h *home.Home, name string) (*bip373.Cosigner, error) {
	r, err := h.Participant(name)
	if err == nil {
		defer clear(r.Secret[:])
		return r.Cosigner()
	}
	if !errors.Is(err, home.ErrNoKey) {
		return nil, err
	}
	k, own, err := h.ConfirmedShare(name)
	switch {
	case err != nil:
		return nil, err
	case !own.Scheme.Aggregates:
		return nil, fault.Refused.Errorf("%w, and the scheme of %s is %s", bip373.ErrOtherScheme, k.Name, own.Scheme.Name)
	case k.Roster.Offer.Purpose != bitcoin.Purpose:
		return nil, work.WrongPurpose(k.Roster.Offer.Purpose, bitcoin.Purpose)
	}
	return bip373.NewGroupCosigner(own.OwnKey(custody.Grant()), own.PayloadKey()), nil
}

func confirm(ctx context.Context, shown request.Shown, options task.Options) error {
	// The check comes first, since the user's function could change the summary.
	refusal := work.CheckOverrides(shown.Summary, options.Allow)
	if task.Report(options.Trace.Request, shown); refusal != nil || options.Yes {
		return refusal
	}
	if options.ConfirmRequest == nil {
		return fault.BadInput.Wrap(task.ErrMustAsk)
	}
	agreed, err := options.ConfirmRequest(ctx, shown)
	if err == nil && !agreed {
		err = fault.Refused.Errorf("%w, so nothing was added to the PSBT", task.ErrDeclined)
	}
	return fault.InTime(ctx, err, "an answer")
}
