package bitcoin

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/payload"
)

const (
	maxNamedPayees = 3
	// maxTold bounds the earlier payments of one relation that are told in words. [payload.Summary.Earlier] has the rest.
	maxTold = 2
)

// A recollection adds to a summary how the transaction bears on earlier ones. It adds words alone.
type recollection struct {
	summary
	now   btc.Footprint
	coins map[[btc.OutpointSize]byte]bool
	// replaced has the ids of those that cannot be mined beside it, and freed their coins that it leaves out.
	replaced map[[32]byte]bool
	freed    map[[btc.OutpointSize]byte]bool
	count    map[payload.Relation]int
}

// Recall takes transactions of the signer's own history, newest first, and ignores the unrelated.
func (s *spend) Recall(plain payload.Summary, history []btc.Signed) payload.Summary {
	plain.Lines, plain.Warnings = slices.Clone(plain.Lines), slices.Clone(plain.Warnings)
	r := recollection{
		summary: summary{spend: s, Summary: plain}, now: s.Footprint(),
		coins: map[[btc.OutpointSize]byte]bool{}, replaced: map[[32]byte]bool{}, count: map[payload.Relation]int{},
		freed: map[[btc.OutpointSize]byte]bool{},
	}
	for _, coin := range r.now.Coins {
		r.coins[coin] = true
	}
	for _, old := range history {
		if old.ID == r.now.ID || !r.rulesOut(old) {
			continue
		}
		r.replaced[old.ID] = true
		for _, coin := range old.Coins {
			r.freed[coin] = !r.coins[coin]
		}
	}
	for _, old := range history {
		r.add(old)
	}
	for _, relation := range []payload.Relation{payload.Replaces, payload.Cancels, payload.Repeats} {
		if more := r.count[relation] - maxTold; more > 0 {
			r.warn("", "this also %s at least %d more of your earlier payments", relation, more)
		}
	}
	r.addReusedChange(history)
	return r.Summary
}

func (r *recollection) sharedCoins(old btc.Signed) (shared int) {
	for _, coin := range old.Coins {
		if r.coins[coin] {
			shared++
		}
	}
	return shared
}

// rulesOut takes each signature of a loose transaction for a transaction of its own.
func (r *recollection) rulesOut(old btc.Signed) bool {
	shared := r.sharedCoins(old)
	if old.Loose && shared < len(old.Coins) || r.now.Loose && shared < len(r.now.Coins) {
		return false
	}
	return shared == 1 || shared > 1 && (!old.Loose || !r.now.Loose)
}

// isRevived finds the start of a chain of replacements whose two ends share no coin.
func (r *recollection) isRevived(old btc.Signed) bool {
	return slices.ContainsFunc(old.Outputs, btc.Output.Pays) && slices.ContainsFunc(old.Coins, func(coin [btc.OutpointSize]byte) bool { return r.freed[coin] })
}

func (r *recollection) isCancelled(old btc.Signed) bool {
	if old.Loose && len(old.Coins) > 1 {
		return false
	}
	return slices.ContainsFunc(old.Coins, func(coin [btc.OutpointSize]byte) bool { return r.replaced[[32]byte(coin[:])] })
}

func (r *recollection) add(old btc.Signed) {
	p := comparePayees(old.Outputs, r.now.Outputs)
	e := payload.Earlier{ID: old.TxID(), Time: old.Time, Finished: old.Finished, SamePayees: len(p.dropped)+len(p.added) == 0}
	if old.Fee >= 0 {
		e.Fee = big.NewInt(old.Fee)
	}
	switch {
	case old.ID == r.now.ID:
		e.Relation = payload.Same
	case r.replaced[old.ID]:
		e.Relation = payload.Replaces
	case r.isCancelled(old):
		e.Relation = payload.Cancels
	case r.sharedCoins(old) > 0 || slices.ContainsFunc(p.kept, btc.Output.Pays) || r.isRevived(old):
		e.Relation = payload.Repeats
	default:
		return
	}
	r.Earlier = append(r.Earlier, e)
	if r.count[e.Relation]++; r.count[e.Relation] > maxTold {
		return
	}
	switch which := thePayment(old); e.Relation {
	case payload.Same:
		r.line("again", "this is %s, and no second one", which)
	case payload.Replaces:
		r.line("replaces", "this replaces %s (%s), unless that is mined first: %s", which, e.ID, r.differences(old, e.SamePayees))
		r.warnOfReplacement(old, p)
	case payload.Cancels:
		r.warn("", "this cancels %s (%s), which spends an output of a replaced one; the fee must outbid both", which, e.ID)
	case payload.Repeats:
		r.warnOfSecond(old, p)
	}
}

func (r *recollection) warnOfSecond(old btc.Signed, p payees) {
	switch which := fmt.Sprintf("%s (%s)", thePayment(old), old.TxID()); {
	case r.sharedCoins(old) > 0:
		r.warn("", "this can be a SECOND payment: it shares a coin with %s, but ANYONECANPAY lets the signatures be used apart, so both can pay", which)
	case slices.ContainsFunc(p.kept, btc.Output.Pays):
		r.warn("", "this is a SECOND payment: %s also pays %s, from other coins, so both can be mined", which, r.list(p.kept))
	default:
		r.warn("", "this is a SECOND payment: %s pays %s from a coin that this one leaves out, so both can be mined", which, r.list(p.dropped))
	}
}

