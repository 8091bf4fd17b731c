package member

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/relay"
)

// kindProposal is the kind of a payload that asks for new shares, not for a signature.
const kindProposal Purpose = "proposal"

const clockSlack = instant(24 * time.Hour / time.Millisecond)

// A Change is what a reshare does to a group. Removing and adding one name
// replaces that member, which is also how a lost share is repaired.
type Change struct {
	Remove []string
	// Add lists the newcomers, who join by invite. One with a zero Identity is
	// matched by name alone, and the members then confirm the roster.
	Add []Peer
	// Threshold is the new number of signers needed; 0 keeps it.
	Threshold int
	// Scheme moves an ECDSA key to another ECDSA scheme; empty keeps it.
	Scheme string
}

// A Proposal is a member's wish for new shares of a key.
type Proposal struct {
	Origin Origin
	// Keep and Add are the new group, and Remove is who leaves it.
	Keep, Add, Remove       []Peer
	OldThreshold, Threshold int
	OldScheme, Scheme       string
}

// A proposal gives the old members the offer and its channel, but not the pass
// that newcomers need.
type proposal struct {
	_      struct{} `cbor:",toarray"`
	Offer  offer
	Secret [16]byte
}

// Refresh gives every member a new share of the same key, so that shares stolen
// before and after it do not fit together. All members must approve.
func (m *Member) Refresh(ctx context.Context, key string, options Options) (*Key, error) {
	return m.propose(ctx, key, Refreshed, Change{}, options)
}

// Reshare moves a key to a changed group, all or nothing. Everyone in the new
// group must take part, and a quorum of the old. [Trace.Invite] gets the invite
// for newcomers. It revokes nothing: a quorum of old shares still makes the key.
func (m *Member) Reshare(ctx context.Context, key string, change Change, options Options) (*Key, error) {
	return m.propose(ctx, key, Reshared, change, options)
}

func (m *Member) propose(ctx context.Context, key string, origin Origin, change Change, options Options) (*Key, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	k, connection, err := m.openKey(ctx, key, options)
	if err != nil {
		return nil, classify(err)
	}
	defer closeRelay(connection)
	renewed, err := m.lead(ctx, k, origin, change, connection, options)
	if err != nil {
		return nil, classify(err)
	}
	return renewed, nil
}

func (m *Member) lead(ctx context.Context, k *keyRecord, origin Origin, change Change, connection relay.Relay, options Options) (*Key, error) {
	o, err := k.nextOffer(k.own(m.Identity()).Name, origin, change)
	if err == nil && len(change.Add) > 0 {
		err = options.canConfirmGroup()
	}
	if err != nil {
		return nil, err
	}
	o.Expires = instantOf(options.expiry(ctx))
	i := newInvite(m.Identity(), connection)
	r := m.newRequest(payloadBody{Kind: kindProposal, Data: wire.Marshal(proposal{Offer: o, Secret: i.Secret})}, o.Expires)
	release, err := m.vault.Claim(vault.Tasks, r.id().String())
	if err != nil {
		return nil, err
	}
	defer release()
	f, err := m.startRenewal(TaskKind(origin), k, r, &o, i, connection, options)
	if err != nil {
		return nil, err
	}
	f.open()
	f.task.post(k.requestChannel(r.id()), kindPayload, nil, wire.Marshal(r.Payload))
	f.task.post(k.channel(), kindAnnouncement, nil, wire.Marshal(r.Announcement))
	showInvite := f.task.afterPublish
	f.task.afterPublish = func() {
		report(options.Trace.Request, r.describe(k))
		if showInvite != nil {
			showInvite()
		}
	}
	return f.finish(ctx)
}

// nextOffer works out the new group.
func (k *keyRecord) nextOffer(creator string, origin Origin, change Change) (offer, error) {
	h, err := k.open()
	if err != nil {
		return offer{}, err
	}
	s := &source{Origin: origin, Epoch: k.Epoch, Parent: k.Transcript, Attempt: now()}
	if h.share != nil {
		s.Public = h.share.Public().Marshal()
	}
	for _, other := range k.Others {
		s.Attempt = max(s.Attempt, other.epoch().attempt()+1)
	}
	staying := slices.Clone(k.Roster.Seats)
	for _, name := range change.Remove {
		i := slices.IndexFunc(staying, func(s seat) bool { return sameName(s.Name, cleanName(name)) })
		if i < 0 {
			return offer{}, failf(BadInput, "%q is not a member of %s, or is removed twice", name, k.Name)
		}
		staying = slices.Delete(staying, i, i+1)
	}
	for _, member := range staying {
		s.Keep = append(s.Keep, expectation{Name: member.Name, Identity: member.Identity})
	}
	for _, peer := range change.Add {
		s.Add = append(s.Add, expectation{Name: cleanName(peer.Name), Identity: peer.Identity})
	}
	o := k.Roster.Offer
	if to := cmp.Or(change.Scheme, o.Scheme); to != o.Scheme {
		if _, err := Curves(to); err != nil {
			return offer{}, err
		}
		if origin != Reshared || !mayBecome(o.Scheme, to) {
			return offer{}, failf(BadInput, "a reshare can move a key only from one ECDSA scheme to another, not from %s to %s", o.Scheme, to)
		}
		o.Scheme = to
	}
	o.Source, o.Creator, o.Seats, o.Threshold = s, creator, len(s.Keep)+len(s.Add), cmp.Or(change.Threshold, o.Threshold)
	return o, o.check()
}

