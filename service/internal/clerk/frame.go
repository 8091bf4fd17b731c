package clerk

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/group"
	"github.com/tutti/tutti/service/internal/mark"
)

// maxParts bounds the groups, and the stances, in one frame.
const maxParts = 4096

// A Frame is what one clerk sends another.
type Frame struct {
	Mark mark.Mark `cbor:"1,keyasint"`
	// Echo has the receiver's own marks.
	Echo    []mark.Mark      `cbor:"2,keyasint,omitempty"`
	Clock   booktime.Reading `cbor:"3,keyasint"`
	Groups  []group.Message  `cbor:"4,keyasint,omitempty"`
	Stances []Stance         `cbor:"5,keyasint,omitempty"`
}

// A peer is a member of any of this signer's groups.
type peer struct {
	clock booktime.Reading
	heard time.Duration
	// setBack is when an attempt last failed on it.
	setBack time.Duration
	groups  []group.Message
	stances []Stance
}

func (c *Clerk) peer(id ceremony.ID) *peer {
	if c.peers[id] == nil {
		c.peers[id] = new(peer)
	}
	return c.peers[id]
}

func (c *Clerk) reading() booktime.Reading {
	return booktime.Reading{Wall: booktime.At(c.wall), Books: c.books.Clock().Now, Began: c.books.Clock().Began}
}

// Receive takes a frame that its sender has sealed. The clerk may keep parts of it, and changes none.
func (c *Clerk) Receive(from ceremony.ID, f *Frame) {
	if !f.Clock.IsSane() || len(f.Groups) > maxParts || len(f.Stances) > maxParts {
		return
	}
	if c.marks.Check(f.Echo) {
		c.config.Log.Warn("a peer has seen this signer with a later ledger, so it catches up as a new one")
		c.audit(audit.Entry{Time: c.wall, Event: "behind", Detail: "the ledger has been lost or rolled back"})
		c.reopenGroups()
	}
	for i := range f.Groups {
		m := &f.Groups[i]
		// Anyone can send a frame, so a stranger's opens one key. The next may open another.
		if c.group(m.Roster) == nil && m.Status != nil && (c.peers[from] != nil || i == c.ticks%len(f.Groups)) {
			_, _ = c.key(m.Status.Key) // this home may have a key that no call has named yet
		}
		if g := c.group(m.Roster); g != nil && g.Roster.Has(from) && from != c.self {
			c.peer(from).clock, c.peer(from).heard = f.Clock, c.now
			c.marks.Hear(from, f.Mark)
			if g.Receive(from, m); !g.IsReady() {
				c.followTime(g)
			}
		}
	}
	for i := 0; i < len(f.Stances) && c.peers[from] != nil; i++ {
		c.hearStance(from, f.Stances[i])
	}
}

func (c *Clerk) sendFrames() {
	for _, g := range c.groups {
		g.Flush(func(to ceremony.ID, m group.Message) { c.peer(to).groups = append(c.peer(to).groups, m) })
	}
	for _, to := range slices.SortedFunc(maps.Keys(c.peers), func(a, b ceremony.ID) int { return bytes.Compare(a[:], b[:]) }) {
		for p := c.peers[to]; len(p.groups)+len(p.stances) > 0; {
			groups, stances := min(len(p.groups), maxParts), min(len(p.stances), maxParts)
			f := &Frame{Mark: c.marks.Own(), Echo: c.marks.Of(to), Clock: c.reading(), Groups: p.groups[:groups], Stances: p.stances[:stances]}
			p.groups, p.stances = slices.Clip(p.groups[groups:]), slices.Clip(p.stances[stances:])
			c.config.Effects.Send(to, f)
		}
	}
}

// readings returns what the clocks of those peers who are up show now.
func (c *Clerk) readings(g *group.Group, of charter.Set) (readings []booktime.Reading) {
	for _, id := range g.Up().Within(of) {
		if p := c.peers[id]; id != c.self && p != nil {
			readings = append(readings, p.clock.Add(c.now-p.heard))
		}
	}
	return readings
}

func (c *Clerk) followTime(g *circle) {
	voters, wall := g.Voters().With(c.self), booktime.At(c.wall)
	readings := c.readings(g.Group, voters)
	if len(readings)+1 < len(voters) || !booktime.Agree(wall, readings) {
		g.agreedSince = c.now
	}
	if g.Charter.Exists() {
		c.books.Follow(readings, len(voters), c.now-g.agreedSince >= booktime.Probation)
	}
}

// age is the least that this signer's clocks, or those of an entry's proposer, say has passed since.
func (c *Clerk) age(g *group.Group, e *callEntry) time.Duration {
	witnesses := g.Up().Within(charter.Set{e.By})
	if len(witnesses) == 0 {
		witnesses = g.Voters()
	}
	age := c.reading().Since(e.Clock)
	for _, r := range c.readings(g, witnesses) {
		age = min(age, r.Since(e.Clock))
	}
	return age
}
