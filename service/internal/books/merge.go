package books

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/service/internal/refusal"
)

// The bounds on one page.
const (
	maxPageSize    = 1 << 20
	maxPageScanned = 16 * stride
	statementSize  = 1 << 10
)

// Page returns what is wanted of the records that have changed after a number, of one key if that is named. Their times are ages.
func (b *Books) Page(after uint64, key string, isWanted func(*Record) bool) (page []Shared, through uint64, more bool) {
	size, scanned, passed := 0, 0, 0
	through = min(after, b.state.Last)
	b.changes(through+1, false, func(number uint64, c *change) bool {
		if more = len(page) == stride || size > maxPageSize || scanned+passed/16 >= maxPageScanned; more {
			return false
		}
		if through = number; key != "" && c.Key != key {
			passed++
			return true
		}
		if r := b.Get(c.ID); r != nil && r.Witness == nil && isWanted(r) {
			s := r.Shared
			s.Seen, s.Tried = b.state.Clock.Now-s.Seen, b.state.Clock.Now-s.Tried
			s.Chosen, s.Waivers, s.Answers = slices.Clone(s.Chosen), slices.Clone(s.Waivers), slices.Clone(s.Answers)
			page, size = append(page, s), size+len(s.Call.Body)+len(s.Signatures)+(len(s.Waivers)+len(s.Answers))*statementSize
		}
		scanned++
		return true
	})
	return page, through, more
}

// Find returns the record with this content, whether or not that holds its id.
func (b *Books) Find(id, content [32]byte) *Record {
	for _, key := range [][32]byte{id, content} {
		if r := b.Get(key); r != nil && r.Content == content && r.Request() == id && r.Witness == nil {
			return r
		}
	}
	return nil
}

// Merge adds a record that has been verified, and returns the result if that is new.
// Where an id has been begun with two contents, both count.
func (b *Books) Merge(in *Record) *Record {
	if own := b.Find(in.id, in.Content); own != nil {
		if !own.merge(in) {
			return nil
		}
		b.Put(own)
		b.Block(own)
		return own
	}
	holder := b.Get(in.id)
	switch {
	case holder == nil:
	case !in.binds():
		return nil
	case !holder.binds():
		b.remove(holder)
	case in.IsSigned() && !holder.IsSigned():
		b.remove(holder)
		in.Rivals, holder.Rivals = holder.Rivals, nil
		in.outrank(holder)
		b.Put(holder)
	default:
		b.AddRival(holder, in)
	}
	b.Put(in)
	b.Block(in)
	return in
}

// AddRival is for a new record whose id is held by other content. This signer will not sign it, but others may.
func (b *Books) AddRival(holder, rival *Record) {
	holder.outrank(rival)
	b.Put(holder)
}

func (r *Record) outrank(rival *Record) {
	rival.RivalOf, rival.id = new(r.id), rival.Content
	if rival.Runs == 0 && rival.Denial == nil {
		rival.Denial = &refusal.Denial{Reason: "its id has other content"}
	}
	if len(r.Rivals) < maxRivals {
		r.Rivals = append(r.Rivals, rival.Content)
	} else {
		r.IsBlocked = true
	}
}

const maxRivals = 16

// Block keeps an id from being signed again, if this record is a rival that will never be released.
func (b *Books) Block(rival *Record) {
	if rival.RivalOf == nil || !rival.IsSigned() && !rival.IsMigrated() {
		return
	}
	if holder := b.Get(*rival.RivalOf); holder != nil && !holder.IsBlocked {
		holder.IsBlocked = true
		b.Put(holder)
	}
}

// HasLiveRival reports whether other content of the record's id may be signed.
func (b *Books) HasLiveRival(r *Record) bool {
	return slices.ContainsFunc(r.Rivals, func(content [32]byte) bool {
		rival := b.Get(content)
		return rival != nil && !rival.IsReleased()
	})
}

func (r *Record) binds() bool { return len(r.Chosen) > 0 || r.IsSettled() }

func (r *Record) merge(in *Record) (isChanged bool) {
	note := func(is bool) bool {
		isChanged = isChanged || is
		return is
	}
	if note(in.Expires > r.Expires) {
		r.Call, r.Expires, r.Seen = in.Call, in.Expires, max(r.Seen, in.Seen)
	}
	if note(!r.IsRead && in.IsRead) {
		r.IsRead, r.Facts, r.facts = true, in.Facts, in.facts
	}
	for _, c := range in.Chosen {
		if note(r.Choose(c.Signer, c.Attempt)) || c.Signer == (ceremony.ID{}) && in.Tried > r.Tried+sameTime && note(true) {
			r.Tried, r.Quorum = max(r.Tried, in.Tried), 0
		}
	}
	for _, w := range in.Waivers {
		note(r.Waive(w))
	}
	for _, a := range in.Answers {
		note(r.Answer(a))
	}
	if note(in.Accepted != nil && (r.Verdict == nil || r.IsMigrated()) && (r.Accepted == nil || in.Accepted.Rank > r.Accepted.Rank)) {
		r.Accepted = in.Accepted
	}
	// Only under format 1 could a denial be called final falsely.
	if note(in.IsSigned() && !r.IsSigned() && (r.Verdict == nil || r.IsMigrated())) {
		r.Signatures, r.Tried = in.Signatures, cmp.Or(r.Tried, in.Tried)
	}
	if note(in.Denial != nil && r.Denial == nil && r.Runs == 0) {
		r.Denial = in.Denial
	}
	if note(in.WasFinal && !r.WasFinal) {
		r.WasFinal = true
	}
	if r.IsSigned() || r.Accepted != nil {
		r.Verdict = nil
	}
	return isChanged
}

// sameTime is how far the times of one spend may drift apart on their way between signers.
const sameTime = 10_000

// IsWitnessed notes that a peer has shown a signed request, and reports whether another has too.
func (b *Books) IsWitnessed(content [32]byte, by ceremony.ID) bool {
	id := transcript.Sum("tutti/service/witness", content[:])
	if first := b.Get(id); first != nil {
		return *first.Witness != by
	}
	b.Put(&Record{id: id, Witness: &by, IsRead: true})
	return false
}
