package books

import (
	"time"

	"github.com/tutti/tutti/service/internal/booktime"
)

// leastLeap is the shortest jump of the books' time, in milliseconds, that is made up for.
const leastLeap = 10_000

// At advances the books' time by how long this signer has run since the last call.
func (b *Books) At(wall booktime.Time, elapsed time.Duration) {
	b.wall = wall
	b.state.Clock.Advance(elapsed)
}

// Follow is [booktime.Clock.Follow]. A jump ages only what came before the gap that it makes up for.
func (b *Books) Follow(peers []booktime.Reading, voters int, hasLasted bool) {
	clock := &b.state.Clock
	before := clock.Now
	if clock.Follow(b.wall, peers, voters, hasLasted); clock.Now-before > leastLeap && b.state.HasLagged {
		b.state.Leapt, b.state.HasLagged = clock.Now, b.wall-clock.Now > leastLeap
		b.cache.Purge()
		b.Recount()
	}
}

// lag is for what is being dated now.
func (b *Books) lag() booktime.Time {
	lag := b.wall - b.state.Clock.Now
	if lag <= leastLeap {
		return 0
	}
	b.state.HasLagged = true
	return lag
}

// redate moves a date towards what the wall clock showed then, as far as the books' time has jumped since.
func (b *Books) redate(at, lag booktime.Time) (_, rest booktime.Time) {
	by := max(min(lag, b.state.Leapt-at), 0)
	return at + by, lag - by
}
