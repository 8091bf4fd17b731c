package roster

import (
	"errors"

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
