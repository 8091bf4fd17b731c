// Package group keeps the log of one roster going at one signer: it founds the log, admits
// new ledgers as voters once they have caught up, and forms the log again when too few survive.
//
// Like its log, a group has no goroutine and no clock. Whoever drives it commits the
// ledger before sending what [Group.Flush] gives.
package group

import (
	"math/rand/v2"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/raftlog"
)

// The timers, in ticks of a tenth of a second.
const (
	statusTicks = 5
	// downTicks is the silence after which a peer counts as missing.
	downTicks = 30
	// startTicks is how long a signer waits for the rest once it has heard one peer. Any of them could show it a rollback.
	startTicks = 7
)

// An Owner keeps the books that a group's log and its peers add to.
type Owner interface {
	// Apply takes a committed entry, and Fold one that may have been committed elsewhere.
	// Where folded entries differ between signers, those of the highest rank are right.
	Apply(g *Group, entry []byte)
	Fold(g *Group, entry []byte, rank uint64)
	// Page is [books.Books.Page] for a group's keys, or for one of them. Without ok, the peer gets no answer.
	Page(g *Group, key string, after uint64) (page Page, ok bool)
	Merge(g *Group, from ceremony.ID, page *Page)
	// Last is [books.Books.Last].
	Last() uint64
	// Enlist comes before this signer first asks to vote or fetches books. It may ask again after an error.
	Enlist(g *Group, asVoter bool) error
	// Note reports a change of the voters, or a fork.
	Note(g *Group, event string, signers charter.Set)
}

// Config is what all of a signer's groups share.
type Config struct {
	Store    *ledger.Ledger
	Identity *ceremony.Identity
	// Ledger is this signer's present one.
	Ledger [16]byte
	Owner  Owner
	Random *rand.Rand
	// Listed names the members who serve, if the operators have said.
	Listed []string
	// NewLedger is the operator's word that books which no signer has are given up.
	NewLedger *bool
	// Kept is [raftlog.Config.Kept].
	Kept int
}

// State is what the ledger has of a group.
type State struct {
	Members []roster.Peer `cbor:"1,keyasint"`
	Ledger  [16]byte      `cbor:"2,keyasint"`
	// The books have all that came before Charter. With a Pledge, this signer has left that log for good.
	Charter charter.Charter `cbor:"3,keyasint"`
	Pledge  charter.Charter `cbor:"4,keyasint"`
	// HasForgotten says that this signer may have done things in the log that its ledger does not show.
	HasForgotten bool `cbor:"5,keyasint,omitempty"`
	// Servers is set for books from format 1: this signer, and those whom it knows to have signed.
	Servers charter.Set `cbor:"6,keyasint,omitempty"`
	Cursors []cursor    `cbor:"7,keyasint,omitempty"`
	// Ahead is the furthest that a peer's log was when its books were fetched: a charter's number, and an index.
	Ahead [2]uint64 `cbor:"8,keyasint"`
	// Missed names why this signer has passed over some requests. IsMending is set while it fetches them again.
	Missed    []string `cbor:"9,keyasint,omitempty"`
	IsMending bool     `cbor:"10,keyasint,omitempty"`
}

// Stored returns the state of a roster's group, whether or not it still has a key.
func Stored(store *ledger.Ledger, name charter.Hash) (s State, found bool) {
	found = store.Get(ledger.Groups, string(name[:]), &s)
	return s, found
}

// HasBooks reports whether the ledger has had a part in the roster's history.
func (s State) HasBooks() bool { return s.Charter.Exists() || len(s.Servers) > 0 }

// Voters is empty before the log is founded.
func (s State) Voters() charter.Set { return s.Charter.Signers() }

// A Group is not safe for concurrent use.
type Group struct {
	State
	Roster charter.Set
	Name   charter.Hash
	// Key is one that the roster holds, by which a peer finds the group. Threshold is the highest of any.
	Key       string
	Threshold int
	// IsLeaving keeps peers from choosing this signer.
	IsLeaving bool

	config    Config
	self      ceremony.ID
	peers     []*peer
	candidacy charter.Voter
	tag       charter.Hash // the charter's
	log       *raftlog.Log // nil unless this signer votes

	ticks, firstHeard int
	hasStarted        bool
	isDue, isUnsaved  bool
	isAsking          bool
	isForked          bool
	told              Status
	barriers
}

type peer struct {
	id ceremony.ID
	// status is nil unless the peer is up.
	status   *Status
	heard    int
	isForked bool
	// pledged is what the peer had pledged when this signer last fetched all its books.
	pledged charter.Hash
	fetches []*fetch
	// keys has where each fetch of one key has ended.
	keys map[string]Ask
	out  Message
}

// Members returns a key's as a set.
func Members(peers []roster.Peer) (set charter.Set) {
	for _, p := range peers {
		set = append(set, p.Identity)
	}
	return set.With()
}

