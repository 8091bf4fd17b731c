package share

import (
	"slices"

	"github.com/tutti/tutti/curve"
)

// Keygen is the [ceremony.Suspender] in which all parties make a key together.
// Party i becomes holder i.
type Keygen struct{ protocol }

// NewKeygen returns one party's side of key generation.
func NewKeygen(c curve.Name, parties, threshold int) *Keygen {
	if err := checkThreshold(parties, threshold); err != nil {
		return &Keygen{refused(keygen, parties, err)}
	}
	return &Keygen{newProtocol(&setup{kind: keygen, curve: c, threshold: threshold, roles: everyone(parties)})}
}

// Refresh is the [ceremony.Suspender] in which all holders, in order, replace
// their shares. The key, the chain code, the threshold and the positions stay.
// With threshold 1 every share is the key, so only the epoch changes.
type Refresh struct{ protocol }

// NewRefresh returns one holder's side of a refresh.
func NewRefresh(old *Share) *Refresh {
	if old.missing() {
		return &Refresh{refused(refresh, 0, errNoShare)}
	}
	p := old.public
	if err := p.checkSuccessor(); err != nil {
		return &Refresh{refused(refresh, p.Holders(), err)}
	}
	return &Refresh{newProtocol(&setup{
		kind: refresh, curve: p.Curve(), threshold: p.Threshold(), roles: everyone(p.Holders()), old: p, own: old,
	})}
}

// Reshare is the [ceremony.Suspender] in which a quorum of old holders deals the
// key to a new group. The key and the chain code stay. No honest party finishes
// unless every new holder has proved that it knows its share.
type Reshare struct{ protocol }

// NewReshare returns one party's side of a reshare. Roles are by party,
// threshold is the new one, and own is nil unless this party deals.
//
// The run proves that the new shares belong to the key in old. A newcomer must
// learn from outside the run that this is the key it expects.
func NewReshare(old *Public, own *Share, roles []Role, threshold int) *Reshare {
	s := &setup{kind: reshare, threshold: threshold, roles: slices.Clone(roles), old: old, own: own}
	err := old.checkSuccessor()
	if err == nil {
		s.curve, err = old.Curve(), s.checkRoles()
	}
	if err != nil {
		return &Reshare{refused(reshare, len(roles), err)}
	}
	return &Reshare{newProtocol(s)}
}
