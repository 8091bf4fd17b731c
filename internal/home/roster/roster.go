// Package roster says who is in a group, and on what terms: the creator's offer,
// the invite to it, and the seats that fill it.
package roster

import (
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster/internal/words"
)

// fingerprintSize is 160 bits, because a creator who shows two rosters needs
// only a collision, which costs half as many.
const fingerprintSize = 20

// A Seat is a member's place in a group. The ticket is the id of the task that
// asked for it, and is fresh, so no two groups have one fingerprint.
type Seat struct {
	_        struct{} `cbor:",toarray"`
	Name     string
	Identity ceremony.ID
	Ticket   TaskID
	// Dealer is the place, from 1, of the old share that this member brings; 0 for none.
	Dealer int
}

// CompareSeats gives the order of a roster.
func CompareSeats(a, b Seat) int { return strings.Compare(a.Name, b.Name) }

// Clash says why s cannot be in one run with the others, or is empty.
func (s Seat) Clash(others []Seat) string {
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

// Conflict says why s cannot be in one group with the others, or is empty.
func (s Seat) Conflict(others []Seat) string {
	if slices.ContainsFunc(others, func(other Seat) bool { return SameName(other.Name, s.Name) }) {
		return "another member has that name"
	}
	return s.Clash(others)
}

// A Roster is a full group.
type Roster struct {
	_     struct{} `cbor:",toarray"`
	Offer Offer
	Seats []Seat
	// Leavers are old members who help to deal, and get no new share.
	Leavers []Seat
}

// Parties is everyone who takes part in making the shares, holders first.
func (r Roster) Parties() []Seat { return slices.Concat(r.Seats, r.Leavers) }

// Party returns an index into [Roster.Parties], or -1.
func (r Roster) Party(id ceremony.ID) int {
	return slices.IndexFunc(r.Parties(), func(s Seat) bool { return s.Identity == id })
}

// Check refuses a roster that contradicts itself or its offer.
func (r Roster) Check() error {
	if err := r.Offer.Check(); err != nil {
		return err
	}
	if len(r.Seats) != r.Offer.Seats || !slices.IsSortedFunc(r.Seats, CompareSeats) {
		return errors.New("the roster has the wrong length or order")
	}
	parties := r.Parties()
	if len(parties) > ceremony.MaxParties {
		return errors.New("the roster has too many parties")
	}
	for i, s := range parties {
		if CheckName("name", s.Name) != nil || s.Clash(parties[:i]) != "" || i < len(r.Seats) && s.Conflict(r.Seats[:i]) != "" {
			return errors.New("the roster has an invalid or repeated member")
		}
	}
	if slices.ContainsFunc(parties, func(s Seat) bool { return !IsIdentity(s.Identity) }) {
		return errors.New("the roster has an identity that is no proper key")
	}
	return r.checkDealers()
}

// IsIdentity refuses points of small order, for which anyone can sign.
func IsIdentity(id ceremony.ID) bool {
	_, err := ed25519.Group{}.ParsePoint(id[:])
	return err == nil
}

// Digest binds a run to the roster.
func (r Roster) Digest() []byte {
	sum := transcript.Sum("tutti/roster", wire.Marshal(r))
	return sum[:]
}

// Fingerprint is the digest as words to read aloud.
func (r Roster) Fingerprint() string { return words.Encode(r.Digest()[:fingerprintSize]) }

// Index returns a member's place, or -1.
func (r Roster) Index(id ceremony.ID) int {
	return slices.IndexFunc(r.Seats, func(s Seat) bool { return s.Identity == id })
}

// Members leaves out the leavers.
func (r Roster) Members() []Peer { return Peers(r.Seats) }

// Peers lists who has the seats.
func Peers(seats []Seat) []Peer {
	var members []Peer
	for _, s := range seats {
		members = append(members, Peer{Name: s.Name, Identity: s.Identity})
	}
	return members
}

// A TaskID names one command's work with the group, such as asking for a seat or for a signature.
type TaskID [16]byte

func (id TaskID) String() string { return hex.EncodeToString(id[:]) }

// ParseTaskID takes an id as people paste it.
func ParseTaskID(text string) (id TaskID, err error) {
	text = strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
	data, err := hex.DecodeString(text)
	if err != nil || len(data) != len(id) {
		return id, fault.BadInput.Errorf("an id has %d hex digits, unlike %.80q", 2*len(id), text)
	}
	return TaskID(data), nil
}
