package share

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
)

// A Role gives a party's old and new holder index in a reshare.
type Role struct{ Dealer, Holder int }

// None is the index of a party that does not deal, or gets no share.
const None = -1

// A kind says what the dealers' constant terms are. The protocols differ in
// little else.
type kind string

const (
	keygen  kind = "keygen"  // random
	refresh kind = "refresh" // zero
	reshare kind = "reshare" // their weighted old shares
)

// A setup contains the arguments of one party's run.
type setup struct {
	kind      kind
	curve     curve.Name
	threshold int
	roles     []Role  // by party
	old       *Public // nil for a new key
	own       *Share  // nil unless this party brings an old share
}

// everyone returns the roles of n parties who all deal and all hold.
func everyone(n int) []Role {
	var roles []Role
	for i := range n {
		roles = append(roles, Role{i, i})
	}
	return roles
}

func (s *setup) holders() int {
	n := 0
	for _, role := range s.roles {
		if role.Holder != None {
			n++
		}
	}
	return n
}

// checkRoles requires an old quorum of dealers, and new holders numbered from 0
// without a gap.
func (s *setup) checkRoles() error {
	holders := s.holders()
	if err := checkThreshold(holders, s.threshold); err != nil {
		return err
	}
	if len(s.roles) > ceremony.MaxParties {
		return fmt.Errorf("%w: dealers and new holders together are at most %d, not %d", errTooMany, ceremony.MaxParties, len(s.roles))
	}
	dealers := 0
	for party, role := range s.roles {
		repeated := slices.ContainsFunc(s.roles[:party], func(r Role) bool {
			return r.Dealer == role.Dealer && r.Dealer != None || r.Holder == role.Holder && r.Holder != None
		})
		switch {
		case role == Role{None, None}:
			return fmt.Errorf("%w: party %d neither deals nor holds", errRole, party)
		case role.Dealer < None || role.Dealer >= s.old.Holders() || role.Holder < None || role.Holder >= holders:
			return fmt.Errorf("%w: party %d has an index outside the old or the new group", errRole, party)
		case repeated:
			return fmt.Errorf("%w: party %d has another party's index", errRole, party)
		case role.Dealer != None:
			dealers++
		}
	}
	if dealers < s.old.Threshold() {
		return fmt.Errorf("%w: %d old holders deal, and the key needs %d", ErrQuorum, dealers, s.old.Threshold())
	}
	if s.own != nil && !s.own.public.Equal(s.old) {
		return ErrMixed
	}
	return nil
}

// checkSelf requires the share that goes with this party's role.
func (s *setup) checkSelf(self int) error {
	brought := None
	if s.own != nil {
		brought = s.own.index
	}
	if want := s.roles[self].Dealer; s.kind != keygen && want != None && brought != want {
		return fmt.Errorf("%w: party %d must bring old holder %d's share", errRole, self, want)
	}
	return nil
}

// unsent counts the leading coefficients that stay off the wire. In a refresh
// the constant term does, so that it can only be zero.
func (s *setup) unsent() int {
	if s.kind == refresh {
		return 1
	}
	return 0
}

func (s *setup) terms() []ceremony.Term {
	var terms []ceremony.Term
	if s.old != nil {
		// The first two repeat parts of the third, to name the likely differences.
		terms = []ceremony.Term{
			{Name: "key", Value: s.old.record.Key},
			{Name: "epoch", Value: wire.Marshal(s.old.Epoch())},
			{Name: "old group", Value: s.old.Marshal()},
		}
	}
	return append(terms,
		ceremony.Term{Name: "threshold", Value: transcript.Int(s.threshold)},
		ceremony.Term{Name: "list of roles", Value: wire.Marshal(s.roles)},
	)
}
