package request

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/payload"
)

// KindProposal is the kind of a payload that asks for new shares, not for a signature.
const KindProposal payload.Purpose = "proposal"

// A Change is what a reshare does to a group. Package member documents the fields.
type Change struct {
	Remove    []string
	Add       []roster.Peer
	Threshold int
	Scheme    string
}

// A Proposal is a member's wish for new shares of a key.
type Proposal struct {
	Origin roster.Origin
	// Keep and Add are the new group, and Remove is who leaves it.
	Keep, Add, Remove       []roster.Peer
	OldThreshold, Threshold int
	OldScheme, Scheme       string
}

// An Invitation is a proposal's data. It gives the old members the offer and its channel, but not the pass
// that newcomers need.
type Invitation struct {
	_      struct{} `cbor:",toarray"`
	Offer  roster.Offer
	Secret [16]byte
}

// NextOffer works out the new group.
func NextOffer(k *home.Key, creator string, origin roster.Origin, change Change) (roster.Offer, error) {
	own, err := k.Open()
	if err != nil {
		return roster.Offer{}, err
	}
	s := &roster.Source{Origin: origin, Epoch: k.Epoch, Parent: k.Transcript, Attempt: clock.Now()}
	if own.Shamir != nil {
		s.Public = own.Shamir.Public().Marshal()
	}
	for _, other := range k.Others {
		s.Attempt = max(s.Attempt, other.Roster.Offer.Attempt()+1)
	}
	staying := slices.Clone(k.Roster.Seats)
	for _, name := range change.Remove {
		i := slices.IndexFunc(staying, func(s roster.Seat) bool { return roster.SameName(s.Name, roster.CleanName(name)) })
		if i < 0 {
			return roster.Offer{}, fault.BadInput.Errorf("%q is not a member of %s, or is removed twice", name, k.Name)
		}
		staying = slices.Delete(staying, i, i+1)
	}
	for _, member := range staying {
		s.Keep = append(s.Keep, roster.Peer{Name: member.Name, Identity: member.Identity})
	}
	for _, peer := range change.Add {
		s.Add = append(s.Add, roster.Peer{Name: roster.CleanName(peer.Name), Identity: peer.Identity})
	}
	o := k.Roster.Offer
	if to := cmp.Or(change.Scheme, o.Scheme); to != o.Scheme {
		if _, err := schemes.Curves(to); err != nil {
			return roster.Offer{}, err
		}
		if origin != roster.Reshared || !schemes.MayBecome(o.Scheme, to) {
			return roster.Offer{}, fault.BadInput.Errorf("a reshare can move a key only from one ECDSA scheme to another, not from %s to %s", o.Scheme, to)
		}
		o.Scheme = to
	}
	o.Source, o.Creator, o.Seats, o.Threshold = s, creator, len(s.Keep)+len(s.Add), cmp.Or(change.Threshold, o.Threshold)
	return o, o.Check()
}

// ReadProposal is each member's own check that a proposal is about its key as it is now.
func ReadProposal(k *home.Key, r *Request) (p Invitation, shown *Proposal, err error) {
	if wire.Unmarshal(r.Payload.Data, &p) != nil || !p.Offer.Source.Renews() || len(r.Payload.Path) > 0 || r.Payload.Prehashed || len(r.Payload.Params) > 0 {
		return p, nil, fault.Refused.Errorf("this release cannot read the proposal")
	}
	s := p.Offer.Source
	shown = &Proposal{
		Origin: s.Origin, OldThreshold: k.Roster.Offer.Threshold, Threshold: p.Offer.Threshold,
		OldScheme: k.Roster.Offer.Scheme, Scheme: p.Offer.Scheme,
	}
	change := Change{Threshold: p.Offer.Threshold, Scheme: p.Offer.Scheme}
	for _, member := range k.Roster.Seats {
		if s.Keeps(member) {
			shown.Keep = append(shown.Keep, roster.Peer{Name: member.Name, Identity: member.Identity})
		} else {
			shown.Remove = append(shown.Remove, roster.Peer{Name: member.Name, Identity: member.Identity})
			change.Remove = append(change.Remove, member.Name)
		}
	}
	for _, newcomer := range s.Add {
		change.Add = append(change.Add, roster.Peer{Name: newcomer.Name, Identity: newcomer.Identity})
	}
	shown.Add = change.Add
	// Rebuilding the offer from what will be shown proves that it has nothing else.
	want, err := NextOffer(k, r.Requester(k), s.Origin, change)
	if err == nil {
		// An attempt from the far future would outrank every later try.
		want.Expires, want.Source.Attempt = r.Announcement.Expires, min(s.Attempt, want.Source.Attempt+clock.Slack)
	}
	if err != nil || !bytes.Equal(wire.Marshal(want), wire.Marshal(p.Offer)) {
		return p, nil, fault.Refused.Errorf("the proposal does not fit this member's key at epoch %d", k.Epoch)
	}
	if slices.ContainsFunc(k.Others, func(other *home.Key) bool { return other.Epoch > k.Epoch && other.Roster.Offer.Attempt() >= s.Attempt }) {
		return p, nil, home.ErrOvertaken(k.Name)
	}
	return p, shown, nil
}
