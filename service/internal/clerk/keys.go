package clerk

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/group"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

// justNow is how long before a key leaves a log this signer may last have been ready in it, and have missed nothing:
// the others leave it at about the same moment.
const justNow = 30 * time.Second

// A circle is a group that has a key, with what the clerk notes of it.
type circle struct {
	*group.Group
	wasReady bool
	// mustFold is set when a key has left.
	mustFold bool
	// readyAt is when it was last ready, or 0. agreedSince is since when all its clocks have agreed.
	readyAt, agreedSince time.Duration
}

// A placement is the log that a key's requests go by.
type placement struct {
	Roster  charter.Hash    `cbor:"1,keyasint"`
	Purpose payload.Purpose `cbor:"2,keyasint"`
	// Since is the epoch of the key's last move, or 0. The books have all that it did before the epoch Carried.
	Since   uint64 `cbor:"3,keyasint,omitempty"`
	Carried uint64 `cbor:"4,keyasint,omitempty"`
	// LeftReady has the logs in which this signer was ready when the key left them.
	LeftReady []charter.Hash `cbor:"5,keyasint,omitempty"`

	transcript string
	isGone     bool
	carrying
}

func (p *placement) isCarried() bool { return p.Carried == p.Since }

func (c *Clerk) group(name charter.Hash) *circle {
	if i := slices.IndexFunc(c.groups, func(g *circle) bool { return g.Name == name }); i >= 0 {
		return c.groups[i]
	}
	return nil
}

func (c *Clerk) openGroup(state group.State, key string) *circle {
	g := &circle{agreedSince: c.now, Group: group.Open(group.Config{
		Store: c.store, Identity: c.config.Identity, Ledger: c.marks.Own().Ledger, Owner: owner{c}, Random: c.config.Random,
		Listed: c.config.Listed, NewLedger: &c.config.NewLedger, Kept: c.config.Kept,
	}, state)}
	g.Key, c.groups, c.reaches = key, append(c.groups, g), nil
	g.Begin()
	return g
}

func (c *Clerk) openGroups() {
	var names []string
	ledger.Scan(c.store, ledger.Keys, "", false, func(name string, p *placement) bool {
		if names = append(names, name); c.keys[name] == nil {
			c.keys[name] = p
		}
		return true
	})
	for _, name := range names {
		if p := c.keys[name]; c.group(p.Roster) == nil && !p.isGone {
			if state, found := group.Stored(c.store, p.Roster); found {
				c.openGroup(state, name)
			}
		}
	}
	c.reviewKeys()
}

// reopenGroups is for a ledger that has been renewed.
func (c *Clerk) reopenGroups() {
	for _, g := range c.groups {
		g.Save()
	}
	c.groups = nil
	for _, p := range c.keys {
		p.transcript = ""
	}
	c.wakeAll(func(r *request) bool {
		r.turn = nil
		c.stopJobs(r)
		return true
	})
	c.openGroups()
}

// Notice has the clerk look at a key that may be new, or may have changed.
func (c *Clerk) Notice(name string) { _, _ = c.key(name) }

// key opens a key, and keeps its placement current.
func (c *Clerk) key(name string) (*home.Signer, error) {
	name = roster.CleanName(name)
	key, err := c.config.Home.Key(name)
	p := c.keys[name]
	switch {
	case err == nil && (p == nil || p.transcript != string(key.Transcript) || p.isGone || c.group(p.Roster) == nil):
		c.place(key)
	case err != nil && p != nil && !p.isGone:
		// A damaged file may be mended, and its log must go on meanwhile.
		p.transcript, p.isGone, c.reaches = "", refusal.Explain(err).Code != api.CodeFault, nil
	}
	return key, err
}

func (c *Clerk) place(key *home.Signer) {
	name, since := group.Members(key.Members).Hash(), uint64(0)
	if moves := key.Moves(); len(moves) > 0 {
		since = moves[len(moves)-1].Epoch
	}
	p := c.keys[key.Name]
	isNew := p == nil
	if isNew {
		p = new(placement)
		c.keys[key.Name] = p
	}
	if old := c.group(p.Roster); old != nil && p.Roster != name {
		if old.mustFold = true; old.readyAt > 0 && c.now-old.readyAt < justNow && p.isCarried() {
			p.LeftReady = append(p.LeftReady, old.Name)
		}
	}
	if p.Roster != name || p.Since != since || p.Purpose != key.Purpose {
		p.Roster, p.Since, p.Purpose, p.Carried, p.carrying = name, since, key.Purpose, min(p.Carried, since), carrying{}
		c.store.Put(ledger.Keys, key.Name, p)
	}
	p.transcript, p.isGone, c.reaches = string(key.Transcript), false, nil
	g := c.group(name)
	if g == nil {
		state, found := group.Stored(c.store, name)
		if !found {
			hasServed, err := c.config.Home.HasServed(name)
			state = group.State{Members: key.Members, HasForgotten: hasServed || err != nil || c.config.HasLostLedger}
		}
		g = c.openGroup(state, key.Name)
	}
	g.Threshold, p.hasPast = max(g.Threshold, key.Threshold), p.hasPast || len(c.pastLogs(p, key)) > 0
	g.Refetch(keyCause(key.Name))
	if isNew && key.IsRestored() && len(c.pastLogs(p, key)) == 0 {
		g.Doubt()
	}
}