// Open takes the stored state, or a new one with just the members.
func Open(config Config, state State) *Group {
	g := &Group{State: state, Roster: Members(state.Members), config: config, self: config.Identity.ID(), isDue: true}
	g.Name = g.Roster.Hash()
	for _, id := range g.Roster {
		if id != g.self {
			g.peers = append(g.peers, &peer{id: id})
		}
	}
	g.setCharter(g.Charter)
	return g
}

// Begin stores a new group, or makes a learner of one whose ledger has been renewed. It comes before all else.
func (g *Group) Begin() {
	if g.Ledger == g.config.Ledger {
		return
	}
	if g.Ledger != [16]byte{} {
		g.HasForgotten = true
		g.leave()
	}
	g.Ledger, g.isUnsaved = g.config.Ledger, true
}

// Doubt says that this home may have served the roster before its ledger began.
func (g *Group) Doubt() {
	if !g.HasBooks() && !g.Pledge.Exists() && !g.HasForgotten {
		g.HasForgotten, g.isUnsaved = true, true
	}
}

// Migrate says that the books are from format 1, where these peers have signed.
func (g *Group) Migrate(peers []ceremony.ID) {
	g.Servers, g.HasForgotten, g.isUnsaved = charter.Set(peers).With(g.self).Within(g.Roster), false, true
}

func (g *Group) setCharter(c charter.Charter) {
	g.Charter, g.tag = c, c.Hash()
	g.candidacy = charter.Stand(g.config.Identity, g.Name, g.config.Ledger, c.Number)
}

// place is -1 for a learner.
func (g *Group) place() int { return g.Charter.Place(g.self, g.config.Ledger) }

func (g *Group) peer(id ceremony.ID) *peer {
	if i := slices.IndexFunc(g.peers, func(p *peer) bool { return p.id == id }); i >= 0 {
		return g.peers[i]
	}
	return nil
}

// Names returns those of the members among some identities, in the roster's order.
func (g *Group) Names(set charter.Set) (names []string) {
	for _, m := range g.Members {
		if set.Has(m.Identity) {
			names = append(names, m.Name)
		}
	}
	return names
}

// Up lists this signer and the members whom it hears.
func (g *Group) Up() charter.Set {
	return slices.DeleteFunc(slices.Clone(g.Roster), func(id ceremony.ID) bool { return id != g.self && g.peer(id).status == nil })
}

// Absent lists those of a set who are not up.
func (g *Group) Absent(of charter.Set) charter.Set {
	return slices.DeleteFunc(slices.Clone(of), g.Up().Has)
}

// MayJoin reports whether a peer has lately said that it is ready to sign in this log.
func (g *Group) MayJoin(id ceremony.ID) bool {
	p := g.peer(id)
	return p != nil && p.status != nil && p.status.IsReady && p.status.Charter.Number == g.Charter.Number
}

// IsQuiet reports whether a peer has missed a beat, though it still counts as up.
func (g *Group) IsQuiet(id ceremony.ID) bool {
	p := g.peer(id)
	return p != nil && g.ticks-p.heard > 2*statusTicks
}

// Tick counts a tenth of a second.
func (g *Group) Tick() {
	g.ticks++
	g.isDue = true
	for _, p := range g.peers {
		if g.ticks-p.heard > downTicks {
			p.status, p.isForked, p.fetches = nil, false, nil
		}
	}
	if g.isVoting() {
		g.log.Tick()
	}
}

// Receive takes a message that a peer has sealed.
func (g *Group) Receive(from ceremony.ID, m *Message) {
	p := g.peer(from)
	if p == nil {
		return
	}
	if m.Status != nil {
		g.hear(p, m.Status)
	}
	if place := g.Charter.Place(from, m.Ledger); place >= 0 && m.Charter == g.tag {
		for i := 0; i < len(m.Raft) && g.isVoting(); i++ {
			g.log.Receive(place, m.Raft[i])
		}
	}
	for _, ask := range m.Asks[:min(len(m.Asks), maxAsks)] {
		g.serve(p, ask)
	}
	for i := range m.Pages {
		g.take(p, m.Ledger, &m.Pages[i])
	}
}

// Advance applies what has been committed, and takes the next step towards a working log.
func (g *Group) Advance() {
	for g.flushLog(); g.isDue; g.flushLog() {
		g.isDue = false
		g.govern()
		g.fetchBooks()
	}
	g.Save()
}

// Save adds the state to the next commit.
func (g *Group) Save() {
	if g.isUnsaved {
		g.isUnsaved = false
		g.config.Store.Put(ledger.Groups, string(g.Name[:]), g.State)
	}
}

// Flush gives each peer's message.
func (g *Group) Flush(send func(to ceremony.ID, m Message)) {
	status := g.status()
	isNews := status.differs(&g.told)
	for _, p := range g.peers {
		if isNews || p.out.Status != nil {
			p.out.Status = &status
		}
		if m := p.out; m.Status != nil || len(m.Raft)+len(m.Asks)+len(m.Pages) > 0 {
			m.Roster, m.Ledger = g.Name, g.config.Ledger
			send(p.id, m)
		}
		p.out = Message{}
	}
	if isNews {
		g.told = status
	}
}
