package roster

import (
	"errors"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share"
)

// An Offer is the creator's letter with the terms of a new group.
type Offer struct {
	Name      string          `cbor:"1,keyasint"`
	Scheme    string          `cbor:"2,keyasint"`
	Purpose   payload.Purpose `cbor:"3,keyasint"`
	Threshold int             `cbor:"4,keyasint"`
	Seats     int             `cbor:"5,keyasint"`
	Creator   string          `cbor:"6,keyasint"`
	Expires   clock.Instant   `cbor:"7,keyasint"`
	Source    *Source         `cbor:"8,keyasint,omitempty"`
	Curve     curve.Name      `cbor:"9,keyasint"`
}

// FindScheme looks up the scheme and curve.
func (o Offer) FindScheme() (*schemes.Scheme, error) { return schemes.Find(o.Scheme, o.Curve) }

// Check passes any purpose, since another program may have made the key for a kind of its own.
func (o Offer) Check() error {
	if err := errors.Join(CheckName("key's name", o.Name), CheckName("member's name", o.Creator)); err != nil {
		return err
	}
	s, err := o.FindScheme()
	switch {
	case err != nil:
		return err
	case o.Curve != s.Curve:
		return fault.BadInput.Errorf("the offer names no curve")
	case !o.Expires.Valid():
		return fault.BadInput.Errorf("the invite's expiry is out of range")
	case o.Source != nil && s.Aggregates:
		return o.Source.check(o, s)
	case o.Seats < 2 || o.Seats > ceremony.MaxParties:
		return fault.BadInput.Errorf("a group has 2 to %d members, not %d", ceremony.MaxParties, o.Seats)
	case o.Threshold < 1 || o.Threshold > o.Seats:
		return fault.BadInput.Errorf("the threshold is the number of signers needed, so it lies between 1 and %d, not at %d", o.Seats, o.Threshold)
	case s.Aggregates && o.Threshold != o.Seats:
		return fault.BadInput.Errorf("%s needs every member to sign, so its threshold is %d, not %d", o.Scheme, o.Seats, o.Threshold)
	case s.TwoParty && (o.Seats != 2 || o.Threshold != 2):
		return fault.BadInput.Errorf("%s is for two members who both sign, not for %d of %d", o.Scheme, o.Threshold, o.Seats)
	case o.Source != nil:
		return o.Source.check(o, s)
	}
	return nil
}

// Split tells those who will hold a share from old members who only help to deal.
func (o Offer) Split(seats []Seat) (holders, leavers []Seat) {
	for _, s := range seats {
		if o.Source.Renews() && s.Dealer > 0 && !o.Source.Keeps(s) {
			leavers = append(leavers, s)
		} else {
			holders = append(holders, s)
		}
	}
	return holders, leavers
}

// Quorum is how many dealers the offer needs, and holders how many there could be.
func (o Offer) Quorum() (quorum, holders int) {
	if o.Source == nil {
		return 0, 0
	}
	old, err := share.ParsePublic(o.Source.Public)
	switch {
	case err != nil:
		return o.Seats + 1, 0
	case o.Source.Origin == Refreshed:
		return old.Holders(), old.Holders()
	}
	return old.Threshold(), old.Holders()
}

// OldKey is the public key that must come out, or nil for a new key.
func (o Offer) OldKey() []byte {
	if o.Source == nil {
		return nil
	}
	old, publicErr := share.ParsePublic(o.Source.Public)
	s, schemeErr := o.FindScheme()
	if publicErr != nil || schemeErr != nil {
		return nil
	}
	return s.PublicKey(old.Key())
}

// Attempt ranks the offer among the tries at one epoch.
func (o Offer) Attempt() clock.Instant {
	if o.Source == nil {
		return 0
	}
	return o.Source.Attempt
}

// An Origin says where a group's shares come from.
type Origin string

// The origins of shares. Those of a new key have none.
const (
	// Imported shares are dealt from a key that existed outside Tutti, whole or in shares.
	Imported  Origin = "import"
	Refreshed Origin = "refresh"
	Reshared  Origin = "reshare"
)

