package member

import (
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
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
	Curve   curve.Name
	Purpose Purpose
	// Threshold is the number of signers needed.
	Threshold int
	// Members is sorted by name.
	Members []Peer
	// Origin and OldKey are set where the key exists already. OldKey is the public key that must come out.
	Origin Origin
	OldKey []byte
	// Fingerprint is a hash of all of the above, as words to read aloud.
	Fingerprint string
}

// An offer is the creator's letter with the terms of a new group.
type offer struct {
	Name      string     `cbor:"1,keyasint"`
	Scheme    string     `cbor:"2,keyasint"`
	Purpose   Purpose    `cbor:"3,keyasint"`
	Threshold int        `cbor:"4,keyasint"`
	Seats     int        `cbor:"5,keyasint"`
	Creator   string     `cbor:"6,keyasint"`
	Expires   instant    `cbor:"7,keyasint"`
	Source    *source    `cbor:"8,keyasint,omitempty"`
	Curve     curve.Name `cbor:"9,keyasint"`
}

func (o offer) scheme() (scheme, error) { return findScheme(o.Scheme, o.Curve) }

func (o offer) check() error {
	if err := errors.Join(checkName("key's name", o.Name), checkName("member's name", o.Creator)); err != nil {
		return err
	}
	s, err := o.scheme()
	switch {
	case err != nil:
		return err
	case o.Curve != s.curve:
		return failf(BadInput, "the offer names no curve")
	case !o.Expires.valid():
		return failf(BadInput, "the invite's expiry is out of range")
	case o.Source != nil && s.needsAll:
		return o.Source.check(o, s)
	case o.Seats < 2 || o.Seats > ceremony.MaxParties:
		return failf(BadInput, "a group has 2 to %d members, not %d", ceremony.MaxParties, o.Seats)
	case o.Threshold < 1 || o.Threshold > o.Seats:
		return failf(BadInput, "the threshold is the number of signers needed, so it lies between 1 and %d, not at %d", o.Seats, o.Threshold)
	case s.needsAll && o.Threshold != o.Seats:
		return failf(BadInput, "%s needs every member to sign, so its threshold is %d, not %d", o.Scheme, o.Seats, o.Threshold)
	case s.name == schemeLindell && (o.Seats != 2 || o.Threshold != 2):
		return failf(BadInput, "%s is for two members who both sign, not for %d of %d", o.Scheme, o.Threshold, o.Seats)
	case !slices.Contains(s.purposes, o.Purpose):
		return failf(BadInput, "a %s key on %s cannot have the purpose %q; it can have %q", o.Scheme, o.Curve, o.Purpose, s.purposes)
	case o.Source != nil:
		return o.Source.check(o, s)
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
	// Dealer is the place, from 1, of the old share that this member brings; 0 for none.
	Dealer int
}

func compareSeats(a, b seat) int { return strings.Compare(a.Name, b.Name) }

// clash says why s cannot be in one run with the others, or is empty.
func (s seat) clash(others []seat) string {
	for _, other := range others {
		if other.Identity == s.Identity {
			return "this identity already has a seat"
		}
		if s.Dealer > 0 && other.Dealer == s.Dealer {
			return "another member has brought the same old share"
		}
	}
	return ""
}

// conflict says why s cannot be in one group with the others, or is empty.
func (s seat) conflict(others []seat) string {
	if slices.ContainsFunc(others, func(other seat) bool { return sameName(other.Name, s.Name) }) {
		return "another member has that name"
	}
	return s.clash(others)
}

// A roster is a full group.
type roster struct {
	_     struct{} `cbor:",toarray"`
	Offer offer
	Seats []seat
	// Leavers are old members who help to deal, and get no new share.
	Leavers []seat
}

// parties is everyone who takes part in making the shares, holders first.
func (r roster) parties() []seat { return slices.Concat(r.Seats, r.Leavers) }

func (r roster) party(id ceremony.ID) int {
	return slices.IndexFunc(r.parties(), func(s seat) bool { return s.Identity == id })
}

func (r roster) check() error {
	if err := r.Offer.check(); err != nil {
		return err
	}
	if len(r.Seats) != r.Offer.Seats || !slices.IsSortedFunc(r.Seats, compareSeats) {
		return errors.New("the roster has the wrong length or order")
	}
	parties := r.parties()
	if len(parties) > ceremony.MaxParties {
		return errors.New("the roster has too many parties")
	}
	for i, s := range parties {
		if checkName("name", s.Name) != nil || s.clash(parties[:i]) != "" || i < len(r.Seats) && s.conflict(r.Seats[:i]) != "" {
			return errors.New("the roster has an invalid or repeated member")
		}
	}
	if slices.ContainsFunc(parties, func(s seat) bool { return !isIdentity(s.Identity) }) {
		return errors.New("the roster has an identity that is no proper key")
	}
	return r.checkDealers()
}

// isIdentity refuses points of small order, for which anyone can sign.
func isIdentity(id ceremony.ID) bool {
	_, err := ed25519.Group{}.ParsePoint(id[:])
	return err == nil
}

func (r roster) digest() []byte {
	sum := transcript.Sum("tutti/roster", wire.Marshal(r))
	return sum[:]
}

func (r roster) index(id ceremony.ID) int {
	return slices.IndexFunc(r.Seats, func(s seat) bool { return s.Identity == id })
}

func (r roster) members() []Peer { return peers(r.Seats) }

func peers(seats []seat) []Peer {
	var members []Peer
	for _, s := range seats {
		members = append(members, Peer{s.Name, s.Identity})
	}
	return members
}

func (r roster) group() Group {
	g := Group{
		Name: r.Offer.Name, Scheme: r.Offer.Scheme, Curve: r.Offer.Curve, Purpose: r.Offer.Purpose, Threshold: r.Offer.Threshold,
		Members: r.members(), OldKey: r.Offer.oldKey(), Fingerprint: words.Encode(r.digest()[:fingerprintSize]),
	}
	if r.Offer.Source != nil {
		g.Origin = r.Offer.Source.Origin
	}
	return g
}

func namesAt(members []Peer, indices []int) []string {
	var names []string
	for _, i := range indices {
		names = append(names, members[i].Name)
	}
	return names
}
