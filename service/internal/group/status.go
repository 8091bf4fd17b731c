package group

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/raftlog"
)

// A Status is where a signer stands. It is sent twice a second, and when it changes.
type Status struct {
	Key       string          `cbor:"1,keyasint"`
	Candidacy charter.Voter   `cbor:"2,keyasint"`
	Charter   charter.Charter `cbor:"3,keyasint"`
	Pledge    charter.Charter `cbor:"4,keyasint"`
	// MayFound says that it has never served this roster, or has the operator's word. IsMigrated is for books from format 1.
	MayFound   bool `cbor:"5,keyasint,omitempty"`
	IsMigrated bool `cbor:"6,keyasint,omitempty"`
	// IsAsking is for a learner that has caught up.
	IsAsking bool `cbor:"7,keyasint,omitempty"`
	IsReady  bool `cbor:"8,keyasint,omitempty"`
	// Applied is its log so far, which has taken its books to the number Last. That is 0 while they have more.
	Applied raftlog.Point `cbor:"9,keyasint"`
	Term    uint64        `cbor:"10,keyasint,omitempty"`
	Last    uint64        `cbor:"11,keyasint,omitempty"`

	beat int
}

func (g *Group) status() Status {
	s := Status{
		Key: g.Key, Candidacy: g.candidacy, Charter: g.Charter, Pledge: g.Pledge, MayFound: !g.HasForgotten || *g.config.NewLedger,
		IsMigrated: len(g.Servers) > 0, IsAsking: g.isAsking, IsReady: g.IsReady() && !g.IsLeaving, beat: g.ticks/statusTicks + 1,
	}
	if g.log != nil {
		s.Applied, s.Term = g.log.Applied(), g.log.Term()
	}
	if slices.Compare([]uint64{g.Charter.Number, s.Applied.Index}, g.Ahead[:]) >= 0 {
		s.Last = g.config.Owner.Last()
	}
	return s
}

func (s *Status) differs(old *Status) bool {
	return s.beat != old.beat || s.IsReady != old.IsReady || s.IsAsking != old.IsAsking || s.Charter.Number != old.Charter.Number || !s.Pledge.Equal(old.Pledge)
}

func (g *Group) hear(p *peer, s *Status) {
	var old Status
	if p.status != nil {
		old = *p.status
	}
	isProved := func(c, before charter.Charter) bool {
		return c.Equal(before) || c.Equal(g.Charter) || c.Equal(g.Pledge) || c.IsProved(g.Roster, g.Charter)
	}
	if s.Candidacy.Signer != p.id || !s.Candidacy.Equal(old.Candidacy) && !s.Candidacy.IsProved(g.Roster) || !isProved(s.Charter, old.Charter) || !isProved(s.Pledge, old.Pledge) {
		return
	}
	if p.status == nil || s.Candidacy.Ledger != old.Candidacy.Ledger || old.IsReady && !s.IsReady {
		p.out.Status = s // it is replaced by this signer's own, which a peer that has just started needs at once
	}
	if g.firstHeard == 0 {
		g.firstHeard = g.ticks + 1
	}
	p.status, p.heard, g.isDue = s, g.ticks, true
	p.isForked = s.Charter.Rivals(g.Charter) && !g.mayAdopt(s.Charter)
	if g.log != nil && s.Applied.Index > 0 && s.Charter.Equal(g.Charter) && g.Charter.Place(p.id, s.Candidacy.Ledger) >= 0 {
		if p.isForked = g.log.Contradicts(s.Applied, s.Term); !p.isForked && s.Applied.Index <= g.log.Applied().Index {
			g.skipTo(p, s.Last)
		}
	}
	if p.isForked && !g.isForked {
		g.isForked = true
		g.config.Owner.Note(g, "fork", charter.Set{p.id})
	}
}

func (g *Group) forked() (peers charter.Set) {
	for _, p := range g.peers {
		if p.isForked {
			peers = append(peers, p.id)
		}
	}
	return peers
}

// Trouble says why this signer is not ready in the group, or is empty.
func (g *Group) Trouble() string {
	list := func(set charter.Set) string { return strings.Join(g.Names(set), ", ") }
	voters := g.Voters()
	switch absent := g.Absent(voters); {
	case g.IsReady():
		return ""
	case len(g.forked()) > 0:
		return fmt.Sprintf("its log differs from that of %s, so it signs nothing until every signer takes part in forming the log again", list(g.forked()))
	case len(g.unpledged()) > 0:
		return "the log is being formed, and waits for " + list(g.unpledged())
	case !g.Charter.Exists() && !g.Pledge.Exists() && !slices.ContainsFunc(g.peers, func(p *peer) bool { return p.status != nil && p.status.Charter.Exists() }):
		return g.whyUnfounded()
	case len(absent) > 0 && len(g.survivors()) < voters.Majority() && len(voters)-len(absent) >= voters.Majority():
		return fmt.Sprintf("too few of the signers who are up still have their ledgers: start %s, or remove them by tutti reshare", list(absent))
	case len(voters)-len(absent) < voters.Majority() && len(absent) > 0:
		return fmt.Sprintf("the log needs %d of its %d signers", voters.Majority(), len(voters))
	}
	return "it is catching up"
}

func (g *Group) whyUnfounded() string {
	absent := strings.Join(g.Names(g.Absent(g.expected())), ", ")
	switch {
	case len(g.Servers) > 0 && absent != "":
		return fmt.Sprintf("the ledgers of the earlier release must be joined: start %s, or list those who serve in the setting signers", absent)
	case absent == "" && g.hasStarted && g.founders() == nil:
		return "no signer has a ledger, yet some have served before: put the state folders back, or give up the earlier ids and spends by starting the signers with --new-ledger"
	case g.HasForgotten && !*g.config.NewLedger && absent != "":
		return fmt.Sprintf("this signer has lost its ledger or was restored: start %s; if no ledger survives, start the signers with --new-ledger", absent)
	case absent != "":
		return fmt.Sprintf("too few members serve to begin the log: start %s, or list those who serve in the setting signers", absent)
	}
	return "it is catching up"
}
