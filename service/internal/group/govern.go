package group

import (
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/raftlog"
)

// govern takes the next step that the peers' statuses allow.
func (g *Group) govern() {
	g.isForked = len(g.forked()) > 0
	expected := g.expected()
	if g.Charter.Exists() {
		expected = g.Voters()
	}
	g.hasStarted = g.hasStarted || len(g.Absent(expected)) == 0 || g.firstHeard > 0 && g.ticks >= g.firstHeard+startTicks
	if !g.hasStarted {
		return
	}
	isBehind := slices.ContainsFunc(g.peers, func(p *peer) bool { return p.status != nil && g.mayAdopt(p.status.Charter) })
	if !isBehind {
		g.form()
	}
	isLearner := g.Charter.Exists() && g.place() < 0 && !g.Pledge.Exists()
	g.isAsking = isLearner && (g.isAsking || !isBehind && !g.isFetching() && g.config.Owner.Enlist(g, true) == nil)
	if g.log == nil && g.place() >= 0 && !g.Pledge.Exists() {
		g.log = raftlog.Open(raftlog.Config{
			Store: g.config.Store, Name: g.Name, Seed: g.tag, Self: g.place(), Voters: len(g.Charter.Voters), Kept: g.config.Kept, Random: g.config.Random,
		})
	}
	if g.isVoting() {
		g.admitLearners()
	}
	if g.IsMending && g.isMended() {
		g.IsMending, g.isUnsaved = false, true
	}
	g.watchReadiness()
}

// expected is the members that the operators have listed, or else all.
func (g *Group) expected() charter.Set {
	listed := slices.DeleteFunc(slices.Clone(g.Members), func(m roster.Peer) bool { return !slices.Contains(g.config.Listed, m.Name) })
	if set := Members(listed); len(set) >= max(g.Threshold, 1) {
		return set
	}
	return g.Roster
}

// statusOf is nil for a peer who is not up.
func (g *Group) statusOf(id ceremony.ID) *Status {
	if id == g.self {
		return new(g.status())
	}
	return g.peer(id).status
}

// founders returns those who are up, if they may begin a log where none of them has had one.
func (g *Group) founders() charter.Set {
	up, expected := g.Up(), g.expected()
	needed := g.Roster.Majority()
	if len(expected) < len(g.Roster) {
		needed = len(expected)
	}
	entitled, hasMigrated := 0, false
	for _, id := range up.Within(expected) {
		if s := g.statusOf(id); s.MayFound || s.IsMigrated {
			entitled, hasMigrated = entitled+1, hasMigrated || s.IsMigrated
		}
	}
	switch isAll := up.Covers(expected); {
	case !expected.Has(g.self) && !slices.ContainsFunc(g.peers, func(p *peer) bool { return p.status != nil && p.status.Pledge.Signers().Has(g.self) }):
		return nil
	case isAll && (hasMigrated || entitled >= expected.Majority()):
	case entitled < needed:
		return nil
	// Under format 1, any quorum could sign without the others hearing of it.
	case len(g.Servers) > 0 && (!up.Covers(g.Servers.Within(expected)) || len(g.Roster)-len(up) >= g.Threshold):
		return nil
	}
	return up
}

// IsUnserved reports whether the roster has no log that a signer of another roster could wait for: it knows
// of none, and either none can have been founded, or the members outside that other roster can sign alone.
func (g *Group) IsUnserved(other charter.Set) bool {
	hasLog := func(p *peer) bool {
		return p.status != nil && (p.status.Charter.Exists() || p.status.Pledge.Exists() || p.status.IsMigrated)
	}
	if g.HasBooks() || g.Pledge.Exists() || slices.ContainsFunc(g.peers, hasLog) {
		return false
	}
	mayHaveFounded := len(g.Absent(g.expected()))
	if g.HasForgotten {
		mayHaveFounded++
	}
	return mayHaveFounded < g.expected().Majority() || len(g.Roster)-len(g.Roster.Within(other)) >= g.Threshold
}

// survivors lists the voters who are up with the ledger that the charter names.
func (g *Group) survivors() charter.Set {
	return slices.DeleteFunc(g.Up(), func(id ceremony.ID) bool {
		if id == g.self {
			return g.place() < 0
		}
		return g.Charter.Place(id, g.peer(id).status.Candidacy.Ledger) < 0
	})
}

