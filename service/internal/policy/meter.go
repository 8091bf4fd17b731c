package policy

import (
	"fmt"
	"math/big"
	"time"
)

// slicesPerWindow is how finely a window is cut. An amount counts for up to one slice too
// long, and never too short.
const slicesPerWindow = 256

// A Meter adds up what each limit of a policy has allowed, in memory that does
// not grow. It is not safe for concurrent use.
type Meter map[*Limit]*window

type window struct {
	slice  time.Duration
	totals map[int64]*big.Int // by slice
	sum    big.Int
	oldest int64 // all slices before it are gone
}

func (m Meter) window(limit *Limit, now time.Time) *window {
	w := m[limit]
	if w == nil {
		w = &window{slice: limit.Per.Duration / slicesPerWindow, totals: map[int64]*big.Int{}}
		m[limit] = w
	}
	if oldest := w.index(now.Add(-limit.Per.Duration)); oldest != w.oldest {
		w.oldest = oldest
		for index, total := range w.totals {
			if index < oldest {
				w.sum.Sub(&w.sum, total)
				delete(w.totals, index)
			}
		}
	}
	return w
}

func (w *window) index(at time.Time) int64 { return at.UnixNano() / int64(w.slice) }

// holds reports whether what was counted at a time, which may be zero, is still within a limit's window.
func (l *Limit) holds(counted, now time.Time) bool { return counted.After(now.Add(-l.Per.Duration)) }

// Add counts a request from a time, in place of any earlier one from which it was counted.
func (m Meter) Add(match *Match, earlier, at, now time.Time) {
	for asset, amount := range match.amounts {
		for i := range asset.Limits {
			limit := &asset.Limits[i]
			w := m.window(limit, now)
			if limit.holds(earlier, now) && w.totals[w.index(earlier)] != nil {
				w.add(w.index(earlier), new(big.Int).Neg(amount))
			}
			if w.index(at) >= w.oldest {
				w.add(w.index(at), amount)
			}
		}
	}
}

func (w *window) add(index int64, amount *big.Int) {
	if w.totals[index] == nil {
		w.totals[index] = new(big.Int)
	}
	w.totals[index].Add(w.totals[index], amount)
	w.sum.Add(&w.sum, amount)
}

// Check denies a request that would pass a limit. counted is the time with which Add has had it, or zero.
func (m Meter) Check(match *Match, counted, now time.Time) *Denial {
	for asset, amount := range match.amounts {
		for i := range asset.Limits {
			limit := &asset.Limits[i]
			total := new(big.Int).Set(&m.window(limit, now).sum)
			if !limit.holds(counted, now) {
				total.Add(total, amount)
			}
			if total.Cmp(&limit.Amount.Int) > 0 {
				return &Denial{match.Rule.Name, fmt.Sprintf("%v of %s within %v would pass its limit of %v", total, asset.Name, limit.Per.Duration, &limit.Amount.Int)}
			}
		}
	}
	return nil
}
