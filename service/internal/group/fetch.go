package group

import (
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/charter"
)

const (
	maxAsks  = 16
	askTicks = 10
	// patienceTicks is how long a peer that sends no page keeps a learner from asking to vote.
	patienceTicks = 100
)

// An Ask is for the records of a ledger that have changed after a number: those of the group, or of one key.
type Ask struct {
	_      struct{} `cbor:",toarray"`
	Nonce  uint64
	Key    string
	Ledger [16]byte
	After  uint64
}

// A cursor is how far this signer has a peer's records, and the peer's charter when it last had them all.
type cursor struct {
	_       struct{} `cbor:",toarray"`
	Peer    ceremony.ID
	Ledger  [16]byte
	Number  uint64
	Charter charter.Hash
}

type fetch struct {
	Ask
	// These are ticks.
	asked, progressed int
}

func (g *Group) cursor(p *peer) *cursor {
	i := slices.IndexFunc(g.Cursors, func(c cursor) bool { return c.Peer == p.id })
	if i < 0 {
		i, g.Cursors = len(g.Cursors), append(g.Cursors, cursor{Peer: p.id})
	}
	return &g.Cursors[i]
}

// skipTo passes over the changes that a peer has had from the same log as this signer.
func (g *Group) skipTo(p *peer, number uint64) {
	const worthSaving = 1024
	if c := g.cursor(p); c.Charter == g.tag && c.Ledger == p.status.Candidacy.Ledger && number > c.Number {
		g.isUnsaved = g.isUnsaved || number/worthSaving != c.Number/worthSaving
		c.Number = number
	}
}

// needsBooks reports whether a peer who is up may have records that no entry will bring.
func (g *Group) needsBooks(p *peer) bool {
	s, c := p.status, g.cursor(p)
	switch {
	case g.Pledge.Exists() && s.Pledge.Equal(g.Pledge):
		return p.pledged != g.pledgeHash()
	case !s.Charter.Exists():
		return false
	case g.mayAdopt(s.Charter) || c.Ledger != s.Candidacy.Ledger:
		return true
	case s.Charter.Equal(g.Charter):
		return c.Charter != g.tag || g.isLeader(p) && g.log.Missed() > 0
	}
	return false
}

func (g *Group) isLeader(p *peer) bool {
	return g.log != nil && g.log.Leader() >= 0 && g.Charter.Voters[g.log.Leader()].Signer == p.id
}

func (g *Group) isFetching() bool {
	return slices.ContainsFunc(g.peers, func(p *peer) bool {
		f := p.fetch("")
		return p.status != nil && (f == nil && g.needsBooks(p) || f != nil && g.ticks-f.progressed < patienceTicks)
	})
}

func (p *peer) fetch(key string) *fetch {
	if i := slices.IndexFunc(p.fetches, func(f *fetch) bool { return f.Key == key }); i >= 0 {
		return p.fetches[i]
	}
	return nil
}

func (g *Group) fetchBooks() {
	for _, p := range g.peers {
		if p.status != nil && g.hasStarted && p.fetch("") == nil && g.needsBooks(p) {
			g.begin(p, Ask{Ledger: g.cursor(p).Ledger, After: g.cursor(p).Number})
		}
		for _, f := range p.fetches {
			if g.ticks-f.asked >= askTicks && len(p.out.Asks) < maxAsks {
				g.ask(p, f)
			}
		}
	}
}

// FetchKey asks a peer for all that it has of a key. [Owner.Merge] gets the pages, the last with its past.
func (g *Group) FetchKey(from ceremony.ID, key string) {
	if p := g.peer(from); p != nil && p.status != nil && g.hasStarted && p.fetch(key) == nil {
		g.begin(p, Ask{Key: key, Ledger: p.keys[key].Ledger, After: p.keys[key].After})
	}
}

