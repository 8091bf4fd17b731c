package keygen

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/relay"
)

// Propose asks the group for a refresh or reshare, and leads it.
func Propose(ctx context.Context, h *home.Home, key string, origin roster.Origin, change request.Change, options task.Options) (*home.Key, error) {
	k, connection, err := OpenKey(ctx, h, key, options)
	if err != nil {
		return nil, err
	}
	defer task.CloseRelay(connection)
	o, err := request.NextOffer(k, k.Own(h.ID()).Name, origin, change)
	if err == nil && len(change.Add) > 0 {
		err = canConfirmGroup(options)
	}
	if err != nil {
		return nil, err
	}
	o.Expires = options.Expiry(ctx)
	i := roster.NewInvite(h.ID(), connection)
	r := request.New(h, work.Payload{Kind: request.KindProposal, Data: wire.Marshal(request.Invitation{Offer: o, Secret: i.Secret})}, o.Expires)
	release, err := task.Claim(h, r.ID())
	if err != nil {
		return nil, err
	}
	defer release()
	g, err := startRenewal(h, task.Kind(origin), k, r, &o, i, connection, options)
	if err != nil {
		return nil, err
	}
	g.open()
	g.task.Post(request.Channel(k, r.ID()), request.KindPayload, nil, wire.Marshal(r.Payload))
	g.task.Post(k.Channel(), request.KindAnnouncement, nil, wire.Marshal(r.Announcement))
	showInvite := g.task.AfterPublish
	g.task.AfterPublish = func() {
		task.Report(options.Trace.Request, r.Describe(k))
		if showInvite != nil {
			showInvite()
		}
	}
	return g.finish(ctx)
}

// Follow takes part in a proposal that this member has approved.
func Follow(ctx context.Context, h *home.Home, k *home.Key, r *request.Request, connection relay.Relay, options task.Options) (*home.Key, error) {
	p, _, err := request.ReadProposal(k, r)
	if err != nil {
		return nil, err
	}
	g, err := startRenewal(h, task.Approving, k, r, &p.Offer, &roster.Invite{Creator: r.From, Secret: p.Secret}, connection, options)
	if err != nil {
		return nil, err
	}
	g.askForSeat()
	return g.finish(ctx)
}

func startRenewal(h *home.Home, kind task.Kind, k *home.Key, r *request.Request, o *roster.Offer, i *roster.Invite, connection relay.Relay, options task.Options) (*generation, error) {
	tasks, _ := task.List(h) // a damaged task cannot go on
	for _, other := range tasks {
		// A task that holds a confirmed share is past the point where two could collide.
		if other.Key == k.Name && other.MakesShares && !other.Expires.IsZero() && other.State != task.Expired {
			return nil, &fault.Error{Class: fault.Refused, Task: other.ID, Err: errors.New("this home is already in a refresh or reshare of " + k.Name)}
		}
	}
	own := k.Own(h.ID())
	record := task.Record{ID: r.ID(), Kind: kind, Key: k.Name, Expires: o.Expires, Invite: i}
	s := state{As: own.Name, Offer: o, Dealt: k.Share, Dealer: k.Roster.Index(own.Identity) + 1, Parent: &k.Roster}
	return newGeneration(h, record, s, connection, options)
}
