package clerk

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/group"
	"github.com/tutti/tutti/service/internal/ledger"
)

const longestCarryPause = 16 * time.Second

// carrying is for a key that has moved to another roster. It signs nothing
// here until the books have its ids and spends from the logs before.
type carrying struct {
	// pasts has what each peer has said, at the end of all its records of the key.
	pasts      map[ceremony.ID]*group.Past
	askAt      time.Duration
	pause      time.Duration
	waitingFor charter.Set
	// hasPast says that some signer has served the key before.
	hasPast bool
}

func (c *Clerk) carryKeys() {
	var names []string
	for name, p := range c.keys {
		if !p.isCarried() && !p.isGone {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		p := c.keys[name]
		g, isDue := c.group(p.Roster), c.now >= p.askAt
		if c.carry(name); g == nil || p.isCarried() {
			continue
		}
		for _, id := range g.Roster {
			if isDue || p.pasts[id] == nil {
				g.FetchKey(id, name)
			}
		}
		if isDue {
			p.pause = min(2*p.pause+time.Second/2, longestCarryPause)
			p.askAt = c.now + p.pause
		}
	}
}

// pastLogs lists a key's earlier logs, from the last in which these books were whole. It is empty if there is none.
func (c *Clerk) pastLogs(p *placement, key *home.Signer) (logs []group.PastLog) {
	moves := key.Moves()
	for i, move := range moves {
		members := group.Members(move.From)
		state, _ := group.Stored(c.store, members.Hash())
		log := group.PastLog{Roster: members.Hash(), Voters: state.Voters(), WasReady: slices.Contains(p.LeftReady, members.Hash())}
		if !state.Charter.Exists() {
			log.Voters = members
		}
		switch {
		case len(members) == 0:
			logs = nil
		case i == 0 && state.HasBooks() || i > 0 && p.Carried == moves[i-1].Epoch:
			logs = []group.PastLog{log}
		case logs != nil:
			logs = append(logs, log)
		}
	}
	return logs
}

func (c *Clerk) past(key *home.Signer) *group.Past {
	c.foldMoved()
	p := c.keys[key.Name]
	mayHaveServed := func(m home.Move) bool {
		hasServed, err := c.config.Home.HasServed(group.Members(m.From).Hash())
		return len(m.From) == 0 || hasServed || err != nil
	}
	return &group.Past{
		Key: key.Name, IsCarried: p.isCarried() && p.Since > 0, Logs: c.pastLogs(p, key), NewLedger: c.config.NewLedger,
		NeverServed: !key.IsRestored() && !slices.ContainsFunc(key.Moves(), mayHaveServed),
	}
}

// carry lets a key sign again once the peers' books can have left nothing out.
func (c *Clerk) carry(name string) {
	key, err := c.key(name)
	p := c.keys[name]
	if err != nil || p.isCarried() {
		return
	}
	g := c.group(p.Roster)
	var answered charter.Set
	var pasts []*group.Past
	for _, id := range g.Roster {
		past := p.pasts[id]
		if id == c.self {
			past = c.past(key)
		}
		if past != nil {
			answered, pasts = append(answered, id), append(pasts, past)
		}
	}
	those := func(say func(*group.Past) bool) (set charter.Set) {
		for i, past := range pasts {
			if say(past) {
				set = append(set, answered[i])
			}
		}
		return set
	}
	var logs []group.PastLog
	for _, past := range pasts {
		logs = append(logs, past.Logs...)
	}
	// Every entry was stored by a majority, so half of the voters cannot all have missed one.
	hasHalf := func(some, of charter.Set) bool { return 2*len(some.Within(of)) >= len(of) }
	isWhole := len(logs) > 0
	p.waitingFor, p.hasPast = nil, isWhole
	for _, log := range logs {
		wasReady := slices.ContainsFunc(logs, func(same group.PastLog) bool { return same.Roster == log.Roster && same.WasReady })
		p.waitingFor = p.waitingFor.With(slices.DeleteFunc(log.Voters.Within(g.Roster), answered.Has)...)
		isWhole = isWhole && (wasReady || hasHalf(answered, log.Voters))
	}
	first, unserved := group.Members(key.Moves()[0].From), those(func(past *group.Past) bool { return past.NeverServed })
	switch {
	case len(those(func(past *group.Past) bool { return past.IsCarried })) > 0:
	case isWhole && len(p.waitingFor) == 0:
	case !g.Charter.Exists() || !answered.Covers(g.Voters().With(g.Up()...)):
		p.waitingFor = p.waitingFor.With(slices.DeleteFunc(slices.Clone(g.Roster), answered.Has)...)
		return
	case len(logs) == 0 && unserved.Has(c.self) && hasHalf(unserved, first):
	case those(func(past *group.Past) bool { return past.NewLedger }).Covers(g.Voters().With(c.self)):
		c.audit(audit.Entry{Time: c.wall, Event: "new-ledger", Key: name, Detail: "what no signer has of its earlier ids and spends is given up"})
	default:
		if len(p.waitingFor) == 0 {
			p.waitingFor = slices.DeleteFunc(slices.Clone(g.Roster), answered.Has)
		}
		return
	}
	p.Carried, p.LeftReady, p.carrying, c.reaches = p.Since, nil, carrying{}, nil
	c.store.Put(ledger.Keys, name, p)
	c.wakeAll(func(*request) bool { return true })
}

// whyUncarried is empty for a key that may sign.
func (c *Clerk) whyUncarried(name string) string {
	p := c.keys[name]
	g := c.group(p.Roster)
	switch {
	case p.isCarried() || g == nil:
		return ""
	case len(p.waitingFor) > 0:
		return fmt.Sprintf("the key %q has been reshared, and its earlier ids and spends must come along: start %s; if they are lost, start the signers with --new-ledger",
			name, strings.Join(g.Names(p.waitingFor), ", "))
	case len(p.pasts) == 0:
		return "it is catching up"
	}
	return fmt.Sprintf("the key %q has been reshared, and its signers may lack some of its earlier ids and spends: to give those up, start the signers with --new-ledger", name)
}
