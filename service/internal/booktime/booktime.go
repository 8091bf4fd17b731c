// Package booktime keeps the time by which spends leave a limit's window and ids are
// forgotten. It never runs ahead of the true time on the word of a clock that has jumped.
//
// While a signer runs, its time follows the monotonic clock. The time that it was down is
// made up only as far as a majority's clocks show it, and some signer's books bear that out.
package booktime

import (
	"slices"
	"time"
)

const (
	// tolerance is how far clocks may differ, and the longest gap that is believed without a witness.
	tolerance = Time(5 * time.Minute / time.Millisecond)
	// farAhead is more than any honest clock is wrong by.
	farAhead = Time(366 * 24 * time.Hour / time.Millisecond)
	// Probation is how long every voter's clock must agree before a longer gap is believed.
	Probation = time.Hour
)

// A Time is in Unix milliseconds.
type Time int64

// At converts a reading of the wall clock.
func At(t time.Time) Time { return Time(t.UnixMilli()) }

// Add rounds towards t.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Time converts it back.
func (t Time) Time() time.Time { return time.UnixMilli(int64(t)) }

// A Reading is what a signer's two clocks show. Books is 0 until its ledger has begun.
type Reading struct {
	_           struct{} `cbor:",toarray"`
	Wall, Books Time
	// Began is where Books, or the books that they follow, were set by a clock. They bear out no time before that.
	Began Time
}

// IsSane rules out a peer's numbers that could overflow.
func (r Reading) IsSane() bool {
	const farOff = 1 << 43
	return r.Wall > 0 && r.Wall < farOff && r.Books >= 0 && r.Books < farOff
}

// Add returns what the clocks show some time later.
func (r Reading) Add(d time.Duration) Reading {
	if r.Wall = r.Wall.Add(d); r.Books != 0 {
		r.Books = r.Books.Add(d)
	}
	return r
}

// Since takes the shorter of what the two clocks say has passed, so that one wrong clock ages nothing.
func (r Reading) Since(then Reading) time.Duration {
	return time.Duration(max(min(r.Wall-then.Wall, r.Books-then.Books), 0)) * time.Millisecond
}

// A Clock is stored with the books. The zero value has not begun.
type Clock struct {
	_          struct{} `cbor:",toarray"`
	Began, Now Time
	// Settled follows Now at no more than twice the speed of time, so that even
	// a jump that was believed erases nothing at once.
	Settled Time
}

// Advance counts time in which this signer has run.
func (c *Clock) Advance(d time.Duration) {
	if c.Now != 0 {
		c.Now = c.Now.Add(d)
		c.Settled = min(c.Settled.Add(2*d), c.Now)
	}
}

// Begin sets the time of a new ledger: that of the peers' books, or else of most clocks.
func (c *Clock) Begin(wall Time, peers []Reading) {
	if c.Now != 0 {
		return
	}
	walls := []Time{wall}
	for _, peer := range peers {
		if walls = append(walls, peer.Wall); peer.Books > c.Now && peer.Books < wall+farAhead {
			c.Began, c.Now = peer.Began, peer.Books
		}
	}
	if c.Now == 0 {
		c.Now = reachedBy(len(walls)/2+1, walls)
		c.Began = c.Now
	}
	c.Settled = c.Now
}

// Follow catches up with the other voters who are there, out of so many in all.
// hasLasted says that [Agree] has held for them all throughout the [Probation].
func (c *Clock) Follow(wall Time, peers []Reading, voters int, hasLasted bool) {
	majority := voters/2 + 1
	if c.Now == 0 || len(peers)+1 < majority {
		return
	}
	witnessed, readings := c.Now, append(slices.Clone(peers), Reading{Wall: wall, Books: c.Now})
	for i, r := range readings {
		if r.Began > c.Now+tolerance {
			readings[i].Books = 0
		}
		witnessed = max(witnessed, readings[i].Books)
	}
	var claims []Time
	for _, r := range readings {
		if r.Wall > witnessed+tolerance && !hasLasted {
			r.Wall = witnessed
		}
		claims = append(claims, max(r.Wall, r.Books))
	}
	c.Now = max(c.Now, min(reachedBy(majority, claims), wall+tolerance))
}

// Agree reports whether all the wall clocks show about the same.
func Agree(wall Time, peers []Reading) bool {
	return !slices.ContainsFunc(peers, func(r Reading) bool { return max(r.Wall-wall, wall-r.Wall) > tolerance })
}

// reachedBy returns the latest time that so many have reached.
func reachedBy(count int, times []Time) Time {
	slices.Sort(times)
	return times[len(times)-count]
}