func (g *Group) begin(p *peer, ask Ask) {
	if g.config.Owner.Enlist(g, false) == nil {
		ask.Nonce = g.config.Random.Uint64()
		p.fetches = append(p.fetches, &fetch{Ask: ask, progressed: g.ticks})
		g.ask(p, p.fetch(ask.Key))
	}
}

func (g *Group) ask(p *peer, f *fetch) { f.asked, p.out.Asks = g.ticks, append(p.out.Asks, f.Ask) }

func (g *Group) serve(p *peer, ask Ask) {
	if ask.Ledger != g.config.Ledger {
		ask.After = 0
	}
	// A signer that may have been rolled back does not speak for its ledger yet.
	if !g.hasStarted || len(p.out.Pages) >= maxAsks {
		return
	}
	page, ok := g.config.Owner.Page(g, ask.Key, ask.After)
	if page.Nonce, page.Charter, page.Pledge = ask.Nonce, g.Charter, g.pledgeHash(); g.log != nil {
		page.Applied = g.log.Applied().Index
	}
	if ok {
		p.out.Pages = append(p.out.Pages, page)
	}
}

func (g *Group) take(p *peer, ledger [16]byte, page *Page) {
	i := slices.IndexFunc(p.fetches, func(f *fetch) bool { return f.Nonce == page.Nonce })
	if i < 0 {
		return
	}
	f := p.fetches[i]
	if f.Key == "" || page.More || page.Past != nil && page.Past.Key != f.Key {
		page.Past = nil
	}
	if at := [2]uint64{page.Charter.Number, page.Applied}; slices.Compare(at[:], g.Ahead[:]) > 0 {
		g.Ahead, g.isUnsaved = at, true
	}
	g.config.Owner.Merge(g, p.id, page)
	if i = slices.Index(p.fetches, f); i < 0 {
		return // the books are being fetched anew
	}
	if c := g.cursor(p); f.Key == "" {
		c.Ledger, c.Number, c.Charter, g.isUnsaved = ledger, page.Through, charter.Hash{}, true
	}
	if page.More {
		f.Nonce, f.Ledger, f.After, f.progressed = g.config.Random.Uint64(), ledger, page.Through, g.ticks
		g.ask(p, f)
		return
	}
	if p.fetches = slices.Delete(p.fetches, i, i+1); f.Key != "" {
		if p.keys == nil {
			p.keys = map[string]Ask{}
		}
		p.keys[f.Key] = Ask{Ledger: ledger, After: page.Through}
		return
	}
	g.cursor(p).Charter, p.pledged, g.isDue = page.Charter.Hash(), page.Pledge, true
	if g.mayAdopt(page.Charter) && page.Charter.IsProved(g.Roster, g.Charter) {
		g.adopt(page.Charter)
	} else if g.isLeader(p) && page.Charter.Equal(g.Charter) {
		g.log.Cover(page.Applied)
	}
}

// maxMissed bounds the causes that are told apart.
const maxMissed = 64

// Miss notes that this signer has passed over a request which it could not verify, and why.
func (g *Group) Miss(cause string) {
	if len(g.Missed) <= maxMissed && !slices.Contains(g.Missed, cause) {
		g.Missed, g.isUnsaved = append(g.Missed, cause), true
	}
}

// Refetch is for a cause that is gone. If it has cost this signer a request, it is not ready until it has the peers' books anew.
func (g *Group) Refetch(cause string) {
	if len(g.Missed) <= maxMissed && !slices.Contains(g.Missed, cause) {
		return
	}
	g.Missed, g.Cursors, g.IsMending, g.isUnsaved, g.isDue = nil, nil, true, true, true
	for _, p := range g.peers {
		p.fetches, p.keys = nil, nil
	}
}

// isMended reports whether no quorum is left whose books this signer has not had.
func (g *Group) isMended() bool {
	unheard := slices.DeleteFunc(g.Voters(), func(id ceremony.ID) bool { return id == g.self || g.cursor(g.peer(id)).Charter == g.tag })
	return len(unheard) < max(g.Threshold, 1) && !g.isFetching()
}