// readProposal is each member's own check that a proposal is about its key as it is now.
func (k *keyRecord) readProposal(r *request) (p proposal, shown *Proposal, err error) {
	if wire.Unmarshal(r.Payload.Data, &p) != nil || !p.Offer.Source.renews() || len(r.Payload.Path) > 0 || r.Payload.Prehashed || len(r.Payload.Params) > 0 {
		return p, nil, failf(Refused, "this release cannot read the proposal")
	}
	s := p.Offer.Source
	shown = &Proposal{
		Origin: s.Origin, OldThreshold: k.Roster.Offer.Threshold, Threshold: p.Offer.Threshold,
		OldScheme: k.Roster.Offer.Scheme, Scheme: p.Offer.Scheme,
	}
	change := Change{Threshold: p.Offer.Threshold, Scheme: p.Offer.Scheme}
	for _, member := range k.Roster.Seats {
		if s.keeps(member) {
			shown.Keep = append(shown.Keep, Peer{member.Name, member.Identity})
		} else {
			shown.Remove = append(shown.Remove, Peer{member.Name, member.Identity})
			change.Remove = append(change.Remove, member.Name)
		}
	}
	for _, newcomer := range s.Add {
		change.Add = append(change.Add, Peer{newcomer.Name, newcomer.Identity})
	}
	shown.Add = change.Add
	// Rebuilding the offer from what will be shown proves that it holds nothing else.
	want, err := k.nextOffer(r.requester(k), s.Origin, change)
	if err == nil {
		// An attempt from the far future would outrank every later try.
		want.Expires, want.Source.Attempt = r.Announcement.Expires, min(s.Attempt, want.Source.Attempt+clockSlack)
	}
	if err != nil || !bytes.Equal(wire.Marshal(want), wire.Marshal(p.Offer)) {
		return p, nil, failf(Refused, "the proposal does not fit this member's key at epoch %d", k.Epoch)
	}
	if slices.ContainsFunc(k.Others, func(other *keyRecord) bool { return other.Epoch > k.Epoch && other.epoch().attempt() >= s.Attempt }) {
		return p, nil, errOvertaken(k.Name)
	}
	return p, shown, nil
}

// follow takes part in a proposal that this member has approved.
func (m *Member) follow(ctx context.Context, k *keyRecord, r *request, connection relay.Relay, options Options) (*Key, error) {
	p, _, err := k.readProposal(r)
	if err != nil {
		return nil, err
	}
	f, err := m.startRenewal(Approving, k, r, &p.Offer, &invite{Creator: r.From, Secret: p.Secret}, connection, options)
	if err != nil {
		return nil, err
	}
	f.askForSeat()
	return f.finish(ctx)
}

func (m *Member) startRenewal(kind TaskKind, k *keyRecord, r *request, o *offer, i *invite, connection relay.Relay, options Options) (*founding, error) {
	tasks, _ := m.Tasks() // a damaged task cannot go on
	for _, other := range tasks {
		// A task that holds a confirmed share is past the point where two could collide.
		if other.Key == k.Name && other.makesShares && !other.Expires.IsZero() && other.State != Expired {
			return nil, &Error{Class: Refused, Task: other.ID, Err: errors.New("this home is already in a refresh or reshare of " + k.Name)}
		}
	}
	own := k.own(m.Identity())
	record := taskRecord{ID: r.id(), Kind: kind, Key: k.Name, Expires: o.Expires, Invite: i}
	state := foundingState{As: own.Name, Offer: o, Dealt: k.Share, Dealer: k.Roster.index(own.Identity) + 1, Parent: &k.Roster}
	return m.newFounding(record, state, connection, options)
}

func (m *Member) newRequest(payload payloadBody, expires instant) *request {
	r := &request{From: m.Identity(), Payload: payload, Announcement: announcement{Created: now(), Expires: expires, Payload: payload.digest()}}
	hedge.Read(r.Announcement.Fresh[:])
	return r
}
