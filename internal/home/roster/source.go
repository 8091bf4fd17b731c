package roster

import (
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/share"
)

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

// Kept is Keep, or nothing for a new key.
func (s *Source) Kept() []Peer {
	if s == nil {
		return nil
	}
	return s.Keep
}
