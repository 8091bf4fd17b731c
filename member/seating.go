package member

import (
	"bytes"
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/share"
)

const (
	kindOffer     = "offer"
	kindJoin      = "join"
	kindRejection = "rejection"
	kindRoster    = "roster"

	maxSeatingLetter = 256 << 10
	maxJoins         = 1024
	maxJoinsEach     = 16
)

// seatingLetters is what the invite's channel holds. It is read again on a resume.
type seatingLetters struct {
	offer, roster []byte
	joins         []seat
	// invited holds the seats whose voucher is right.
	invited   map[seat]bool
	rejection *string
}

func (f *founding) ownSeat() seat {
	return seat{Name: f.state.As, Identity: f.task.member.Identity(), Ticket: f.task.record.ID, Dealer: f.state.Dealer}
}

func (f *founding) askForSeat() {
	t := f.task
	t.post(t.channel, kindJoin, t.record.Invite.voucher(f.ownSeat()), wire.Marshal(f.ownSeat()))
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
		valid := wire.Unmarshal(letter.Body, &s) == nil && s.Identity == letter.From && checkName("name", s.Name) == nil && isIdentity(s.Identity)
		if valid {
			f.hearJoin(s, subtle.ConstantTimeCompare(letter.Subject, f.task.record.Invite.voucher(s)) == 1)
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

// hearJoin keeps room for the invited and for old members, since a member who
// is being removed knows the channel and could flood it.
func (f *founding) hearJoin(s seat, invited bool) {
	limit := maxJoins / 4
	if invited || f.state.Parent != nil && f.state.Parent.index(s.Identity) >= 0 {
		limit = maxJoins
	}
	own := 0
	for _, other := range f.heard.joins {
		if other.Identity == s.Identity {
			own++
		}
	}
	if own < maxJoinsEach && len(f.heard.joins) < limit && !slices.Contains(f.heard.joins, s) {
		f.heard.joins = append(f.heard.joins, s)
		f.heard.invited[s] = invited
	}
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
		return failf(Refused, "the invite has expired, so ask %s for a new one: %s", o.Creator, byThisClock(o.Expires, o.Creator))
	}
	name := cmp.Or(f.state.Name, o.Name)
	if err := cmp.Or(checkExpectedCount(f.state.Expect, o.Seats), t.member.checkNameIsFree(name, o), f.checkSource(o)); err != nil {
		t.saved = false // resuming would only meet the same mistake
		return err
	}
	f.state.Offer = &o
	t.record.Key, t.record.Expires, t.recordCurrent = name, o.Expires, false
	f.askForSeat()
	return nil
}

// checkSource holds an offer to what this newcomer knows of the key from elsewhere.
func (f *founding) checkSource(o offer) error {
	if len(f.state.PublicKey) > 0 && !bytes.Equal(f.state.PublicKey, o.oldKey()) {
		return failf(Refused, "the group is not sharing the key %x", f.state.PublicKey)
	}
	if len(f.state.Dealt) == 0 {
		return nil
	}
	own, err := share.Parse(f.state.Dealt)
	if err == nil && (o.Source == nil || o.Source.Origin != Imported || !bytes.Equal(o.Source.Public, own.Public().Marshal())) {
		err = failf(Refused, "the group is not importing the key, or the chain code, that this share belongs to")
	}
	return err
}

func (f *founding) acceptRoster() error {
	var r roster
	err := wire.Unmarshal(f.heard.roster, &r)
	if f.state.Offer == nil || err == nil && !slices.Contains(r.parties(), f.ownSeat()) {
		if f.state.Parent != nil {
			return failf(Refused, "the reshare goes ahead without this member")
		}
		return failf(Refused, "the invite is spent: the group is full")
	}
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return f.blameCreator(fmt.Errorf("invalid roster: %w", err))
	}
	creator := r.party(f.task.record.Invite.Creator)
	if !bytes.Equal(wire.Marshal(r.Offer), wire.Marshal(f.state.Offer)) || creator < 0 || r.parties()[creator].Name != r.Offer.Creator {
		return f.blameCreator(errors.New("the roster differs from the offer"))
	}
	if f.state.Parent != nil && !dealersAreFrom(*f.state.Parent, r.parties()...) {
		return f.blameCreator(errors.New("the roster has a dealer who is not that old member"))
	}
	for _, s := range r.Seats {
		if len(f.state.Expect) > 0 && s != f.ownSeat() && !anyMatches(f.state.Expect, s) {
			return failf(Refused, "the roster has a member who was not expected: %s, with the identity %s", s.Name, s.Identity)
		}
	}
	f.setRoster(r)
	f.task.reread = true
	return nil
}

func (f *founding) waitingForSeats() Wait {
	o := f.state.Offer
	present := f.state.Seats
	if !f.isHost() {
		present = append(f.present(), f.ownSeat())
	}
	holders, _ := o.split(present)
	var names []string
	if !o.Source.renews() || slices.ContainsFunc(o.Source.Keep, func(e expectation) bool { return e.Name == o.Creator }) {
		names = append(names, o.Creator)
	}
	for _, s := range holders {
		names = append(names, s.Name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	expected := f.state.Expect
	if o.Source.renews() {
		expected = slices.Concat(o.Source.Keep, o.Source.Add)
	}
	var missing []string
	for _, e := range expected {
		if !slices.ContainsFunc(names, func(name string) bool { return sameName(name, e.Name) }) {
			missing = append(missing, e.Name)
		}
	}
	switch empty := o.Seats - len(names); {
	case len(missing) > 0:
		return waitFor(missing, "join")
	case empty > 0:
		return Wait{For: fmt.Sprintf("%d more to join %s", empty, listNames(names))}
	case !f.isHost():
		return waitFor([]string{o.Creator}, "send the roster")
	case f.state.Parent != nil:
		for _, old := range f.state.Parent.Seats {
			if !slices.ContainsFunc(present, func(s seat) bool { return s.Identity == old.Identity }) {
				missing = append(missing, old.Name)
			}
		}
	}
	return Wait{For: "enough of the old members to approve", Missing: missing}
}
