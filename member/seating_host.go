package member

import (
	"slices"

	"github.com/tutti/tutti/internal/base/wire"
)

// open is the creator's first step.
func (f *founding) open() {
	f.state.Seats = []seat{f.ownSeat()}
	f.task.post(f.task.channel, kindOffer, nil, wire.Marshal(f.state.Offer))
	f.showInvite()
}

func (f *founding) showInvite() {
	if s := f.state.Offer.Source; !s.renews() || len(s.Add) > 0 {
		f.task.afterPublish = func() { report(f.task.options.Trace.Invite, f.task.record.Invite.encode()) }
	}
}

// split tells those who will hold a share from old members who only help to deal.
func (o offer) split(seats []seat) (holders, leavers []seat) {
	for _, s := range seats {
		if o.Source.renews() && s.Dealer > 0 && !o.Source.keeps(s) {
			leavers = append(leavers, s)
		} else {
			holders = append(holders, s)
		}
	}
	return holders, leavers
}

// seatNewcomers is the creator's side: first come, first served.
func (f *founding) seatNewcomers() (moved bool) {
	t, state := f.task, &f.state
	state.Seats = slices.DeleteFunc(state.Seats, f.left)
	for _, s := range f.present() {
		if f.isComplete() || slices.Contains(state.Seats, s) || slices.Contains(state.TurnedAway, s) {
			continue
		}
		if reason := f.objection(s); reason == "" {
			state.Seats = append(state.Seats, s)
		} else if len(state.TurnedAway) < maxJoins { // the rest time out, and the saved state stays small
			state.TurnedAway = append(state.TurnedAway, s)
			t.post(t.channel, kindRejection, wire.Marshal(s), []byte(reason))
			moved = true
		}
	}
	if !f.isComplete() {
		return moved
	}
	holders, leavers := state.Offer.split(state.Seats)
	// Every party can stop a run, so a member on the way out takes part only if needed.
	quorum, _ := state.Offer.quorum()
	needed := max(quorum-countDealers(holders), 0)
	if slices.Contains(leavers, f.ownSeat()) {
		needed = max(needed, 1)
	}
	slices.SortFunc(holders, compareSeats)
	f.setRoster(roster{Offer: *state.Offer, Seats: holders, Leavers: leavers[:needed]})
	t.post(t.channel, kindRoster, nil, wire.Marshal(state.Roster))
	return true
}

func (f *founding) isComplete() bool {
	holders, _ := f.state.Offer.split(f.state.Seats)
	if len(holders) < f.state.Offer.Seats {
		return false
	}
	quorum, _ := f.state.Offer.quorum()
	return countDealers(f.state.Seats) >= quorum
}

// objection says why s gets no seat, or is empty.
func (f *founding) objection(s seat) string {
	o := *f.state.Offer
	quorum, oldHolders := o.quorum()
	holders, _ := o.split(f.state.Seats)
	_, leaving := o.split([]seat{s})
	isOldMember := o.Source.renews() && (o.Source.keeps(s) || s.Dealer > 0)
	switch {
	case s.Dealer < 0 || s.Dealer > oldHolders || f.state.Parent != nil && !dealersAreFrom(*f.state.Parent, s):
		return "it claims an old share that is not its own"
	case !isOldMember && !f.heard.invited[s]:
		return "it did not come with the invite"
	case len(f.state.Expect) > 0 && !anyMatches(f.state.Expect, s), o.Source.renews() && leaving == nil && !o.Source.lists(s):
		return "this name or identity is not among the expected members"
	case o.Source != nil && o.Source.Origin != Reshared && s.Dealer == 0 && o.Seats-len(holders) <= quorum-countDealers(holders):
		return "the seats that are left are needed for holders of an old share"
	case s.clash(f.state.Seats) != "" || leaving != nil:
		return s.clash(f.state.Seats)
	}
	return s.conflict(holders)
}
