package books

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/ledger"
)

// Upgrade turns a ledger of format 1 into these books, which [Books.Count] then decodes and counts.
// It returns the keys that the requests name, and the peers who are known to have signed.
func (b *Books) Upgrade(now booktime.Time, own [16]byte) (keys []string, peers []ceremony.ID) {
	b.state.Clock = booktime.Clock{Began: now, Now: now, Settled: now}
	byContent, holders, named := map[[32]byte]*Record{}, map[[32]byte]*Record{}, map[string]bool{}
	begin := func(id, content [32]byte, c call.Call, at int64) *Record {
		r := &Record{id: id, Content: content, Ledger: own, Shared: Shared{Call: c, Seen: min(booktime.Time(at), now)}}
		if parsed, err := call.Parse(c); err == nil {
			r = New(parsed, [32]byte{}, own)
			r.Hear(parsed, min(booktime.Time(at), now))
			named[r.Key] = true
		}
		byContent[content] = r
		return r
	}
	peers = b.store.Upgrade(func(id [32]byte, old *ledger.Record1) {
		r := begin(id, old.Content, old.Call, old.Created)
		r.takeFormat1(old)
		holders[id] = r
	}, func(content [32]byte, old *ledger.Spend1) {
		r := byContent[content]
		if r == nil {
			r = begin(content, content, old.Call, old.At)
		}
		r.Choose(ceremony.ID{}, 1)
		r.Tried, r.IsAllowed = min(booktime.Time(old.At), now), old.Allowed
		if holder := holders[r.id]; holder == nil {
			holders[r.id] = r
		} else if holder != r && !holder.binds() {
			delete(byContent, holder.Content)
			holders[r.id] = r
		} else if holder != r {
			holder.outrank(r)
			holder.IsBlocked = true
		}
	})
	changed := func(r *Record) booktime.Time { return max(r.Seen, r.Tried) }
	for _, r := range slices.SortedFunc(maps.Values(byContent), func(a, b *Record) int { return cmp.Compare(changed(a), changed(b)) }) {
		b.put(r, changed(r))
	}
	return slices.Sorted(maps.Keys(named)), peers
}

func (r *Record) takeFormat1(old *ledger.Record1) {
	r.Nonces, r.Denial = old.Nonces, cmp.Or(old.Denial, old.Verdict)
	if old.Joined && !old.Withheld || len(old.Signatures) > 0 {
		r.Runs, r.Tried, r.IsAllowed = 1, r.Seen, old.Joined
		r.Choose(ceremony.ID{}, 1)
	}
	switch {
	case old.Chosen:
		r.Signatures = old.Signatures
	case len(old.Signatures) > 0:
		r.Accepted = &Accepted{Rank: old.Accepted, Signatures: old.Signatures}
	default:
		r.Verdict = old.Verdict
	}
}
