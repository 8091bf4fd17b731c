package keygen

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/share"
)

// newProtocol returns the protocol that a roster calls for. dealt is the old share
// that this member brings, if it brings one.
func newProtocol(r roster.Roster, dealt []byte) (schemes.Keygen, error) {
	o := r.Offer
	s, err := o.FindScheme()
	if err != nil {
		return nil, err
	}
	if o.Source == nil {
		return s.NewKeygen(o.Seats, o.Threshold), nil
	}
	old, err := share.ParsePublic(o.Source.Public)
	var own *share.Share
	if err == nil && len(dealt) > 0 {
		own, err = share.Parse(dealt)
	}
	if err != nil {
		return nil, err
	}
	if o.Source.Origin == roster.Refreshed {
		return schemes.Sharing{SharingProtocol: share.NewRefresh(own)}, nil
	}
	var roles []share.Role
	for party, seat := range r.Parties() {
		role := share.Role{Dealer: seat.Dealer - 1, Holder: party}
		if party >= len(r.Seats) {
			role.Holder = -1
		}
		roles = append(roles, role)
	}
	return schemes.Sharing{SharingProtocol: share.NewReshare(old, own, roles, o.Threshold)}, nil
}

const contributionSize = 32

// withGroupSecret adds to the first round of any key generation the making of
// the secret behind the group's channel. Each member sends everyone the same
// contribution directly and broadcasts its hash, so someone who only saw the
// invite cannot read the group's later requests.
type withGroupSecret struct {
	schemes.Keygen
	// leavers counts the last parties, who will not be members and so get no contribution.
	leavers int
	secret  [32]byte
}

func (g *withGroupSecret) isMember(party int) bool { return party < g.Keygen.Plan().Parties-g.leavers }

func (g *withGroupSecret) Plan() ceremony.Plan {
	plan := g.Keygen.Plan()
	plan.Name += "+group-secret/1"
	plan.Rounds = slices.Clone(plan.Rounds)
	plan.Rounds[0].MaxBroadcast += contributionSize
	plan.Rounds[0].MaxDirect += contributionSize
	return plan
}

func commitToContribution(session ceremony.Session, party int, contribution []byte) []byte {
	sum := transcript.Sum("tutti/group-secret/commitment", session.ID[:], transcript.Int(party), contribution)
	return sum[:]
}

func (g *withGroupSecret) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	if round == 2 {
		if err := g.takeContributions(session, in); err != nil {
			return ceremony.Outbox{}, err
		}
	}
	out, err := g.Keygen.Round(session, round, in)
	if err != nil || round != 1 {
		return out, err
	}
	contribution := make([]byte, contributionSize)
	if _, err := io.ReadFull(session.Rand, contribution); err != nil {
		return out, fmt.Errorf("reading randomness: %w", err)
	}
	out.Broadcast = slices.Concat(commitToContribution(session, session.Self, contribution), out.Broadcast)
	if out.Direct == nil {
		out.Direct = make([][]byte, g.Keygen.Plan().Parties)
	}
	for to, direct := range out.Direct {
		if g.isMember(to) {
			out.Direct[to] = slices.Concat(contribution, direct)
		}
	}
	return out, nil
}

func (g *withGroupSecret) Finish(session ceremony.Session, in []ceremony.Message) error {
	if len(g.Keygen.Plan().Rounds) == 1 {
		if err := g.takeContributions(session, in); err != nil {
			return err
		}
	}
	return g.Keygen.Finish(session, in)
}

// takeContributions leaves in the messages only what the key generation sent.
func (g *withGroupSecret) takeContributions(session ceremony.Session, in []ceremony.Message) error {
	items := [][]byte{session.ID[:]}
	isMember := g.isMember(session.Self)
	for party, message := range in {
		if len(message.Broadcast) < contributionSize || isMember && len(message.Direct) < contributionSize {
			return ceremony.Blame(ceremony.ErrMalformed, party)
		}
		if !isMember {
			in[party].Broadcast = message.Broadcast[contributionSize:]
			continue
		}
		contribution := message.Direct[:contributionSize]
		if !bytes.Equal(message.Broadcast[:contributionSize], commitToContribution(session, party, contribution)) {
			return ceremony.Blame(fmt.Errorf("%w: a contribution differs from its commitment", ceremony.ErrMalformed), party)
		}
		items = append(items, contribution)
		in[party] = ceremony.Message{Broadcast: message.Broadcast[contributionSize:], Direct: message.Direct[contributionSize:]}
	}
	if isMember {
		g.secret = transcript.Sum("tutti/group-secret", items...)
	}
	return nil
}

func (g *withGroupSecret) Suspend(permit custody.Permit) ([]byte, error) {
	inner, err := g.Keygen.Suspend(permit)
	defer clear(inner)
	return slices.Concat(g.secret[:], inner), err
}

func (g *withGroupSecret) Resume(permit custody.Permit, state []byte) error {
	if len(state) < len(g.secret) {
		return wire.ErrMalformed
	}
	g.secret = [32]byte(state)
	return g.Keygen.Resume(permit, state[len(g.secret):])
}