func (c *Clerk) foldMoved() {
	for _, g := range slices.Clone(c.groups) {
		if g.mustFold {
			g.mustFold = false
			g.FoldUnapplied()
			c.reviewGroup(g)
		}
	}
}

// keyIn opens the key that an entry of a group's log names. It is nil if it cannot be opened.
// It does not belong there if it has never had that roster.
func (c *Clerk) keyIn(g *group.Group, name string) (key *home.Signer, belongs bool) {
	key, err := c.key(name)
	if err != nil {
		return nil, true
	}
	hadRoster := func(m home.Move) bool { return slices.Equal(group.Members(m.From), g.Roster) }
	return key, c.keys[key.Name].Roster == g.Name || slices.ContainsFunc(key.Moves(), hadRoster)
}

// groupOf is nil for a key that has no log here.
func (c *Clerk) groupOf(key string, otherwise charter.Hash) *circle {
	if p := c.keys[key]; p != nil {
		return c.group(p.Roster)
	}
	return c.group(otherwise)
}

// reviewKeys notices the keys that have gone, and counts what one that is back has signed.
func (c *Clerk) reviewKeys() {
	for _, g := range slices.Clone(c.groups) {
		c.reviewGroup(g)
	}
	for _, name := range c.books.UnreadKeys() {
		if _, err := c.key(name); err == nil {
			c.books.Recount()
		} else if errors.Is(err, home.ErrLeft) {
			c.books.Disown(name)
		}
	}
}

// reviewGroup lets a group rest once it has no key.
func (c *Clerk) reviewGroup(g *circle) {
	holds := func(name string) bool {
		if p := c.keys[name]; p.Roster == g.Name && !p.isGone {
			c.Notice(name)
		}
		return c.keys[name].Roster == g.Name && !c.keys[name].isGone
	}
	if holds(g.Key) {
		return
	}
	names := slices.Sorted(maps.Keys(c.keys))
	if i := slices.IndexFunc(names, holds); i >= 0 {
		g.Key = names[i]
		return
	}
	if g.mustFold {
		g.mustFold = false
		g.FoldUnapplied()
	}
	g.Save()
	c.groups, c.reaches = slices.DeleteFunc(c.groups, func(other *circle) bool { return other == g }), nil
}

// upgrade takes a ledger of format 1, whose books the others must hear of before anything is signed.
func (c *Clerk) upgrade() {
	names, peers := c.books.Upgrade(booktime.At(c.wall), c.marks.Own().Ledger)
	for _, name := range names {
		if key, err := c.key(name); err == nil {
			c.groupOf(key.Name, charter.Hash{}).Migrate(peers)
		}
	}
	c.audit(audit.Entry{Time: c.wall, Event: "upgrade", Detail: "the ledger has been converted from format 1"})
}

// owner is the clerk as its groups see it.
type owner struct{ *Clerk }

func (o owner) Last() uint64 { return o.books.Last() }

func (o owner) Enlist(g *group.Group, asVoter bool) error {
	if o.books.Clock().Begin(booktime.At(o.wall), o.readings(g, g.Roster)); !asVoter {
		return nil
	}
	err := o.config.Home.MarkServed(g.Name)
	if err != nil {
		o.config.Log.Error("cannot note in the home that it serves", "error", err)
	}
	return err
}

func (o owner) Note(g *group.Group, event string, signers charter.Set) {
	if names := g.Names(signers); event == "fork" {
		o.config.Log.Error("the log differs from a peer's, so this signer has stopped", "key", g.Key, "peer", strings.Join(names, ", "))
	} else {
		o.config.Log.Info("the log has these voters", "key", g.Key, "voters", strings.Join(names, ", "))
	}
	o.audit(audit.Entry{Time: o.wall, Event: event, Key: g.Key, Signers: g.Names(signers)})
}

func placesOf(key *home.Signer, signers []ceremony.ID) (places []int) {
	for place, m := range key.Members {
		if slices.Contains(signers, m.Identity) {
			places = append(places, place)
		}
	}
	return places
}
