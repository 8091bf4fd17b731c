package member

import (
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/transcript"
	"github.com/tutti/tutti/internal/wire"
	"github.com/tutti/tutti/member/internal/words"
)

// fingerprintSize is 160 bits, because a creator who shows two rosters needs
// only a collision, which costs half as many.
const fingerprintSize = 20

// A Peer is a member as the others know it.
type Peer struct {
	Name     string
	Identity ceremony.ID
}

// A Group is what all members confirm before a key exists.
type Group struct {
	// Name is the creator's name for the key.
	Name    string
	Scheme  string
	Purpose Purpose
	// Threshold is the number of signers needed.
	Threshold int
	// Members is sorted by name.
	Members []Peer
	// Fingerprint is a hash of all of the above, as words to read aloud.
	Fingerprint string
}

// An offer is the creator's letter with the terms of a new group.
type offer struct {
	Name      string  `cbor:"1,keyasint"`
	Scheme    string  `cbor:"2,keyasint"`
	Purpose   Purpose `cbor:"3,keyasint"`
	Threshold int     `cbor:"4,keyasint"`
	Seats     int     `cbor:"5,keyasint"`
	Creator   string  `cbor:"6,keyasint"`
	Expires   instant `cbor:"7,keyasint"`
}

func (o offer) check() error {
	if err := errors.Join(checkName("key's name", o.Name), checkName("member's name", o.Creator)); err != nil {
		return err
	}
	s, err := findScheme(o.Scheme)
	switch {
	case err != nil:
		return err
	case !o.Expires.valid():
		return failf(BadInput, "the invite's expiry is out of range")
	case o.Seats < 2 || o.Seats > ceremony.MaxParties:
		return failf(BadInput, "a group has 2 to %d members, not %d", ceremony.MaxParties, o.Seats)
	case o.Threshold < 1 || o.Threshold > o.Seats:
		return failf(BadInput, "the threshold is the number of signers needed, so it lies between 1 and %d, not at %d", o.Seats, o.Threshold)
	case s.needsAll && o.Threshold != o.Seats:
		return failf(BadInput, "%s needs every member to sign, so its threshold is %d, not %d", o.Scheme, o.Seats, o.Threshold)
	case !slices.Contains(s.purposes, o.Purpose):
		return failf(BadInput, "a %s key cannot have the purpose %q; it can have %q", o.Scheme, o.Purpose, s.purposes)
	}
	return nil
}

// A seat is a member's place in a group. The ticket is the id of the task that
// asked for it, and is fresh, so no two groups have one fingerprint.
type seat struct {
	_        struct{} `cbor:",toarray"`
	Name     string
	Identity ceremony.ID
	Ticket   taskID
}

func compareSeats(a, b seat) int { return strings.Compare(a.Name, b.Name) }

// conflict says why s cannot sit with the others, or is empty.
func (s seat) conflict(others []seat) string {
	for _, other := range others {
		if other.Identity == s.Identity {
			return "this identity already has a seat"
		}
		if sameName(other.Name, s.Name) {
			return "another member has that name"
		}
	}
	return ""
}

// A roster is a full group.
type roster struct {
	_     struct{} `cbor:",toarray"`
	Offer offer
	Seats []seat
}

func (r roster) check() error {
	if err := r.Offer.check(); err != nil {
		return err
	}
	if len(r.Seats) != r.Offer.Seats || !slices.IsSortedFunc(r.Seats, compareSeats) {
		return errors.New("the roster has the wrong length or order")
	}
	for i, s := range r.Seats {
		if checkName("name", s.Name) != nil || s.conflict(r.Seats[:i]) != "" {
			return errors.New("the roster has an invalid or repeated member")
		}
	}
	return nil
}

func (r roster) digest() []byte {
	sum := transcript.Sum("tutti/roster", wire.Marshal(r))
	return sum[:]
}

func (r roster) index(id ceremony.ID) int {
	return slices.IndexFunc(r.Seats, func(s seat) bool { return s.Identity == id })
}

func (r roster) members() []Peer {
	var members []Peer
	for _, s := range r.Seats {
		members = append(members, Peer{s.Name, s.Identity})
	}
	return members
}

func (r roster) group() Group {
	return Group{
		Name: r.Offer.Name, Scheme: r.Offer.Scheme, Purpose: r.Offer.Purpose, Threshold: r.Offer.Threshold,
		Members: r.members(), Fingerprint: words.Encode(r.digest()[:fingerprintSize]),
	}
}

func namesAt(members []Peer, indices []int) []string {
	var names []string
	for _, i := range indices {
		names = append(names, members[i].Name)
	}
	return names
}
