// Package charter says who votes in a roster's log, and with which ledger. The voters of
// one Raft log never change: a new charter ends it, and begins the next with the same books.
package charter

import (
	"bytes"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/internal/statement"
)

// maxLeap bounds how many charters a signer may have missed, so that no peer can use the numbers up.
const maxLeap = 1 << 24

// A Hash names a roster, a charter, or a log up to some entry.
type Hash = [32]byte

// A Set is some identities, in ascending order.
type Set []ceremony.ID

func compare(a, b ceremony.ID) int { return bytes.Compare(a[:], b[:]) }

// With returns the union.
func (s Set) With(more ...ceremony.ID) Set {
	all := slices.Concat(s, more)
	slices.SortFunc(all, compare)
	return slices.Compact(all)
}

// Within returns the intersection.
func (s Set) Within(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(id ceremony.ID) bool { return !other.Has(id) })
}

// Has reports whether the identity is in the set.
func (s Set) Has(id ceremony.ID) bool { return slices.Contains(s, id) }

// Covers reports whether the set has all of another.
func (s Set) Covers(other Set) bool { return len(other.Within(s)) == len(other) }

// Majority is the least number that is more than half.
func (s Set) Majority() int { return len(s)/2 + 1 }

// Hash names the roster with just these members.
func (s Set) Hash() Hash { return transcript.Sum("tutti/service/roster", wire.Marshal(s)) }

// A Voter is a signer with one ledger. Proof is its [statement.Candidacy].
type Voter struct {
	_      struct{} `cbor:",toarray"`
	Signer ceremony.ID
	Ledger [16]byte
	After  uint64
	Proof  []byte
}

// Stand signs a candidacy.
func Stand(identity *ceremony.Identity, roster Hash, ledger [16]byte, after uint64) Voter {
	proof := statement.Sign(identity, statement.Candidacy{Roster: roster, Ledger: ledger, After: after})
	return Voter{Signer: identity.ID(), Ledger: ledger, After: after, Proof: proof}
}

// Equal compares the proofs too.
func (v Voter) Equal(other Voter) bool {
	return v.Signer == other.Signer && v.Ledger == other.Ledger && v.After == other.After && bytes.Equal(v.Proof, other.Proof)
}

// IsProved reports whether a member of the roster has itself asked to vote so.
func (v Voter) IsProved(roster Set) bool {
	by, said, ok := statement.Open[statement.Candidacy](v.Proof)
	return ok && by == v.Signer && roster.Has(by) && said == statement.Candidacy{Roster: roster.Hash(), Ledger: v.Ledger, After: v.After}
}

// A Charter begins one Raft log. The zero value is none.
type Charter struct {
	_      struct{} `cbor:",toarray"`
	Number uint64
	// Origin is the same in all charters that descend from one founding.
	Origin Hash
	// Parent is the log before, up to the entry that ended it. It is zero if the log was formed from ledgers.
	Parent Hash
	Voters []Voter // by their identities
}

// Exists is false for the zero value.
func (c Charter) Exists() bool { return c.Number > 0 }

// Hash covers all of it.
func (c Charter) Hash() Hash { return transcript.Sum("tutti/service/charter", wire.Marshal(c)) }

// Equal is as comparing hashes.
func (c Charter) Equal(other Charter) bool {
	return c.Number == other.Number && c.Origin == other.Origin && c.Parent == other.Parent && slices.EqualFunc(c.Voters, other.Voters, Voter.Equal)
}

// Signers lists the voters' identities.
func (c Charter) Signers() (signers Set) {
	for _, v := range c.Voters {
		signers = append(signers, v.Signer)
	}
	return signers
}

// Place is -1 unless the signer votes with just this ledger.
func (c Charter) Place(signer ceremony.ID, ledger [16]byte) int {
	return slices.IndexFunc(c.Voters, func(v Voter) bool { return v.Signer == signer && v.Ledger == ledger })
}

// Admit returns the next charter, in which a voter joins or takes the place of its earlier ledger.
func (c Charter) Admit(v Voter, log Hash) Charter {
	voters := slices.DeleteFunc(slices.Clone(c.Voters), func(old Voter) bool { return old.Signer == v.Signer })
	voters = append(voters, v)
	slices.SortFunc(voters, func(a, b Voter) int { return compare(a.Signer, b.Signer) })
	return Charter{Number: c.Number + 1, Origin: c.Origin, Parent: log, Voters: voters}
}

// Form returns the charter that these voters, in order, make from their ledgers, above all that they have.
func Form(voters []Voter, earlier []Charter) Charter {
	next := Charter{Number: 1, Voters: voters}
	next.Origin = next.Hash()
	for _, c := range earlier {
		if c.Number >= next.Number {
			next.Number, next.Origin = c.Number+1, c.Origin
		}
	}
	return next
}

// IsProved verifies a peer's charter, as far as that needs no history.
func (c Charter) IsProved(roster Set, known Charter) bool {
	signers := c.Signers()
	return c.Number <= known.Number+maxLeap && len(signers) <= len(roster) && c.Exists() == (len(signers) > 0) &&
		slices.Equal(signers, signers.With()) && !slices.ContainsFunc(c.Voters, func(v Voter) bool { return !v.IsProved(roster) })
}

// Follows reports whether c can descend from an earlier charter, or from none: it has
// the same origin, leaves nobody out, and takes nobody back to an older ledger.
func (c Charter) Follows(earlier Charter) bool {
	isLost := func(old Voter) bool {
		return !slices.ContainsFunc(c.Voters, func(v Voter) bool { return v.Signer == old.Signer && (v.After >= old.After || c.Parent == Hash{}) })
	}
	return c.Number > earlier.Number && (!earlier.Exists() || c.Origin == earlier.Origin) && !slices.ContainsFunc(earlier.Voters, isLost)
}

// Rivals reports whether two charters cannot be of one history.
func (c Charter) Rivals(other Charter) bool {
	return !c.Equal(other) && !c.Follows(other) && !other.Follows(c)
}
