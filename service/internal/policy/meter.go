package policy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"time"
)

// slicesPerWindow is how finely a window is cut. An amount counts for up to one slice too
// long, and never too short.
const slicesPerWindow = 256

// A Meter adds up what each limit of a policy has allowed, in memory that does
// not grow. Its time never goes back. It is not safe for concurrent use.
type Meter map[*Limit]*window

type window struct {
	slice     time.Duration
	totals    map[int64]*big.Int // by slice
	sum       big.Int
	oldest    int64 // all slices before it are gone
	isUnsaved bool
}

func (m Meter) window(limit *Limit, now time.Time) *window {
	w := m[limit]
	if w == nil {
		w = &window{slice: limit.Per.Duration / slicesPerWindow, totals: map[int64]*big.Int{}}
		m[limit] = w
	}
	if oldest := w.index(now.Add(-limit.Per.Duration)); oldest > w.oldest {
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

func (w *window) add(index int64, amount *big.Int) {
	if index < w.oldest {
		return
	}
	if w.totals[index] == nil {
		w.totals[index] = new(big.Int)
	}
	w.totals[index].Add(w.totals[index], amount)
	w.sum.Add(&w.sum, amount)
	w.isUnsaved = true
}

// Add counts a request from a time.
func (m Meter) Add(match *Match, at, now time.Time) { m.change(match, at, now, (*big.Int).Set) }

// Remove undoes an Add with the same time.
func (m Meter) Remove(match *Match, at, now time.Time) { m.change(match, at, now, (*big.Int).Neg) }

func (m Meter) change(match *Match, at, now time.Time, sign func(result, amount *big.Int) *big.Int) {
	for asset, amount := range match.amounts {
		for i := range asset.Limits {
			w := m.window(&asset.Limits[i], now)
			w.add(w.index(at), sign(new(big.Int), amount))
		}
	}
}

// A Usage is what one limit's window holds.
type Usage struct {
	Rule, Asset  string
	Per          time.Duration
	Amount, Used *big.Int
}

// Usage lists every limit of a policy.
func (m Meter) Usage(p Policy, now time.Time) (all []Usage) {
	for i := range p {
		for asset, limit := range p[i].Limits() {
			all = append(all, Usage{p[i].Name, asset.Label(), limit.Per.Duration, &limit.Amount.Int, m.used(limit, now)})
		}
	}
	return all
}

func (m Meter) used(limit *Limit, now time.Time) *big.Int {
	return new(big.Int).Set(&m.window(limit, now).sum)
}

// Check denies a request, which is not in the meter, if it would pass a limit.
func (m Meter) Check(match *Match, now time.Time) *Denial {
	for asset, limit := range match.Rule.Limits() {
		if amount := match.amounts[asset]; amount != nil {
			if total := m.used(limit, now); total.Add(total, amount).Cmp(&limit.Amount.Int) > 0 {
				return &Denial{match.Rule.Name, fmt.Sprintf("%v of %s within %v would pass its limit of %v", total, asset.Label(), limit.Per.Duration, &limit.Amount.Int)}
			}
		}
	}
	return nil
}

// Limits visits all of a rule's, in order.
func (r *Rule) Limits() iter.Seq2[*Asset, *Limit] {
	return func(yield func(*Asset, *Limit) bool) {
		for i := range r.Assets {
			for j := range r.Assets[i].Limits {
				if !yield(&r.Assets[i], &r.Assets[i].Limits[j]) {
					return
				}
			}
		}
	}
}

// Totals is one limit's part of a meter, as it is stored: the sum of each slice of time.
type Totals map[int64][]byte

// Save returns a limit's totals, unless they are the same as when it last did.
func (m Meter) Save(limit *Limit) (totals Totals, isChanged bool) {
	w := m[limit]
	if w == nil || !w.isUnsaved {
		return nil, false
	}
	w.isUnsaved, totals = false, Totals{}
	for index, total := range w.totals {
		totals[index] = total.Bytes()
	}
	return totals, true
}

// Load takes what Save returned under a policy with the same [Policy.Accounting].
func (m Meter) Load(limit *Limit, totals Totals, now time.Time) {
	w := m.window(limit, now)
	for index, total := range totals {
		w.add(index, new(big.Int).SetBytes(total))
	}
	w.isUnsaved = false
}

// Accounting is the same for two policies that count every request towards the same windows.
func (p Policy) Accounting() [32]byte {
	p = slices.Clone(p)
	for i := range p {
		r := &p[i]
		if !p.hasRival(i) {
			r.Name = ""
		}
		r.Approve, r.Approvers, r.Approvals, r.Assets = false, nil, nil, slices.Clone(r.Assets)
		for j := range r.Assets {
			r.Assets[j].ApproveAbove, r.Assets[j].Limits = nil, slices.Clone(r.Assets[j].Limits)
		}
		for _, limit := range r.Limits() {
			limit.Amount = nil
		}
	}
	text, _ := json.Marshal(p) // it has only names and numbers
	return sha256.Sum256(text)
}
