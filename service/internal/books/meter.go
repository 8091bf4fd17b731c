package books

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/tutti/tutti/service/internal/booktime"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/policy"
)

// A spend is all of a record that decides how it is counted. The zero value counts for nothing.
type spend struct {
	at                                 booktime.Time
	facts                              *policy.Facts
	isUnread, isFirm, isAllowed, isOut bool
}

func (r *Record) spend() spend {
	if r.IsReleased() || r.hasLost() {
		return spend{}
	}
	isOut := r.IsSigned() || r.IsMigrated()
	return spend{at: r.Tried, facts: r.facts, isUnread: !r.IsRead, isFirm: isOut || r.IsAdmitted, isAllowed: r.IsAllowed, isOut: isOut}
}

// An unread is the latest spend of a caller with a key that this signer could not open.
type unread struct {
	_           struct{} `cbor:",toarray"`
	Caller, Key string
	At          booktime.Time
}

func (b *Books) now() time.Time { return b.state.Clock.Now.Time() }

// charge is nil for a spend that no limit of this signer is about.
func (b *Books) charge(s spend) *policy.Match {
	if s.facts == nil {
		return nil
	}
	match := b.policy.Recount(*s.facts)
	if match == nil && (s.isAllowed || s.isOut && b.policy.Covers(s.facts.Caller, s.facts.Key)) {
		return b.policy.Legacy(*s.facts)
	}
	return match
}

func (b *Books) apply(s spend, change func(policy.Meter, *policy.Match, time.Time, time.Time)) {
	if match := b.charge(s); match != nil {
		if change(b.all, match, s.at.Time(), b.now()); s.isFirm {
			change(b.firm, match, s.at.Time(), b.now())
		}
	}
}

func (b *Books) count(r *Record) {
	if b.apply(r.counted, policy.Meter.Add); !r.counted.isUnread {
		return
	}
	i := slices.IndexFunc(b.state.Unread, func(u unread) bool { return u.Caller == r.Caller && u.Key == r.Key })
	if i < 0 {
		b.state.Unread = append(b.state.Unread, unread{Caller: r.Caller, Key: r.Key, At: r.Tried})
	} else {
		b.state.Unread[i].At = max(b.state.Unread[i].At, r.Tried)
	}
}

func (b *Books) uncount(r *Record) {
	if r.Number >= b.state.Uncounted {
		b.apply(r.counted, policy.Meter.Remove)
	}
}

// Check holds a request against the limits of its rule. Its record may be nil. It is over a limit
// with what is firm, and crowded out with all that may be signed, some of which may yet be released.
func (b *Books) Check(r *Record, match *policy.Match) (over, crowded *policy.Denial) {
	if r != nil && r.Number >= b.state.Uncounted {
		b.apply(r.counted, policy.Meter.Remove)
		defer b.apply(r.counted, policy.Meter.Add)
	}
	return b.firm.Check(match, b.now()), b.all.Check(match, b.now())
}

// Doubt says why a rule's limits cannot be trusted now, or is empty.
func (b *Books) Doubt(rule *policy.Rule) string {
	if b.IsCounting() {
		return "it is counting what has been signed against new rules"
	}
	for _, u := range b.state.Unread {
		if rule.Covers(u.Caller, u.Key) && u.At >= b.state.Clock.Now.Add(-policy.Policy{*rule}.Longest()) {
			return fmt.Sprintf("it cannot count what the key %q has signed: put that key's file back, or run tutti restore", u.Key)
		}
	}
	return ""
}

// UnreadKeys lists those whose spends within a window could not be counted.
func (b *Books) UnreadKeys() (names []string) {
	b.state.Unread = slices.DeleteFunc(b.state.Unread, func(u unread) bool { return u.At < b.state.Clock.Now.Add(-b.policy.Longest()) })
	for _, u := range b.state.Unread {
		names = append(names, u.Key)
	}
	return names
}

// Disown is for a key that this signer has left, and so will never read.
func (b *Books) Disown(key string) {
	b.state.Unread = slices.DeleteFunc(b.state.Unread, func(u unread) bool { return u.Key == key })
}

// Usage lists every limit, with all that is signed or may be.
func (b *Books) Usage() []policy.Usage { return b.all.Usage(b.policy, b.now()) }

type account struct {
	meter policy.Meter
	limit *policy.Limit
}

// accounts visits each limit in each meter, with its key in the ledger.
func (b *Books) accounts() iter.Seq2[string, account] {
	return func(yield func(string, account) bool) {
		var n uint64
		for i := range b.policy {
			for _, limit := range b.policy[i].Limits() {
				if n += 2; !yield(ledger.Number(n), account{b.firm, limit}) || !yield(ledger.Number(n+1), account{b.all, limit}) {
					return
				}
			}
		}
	}
}

func (b *Books) saveMeters() {
	for key, a := range b.accounts() {
		if totals, isChanged := a.meter.Save(a.limit); isChanged {
			b.store.Put(ledger.Meter, key, totals)
		}
	}
}

// SetPolicy takes no time that grows with history. If the stored meter does not fit, [Books.Count] makes it anew.
func (b *Books) SetPolicy(p policy.Policy) {
	b.saveMeters()
	if b.policy = p; p.Accounting() != b.state.Accounting {
		b.Recount()
		return
	}
	b.firm, b.all = policy.Meter{}, policy.Meter{}
	for key, a := range b.accounts() {
		var totals policy.Totals
		b.store.Get(ledger.Meter, key, &totals)
		a.meter.Load(a.limit, totals, b.now())
	}
}

// Recount empties the meter, for [Books.Count] to fill.
func (b *Books) Recount() {
	b.firm, b.all = policy.Meter{}, policy.Meter{}
	b.state.Accounting, b.state.Uncounted, b.state.Unread = b.policy.Accounting(), b.state.Last+1, nil
	ledger.Scan(b.store, ledger.Meter, "", false, func(key string, _ *policy.Totals) bool {
		b.store.Delete(ledger.Meter, key)
		return true
	})
	b.Save()
}

// IsCounting reports whether the meter still lacks some records.
func (b *Books) IsCounting() bool { return b.state.Uncounted > 0 }

// Count adds some more records to the meter, the latest first. read may decode one that has not been.
func (b *Books) Count(read func(*Record)) {
	longest := b.policy.Longest()
	oldest, left := b.state.Clock.Now.Add(-longest-longest/64), stride
	b.changes(b.state.Uncounted, true, func(number uint64, c *change) bool {
		r := b.Get(c.ID)
		if r == nil || c.At < oldest || longest == 0 {
			return false
		}
		if r.counted.isUnread {
			read(r)
		}
		if r.spend() != r.counted {
			b.Put(r)
		} else {
			b.count(r)
		}
		b.state.Uncounted = number
		left--
		return left > 0
	})
	if left > 0 {
		b.state.Uncounted = 0
		b.Save()
	}
}
