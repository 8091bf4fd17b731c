package member

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/wire"
)

const (
	kindOffer     = "offer"
	kindJoin      = "join"
	kindRejection = "rejection"
	kindRoster    = "roster"

	maxSeatingLetter = 64 << 10
	maxJoins         = 1024
)

// seatingLetters is what the invite's channel holds. It is read again on a resume.
type seatingLetters struct {
	offer, roster []byte
	joins         []seat
	rejection     *string
}

func (f *founding) ownSeat() seat {
	return seat{Name: f.state.As, Identity: f.task.member.Identity(), Ticket: f.task.record.ID}
}

func (f *founding) showInvite() {
	f.task.afterPublish = func() { report(f.task.options.Trace.Invite, f.task.record.Invite.encode()) }
}

func (f *founding) creatorName() string {
	if f.state.Offer != nil {
		return f.state.Offer.Creator
	}
	var o offer
	if wire.Unmarshal(f.heard.offer, &o) == nil && checkName("name", o.Creator) == nil {
		return o.Creator
	}
	return "the creator"
}

func (f *founding) blameCreator(cause error) error {
	return misbehaved([]string{f.creatorName()}, cause)
}

func (f *founding) hearSeating(letter ceremony.Letter) error {
	if len(letter.Body) > maxSeatingLetter {
		return nil
	}
	if letter.Kind == kindJoin {
		var s seat
		valid := wire.Unmarshal(letter.Body, &s) == nil && s.Identity == letter.From && checkName("name", s.Name) == nil
		if valid && !slices.Contains(f.heard.joins, s) && len(f.heard.joins) < maxJoins {
			f.heard.joins = append(f.heard.joins, s)
		}
	}
	if letter.From != f.task.record.Invite.Creator {
		return nil
	}
	switch letter.Kind {
	case kindOffer:
		return f.hearOnce(&f.heard.offer, letter)
	case kindRoster:
		return f.hearOnce(&f.heard.roster, letter)
	case kindRejection:
		if bytes.Equal(letter.Subject, wire.Marshal(f.ownSeat())) {
			f.heard.rejection = new(string(letter.Body))
		}
	}
	return nil
}

func (f *founding) hearOnce(heard *[]byte, letter ceremony.Letter) error {
	if *heard != nil && !bytes.Equal(*heard, letter.Body) {
		return f.blameCreator(fmt.Errorf("two different %ss were signed for one invite", letter.Kind))
	}
	*heard = letter.Body
	return nil
}

// present lists those who asked for a seat and have not left.
func (f *founding) present() []seat {
	return slices.DeleteFunc(slices.Clone(f.heard.joins), f.left)
}

func (f *founding) left(s seat) bool { return f.task.heardStop(sender{s.Identity, s.Ticket}) }

// seatNewcomers is the creator's side: first come, first served.
func (f *founding) seatNewcomers() (moved bool) {
	t, state := f.task, &f.state
	state.Seats = slices.DeleteFunc(state.Seats, f.left)
	for _, s := range f.present() {
		if len(state.Seats) == state.Offer.Seats || slices.Contains(state.Seats, s) || slices.Contains(state.TurnedAway, s) {
			continue
		}
		reason := s.conflict(state.Seats)
		if len(state.Expect) > 0 && !f.expects(s) {
			reason = "this name or identity is not among the expected members"
		}
		if reason == "" {
			state.Seats = append(state.Seats, s)
			continue
		}
		if len(state.TurnedAway) == maxJoins {
			continue // they time out instead, and the saved state stays small
		}
		state.TurnedAway = append(state.TurnedAway, s)
		t.post(t.channel, kindRejection, wire.Marshal(s), []byte(reason))
		moved = true
	}
	if len(state.Seats) < state.Offer.Seats {
		return moved
	}
	f.setRoster(roster{Offer: *state.Offer, Seats: slices.SortedFunc(slices.Values(state.Seats), compareSeats)})
	t.post(t.channel, kindRoster, nil, wire.Marshal(state.Roster))
	return true
}

func (f *founding) expects(s seat) bool {
	return slices.ContainsFunc(f.state.Expect, func(e expectation) bool { return e.matches(s) })
}

// takeSeat is a newcomer's side.
func (f *founding) takeSeat() (moved bool, err error) {
	switch {
	case f.heard.rejection != nil:
		return false, failf(Refused, "%s gave %s no seat, saying %.200q", f.creatorName(), f.state.As, *f.heard.rejection)
	case f.heard.roster != nil && f.heard.offer != nil:
		return true, f.acceptRoster()
	case f.heard.offer != nil && f.state.Offer == nil:
		return true, f.acceptOffer()
	}
	return false, nil
}

func (f *founding) acceptOffer() error {
	t := f.task
	var o offer
	if err := wire.Unmarshal(f.heard.offer, &o); err != nil {
		return failf(Refused, "this release cannot read the group's offer: %w", err)
	}
	if err := o.check(); err != nil {
		return failf(Refused, "the group's offer cannot be taken: %w", err)
	}
	if o.Expires.passed() {
		return failf(Refused, "the invite has expired; ask %s for a new one", o.Creator)
	}
	name := cmp.Or(f.state.Name, o.Name)
	if err := cmp.Or(checkExpectedCount(f.state.Expect, o.Seats), t.member.checkNameIsFree(name)); err != nil {
		t.saved = false // resuming would only meet the same mistake
		return err
	}
	f.state.Offer = &o
	t.record.Key, t.record.Expires, t.recordCurrent = name, o.Expires, false
	t.post(t.channel, kindJoin, nil, wire.Marshal(f.ownSeat()))
	return nil
}

func (f *founding) acceptRoster() error {
	var r roster
	err := wire.Unmarshal(f.heard.roster, &r)
	if f.state.Offer == nil || err == nil && !slices.Contains(r.Seats, f.ownSeat()) {
		return failf(Refused, "the invite is spent: the group is full")
	}
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return f.blameCreator(fmt.Errorf("invalid roster: %w", err))
	}
	creator := r.index(f.task.record.Invite.Creator)
	if r.Offer != *f.state.Offer || creator < 0 || r.Seats[creator].Name != r.Offer.Creator {
		return f.blameCreator(errors.New("the roster differs from the offer"))
	}
	for _, s := range r.Seats {
		if len(f.state.Expect) > 0 && s != f.ownSeat() && !f.expects(s) {
			return failf(Refused, "the roster has a member who was not expected: %s, with the identity %s", s.Name, s.Identity)
		}
	}
	f.setRoster(r)
	f.task.reread = true
	return nil
}

func (f *founding) waitingForSeats() Wait {
	names := []string{f.state.Offer.Creator, f.state.As}
	present := f.state.Seats
	if f.task.record.Kind == Joining {
		present = f.present()
	}
	for _, s := range present {
		names = append(names, s.Name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	var missing []string
	for _, e := range f.state.Expect {
		if !slices.ContainsFunc(names, func(name string) bool { return sameName(name, e.Name) }) {
			missing = append(missing, e.Name)
		}
	}
	switch empty := f.state.Offer.Seats - len(names); {
	case len(missing) > 0:
		return waitFor(missing, "join")
	case empty > 0:
		return Wait{For: fmt.Sprintf("%d more to join %s", empty, listNames(names))}
	}
	return waitFor([]string{f.state.Offer.Creator}, "send the roster")
}