func (r *recollection) differences(old btc.Signed, samePayees bool) string {
	text := "the payees or amounts DIFFER"
	if samePayees {
		text = "the payees and amounts are the same"
	}
	switch {
	case old.Fee < 0 || r.now.Fee < 0:
		text += ", and one of the fees is unknown"
	case old.Fee == r.now.Fee:
		text += fmt.Sprintf(", and the fee stays %d sat", old.Fee)
	default:
		text += fmt.Sprintf(", and the fee goes from %d to %d sat", old.Fee, r.now.Fee)
	}
	if shared := r.sharedCoins(old); shared != len(old.Coins) || shared != len(r.now.Coins) {
		text += fmt.Sprintf("; of the coins it adds %d and leaves out %d", len(r.now.Coins)-shared, len(old.Coins)-shared)
	}
	return text
}

func (r *recollection) warnOfReplacement(old btc.Signed, p payees) {
	var changes []string
	if len(p.dropped) > 0 {
		changes = append(changes, "no longer pays "+r.list(p.dropped))
	}
	if len(p.added) > 0 {
		changes = append(changes, "now pays "+r.list(p.added))
	}
	if changes != nil {
		r.warn("", "this is more than a new fee for %s: it %s", thePayment(old), strings.Join(changes, ", and "))
	}
	if r.sharedCoins(old) < len(old.Coins) {
		r.warn("", "this leaves out a coin of %s, so another version of that payment, even one that others signed, can be mined beside this one", thePayment(old))
	}
	if 0 <= r.now.Fee && r.now.Fee <= old.Fee {
		r.warn("", "the fee is no higher than that of %s, so a node that has that one will refuse this one", thePayment(old))
	}
}

// addReusedChange leaves out the transactions that can never be mined beside this one.
func (r *recollection) addReusedChange(history []btc.Signed) {
	change := changeScripts(r.now.Outputs)
	for _, old := range history {
		reuses := slices.ContainsFunc(old.Outputs, func(out btc.Output) bool { return out.Change && change[string(out.Script)] })
		if reuses && old.ID != r.now.ID && !r.replaced[old.ID] && !r.isCancelled(old) {
			r.line("reuse", "%s has the same change address, which links the two in public", thePayment(old))
			return
		}
	}
}

func (r *recollection) list(outputs []btc.Output) string {
	outputs = slices.SortedStableFunc(slices.Values(outputs), func(a, b btc.Output) int { return cmp.Compare(b.Amount, a.Amount) })
	var named []string
	var rest int64
	for i, out := range outputs {
		if i < maxNamedPayees {
			named = append(named, fmt.Sprintf("%s to %.200s", inBTC(out.Amount), r.addScript(map[string]any{}, out.Script)))
		} else {
			rest += out.Amount
		}
	}
	if more := len(outputs) - len(named); more > 0 {
		named = append(named, fmt.Sprintf("%s in %d more outputs", inBTC(rest), more))
	}
	return strings.Join(named, ", ")
}

func thePayment(old btc.Signed) string {
	at, layout := old.Time.Local(), "at 15:04"
	if at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		layout = "on 2006-01-02 at 15:04"
	}
	if !old.Finished {
		return "the payment that you approved " + at.Format(layout) + " and that may be signed"
	}
	return "the payment that you signed " + at.Format(layout)
}

// payees sorts the payments of an old and a new transaction by which of the two make them.
type payees struct{ kept, dropped, added []btc.Output }

func changeScripts(outputs []btc.Output) map[string]bool {
	change := map[string]bool{}
	for _, out := range outputs {
		if out.Change {
			change[string(out.Script)] = true
		}
	}
	return change
}

// comparePayees takes a script for change if it was proved so either time, since only one request may have named
// the wallet. An old proof covers only the amount that it was for. Data counts as a payee, since it can direct a payment.
func comparePayees(old, now []btc.Output) (p payees) {
	type payment struct {
		script string
		amount int64
	}
	change, proved, unmatched := changeScripts(now), map[string]int64{}, map[payment]int{}
	for _, out := range old {
		if out.Change {
			proved[string(out.Script)] += out.Amount
		} else {
			unmatched[payment{string(out.Script), out.Amount}]++
		}
	}
	for _, out := range now {
		switch id := (payment{string(out.Script), out.Amount}); {
		case out.Change:
		case 0 < out.Amount && out.Amount <= proved[id.script]:
			proved[id.script] -= out.Amount
		case unmatched[id] > 0:
			unmatched[id]--
			p.kept = append(p.kept, out)
		default:
			p.added = append(p.added, out)
		}
	}
	for _, out := range old {
		if id := (payment{string(out.Script), out.Amount}); !out.Change && !change[id.script] && unmatched[id] > 0 {
			unmatched[id]--
			p.dropped = append(p.dropped, out)
		}
	}
	return p
}