// A Source is the existing key from which an offer's shares are to be made.
type Source struct {
	Origin Origin `cbor:"1,keyasint"`
	// Public is the public side of the old shares.
	Public []byte `cbor:"2,keyasint"`
	// The rest is for a refresh or reshare. Epoch and Parent name the old shares.
	Epoch  uint64   `cbor:"3,keyasint"`
	Parent [32]byte `cbor:"4,keyasint"`
	// Attempt ranks this above earlier tries: it is the time, or else one more than theirs.
	Attempt clock.Instant `cbor:"5,keyasint"`
	// Keep and Add are the new group: old members by identity, and newcomers.
	Keep []Peer `cbor:"6,keyasint"`
	Add  []Peer `cbor:"7,keyasint"`
}

// Renews reports whether this is a refresh or reshare. A nil source is a new key.
func (s *Source) Renews() bool { return s != nil && s.Origin != Imported }

func (s *Source) check(o Offer, sch *schemes.Scheme) error {
	if sch.Aggregates {
		return fault.BadInput.Errorf("a %s key is made of its members' own keys, so it cannot be imported, refreshed or reshared", sch.Name)
	}
	old, err := share.ParsePublic(s.Public)
	if err != nil {
		return fault.BadInput.Errorf("the old shares' public data: %w", err)
	}
	if err := sch.CheckCurve(old); err != nil {
		return err
	}
	members := slices.Concat(s.Keep, s.Add)
	for i, member := range members {
		if err := CheckName("member's name", member.Name); err != nil {
			return err
		}
		if slices.ContainsFunc(members[:i], func(e Peer) bool { return SameName(e.Name, member.Name) }) {
			return fault.BadInput.Errorf("the new group would have two members named %s; to replace one, remove and add that name", member.Name)
		}
	}
	valid := false
	switch s.Origin {
	case Imported:
		valid = len(members) == 0 && s.Epoch == 0
		if o.Seats < old.Threshold() {
			return fault.BadInput.Errorf("it takes %d of the old shares to move the key, so the group needs that many members", old.Threshold())
		}
	case Refreshed:
		valid = len(s.Add) == 0 && len(s.Keep) == o.Seats && o.Seats == old.Holders() && o.Threshold == old.Threshold()
	case Reshared:
		valid = len(members) == o.Seats
	}
	if !valid || s.Epoch >= 1<<32 || !s.Attempt.Valid() {
		return fault.BadInput.Errorf("the offer contradicts itself")
	}
	return nil
}

// CountDealers counts those who bring an old share.
func CountDealers(seats []Seat) (dealers int) {
	for _, s := range seats {
		if s.Dealer > 0 {
			dealers++
		}
	}
	return dealers
}

// checkDealers compares a roster with its offer's source.
func (r Roster) checkDealers() error {
	quorum, holders := r.Offer.Quorum()
	parties := r.Parties()
	for i, s := range parties {
		if s.Dealer < 0 || s.Dealer > holders || i >= len(r.Seats) && (s.Dealer == 0 || !r.Offer.Source.Renews()) {
			return errors.New("the roster has a dealer who can hold no old share")
		}
		if r.Offer.Source.Renews() && i < len(r.Seats) && !r.Offer.Source.Lists(s) {
			return errors.New("the roster has a member whom the offer does not list")
		}
	}
	if CountDealers(parties) < quorum {
		return errors.New("the roster has too few dealers")
	}
	return nil
}

// Keeps reports whether a seat is for an old member who stays.
func (s *Source) Keeps(candidate Seat) bool { return AnyMatches(s.Keep, candidate) }

// Lists reports whether a seat is for anyone of the new group.
func (s *Source) Lists(candidate Seat) bool {
	return s.Keeps(candidate) || AnyMatches(s.Add, candidate)
}

// DealersAreFrom reports whether every dealer has the place that it claims in the old roster.
func DealersAreFrom(old Roster, seats ...Seat) bool {
	return !slices.ContainsFunc(seats, func(s Seat) bool {
		i := old.Index(s.Identity)
		return s.Dealer > 0 && (i != s.Dealer-1 || old.Seats[i].Name != s.Name)
	})
}