// form makes a log from ledgers, which takes every one of its voters. Each pledges, and so leaves
// its old log for good; fetches the books of all the others once they have pledged; and then begins.
// A later pledge only ever adds signers, so no two logs can come of it.
func (g *Group) form() {
	signers := g.Pledge.Signers().With(g.Voters()...)
	isNeeded := g.Pledge.Exists() || g.isForked
	for _, p := range g.peers {
		if p.status != nil && p.status.Pledge.Number > g.Charter.Number && p.status.Pledge.Signers().Has(g.self) {
			signers, isNeeded = signers.With(p.status.Pledge.Signers()...), isNeeded || g.Charter.Exists()
		}
		if p.isForked {
			signers = signers.With(p.status.Charter.Signers()...)
		}
	}
	if !g.Charter.Exists() && !g.Pledge.Exists() {
		founders := g.founders()
		signers, isNeeded = signers.With(founders...), founders != nil
	} else if !isNeeded {
		isNeeded = len(g.survivors()) < g.Voters().Majority()
	}
	if signers = signers.With(g.self); isNeeded && len(g.Absent(signers)) == 0 {
		g.pledge(signers)
	}
	if g.Pledge.Exists() && len(g.unpledged()) == 0 {
		g.adopt(g.Pledge)
	}
}

// unpledged lists the voters of this signer's pledge whose books it has not had since they gave the same.
func (g *Group) unpledged() charter.Set {
	hash := g.pledgeHash()
	return slices.DeleteFunc(g.Pledge.Signers(), func(id ceremony.ID) bool { return id == g.self || g.peer(id).pledged == hash })
}

func (g *Group) pledgeHash() charter.Hash {
	if !g.Pledge.Exists() {
		return charter.Hash{}
	}
	return g.Pledge.Hash()
}

func (g *Group) pledge(signers charter.Set) {
	var voters []charter.Voter
	var earlier []charter.Charter
	for _, id := range signers {
		s := g.statusOf(id)
		voters, earlier = append(voters, s.Candidacy), append(earlier, s.Charter)
	}
	if next := charter.Form(voters, earlier); !next.Equal(g.Pledge) && g.config.Owner.Enlist(g, true) == nil {
		g.leave()
		g.Pledge, g.isUnsaved = next, true
	}
}

// leave ends this signer's part in the log. What it holds may have been committed, and signed, elsewhere.
func (g *Group) leave() {
	g.log, g.barriers = nil, barriers{wanted: g.wanted}
	g.fold(raftlog.Erase(g.config.Store, g.Name))
}

// FoldUnapplied is for a key that leaves the roster, and so cannot wait for the log.
func (g *Group) FoldUnapplied() { g.fold(raftlog.Unapplied(g.config.Store, g.Name)) }

// fold ranks the entries as Raft ranks logs: the one whose last term is highest has all that was committed.
func (g *Group) fold(entries []raftlog.Entry) {
	const termBits = 40
	for _, e := range entries {
		if len(e.Data) > 0 && e.Data[0] == ownerEntry {
			g.config.Owner.Fold(g, e.Data[1:], g.Charter.Number<<termBits+entries[len(entries)-1].Term)
		}
	}
}

// mayAdopt reports whether this signer would go on to a charter, given the books of a peer who has.
func (g *Group) mayAdopt(c charter.Charter) bool {
	if !g.Pledge.Exists() {
		// Fewer voters than a quorum could all be liars.
		return c.Follows(g.Charter) && len(c.Voters) >= min(g.Threshold, g.Roster.Majority())
	}
	return c.Equal(g.Pledge) || c.Number >= g.Pledge.Number && c.Origin == g.Pledge.Origin && c.Signers().Covers(g.Pledge.Signers())
}

// adopt goes on to a charter, once the books have all that came before it.
func (g *Group) adopt(c charter.Charter) {
	raftlog.Erase(g.config.Store, g.Name)
	g.setCharter(c)
	g.log, g.barriers, g.Pledge, g.isAsking, g.isUnsaved, g.isDue = nil, barriers{wanted: g.wanted}, charter.Charter{}, false, true, true
	for _, p := range g.peers {
		p.isForked = false // its next status is held against the new charter
	}
	if g.place() >= 0 {
		g.HasForgotten = false
		g.config.Owner.Note(g, "voters", c.Signers())
	}
}
