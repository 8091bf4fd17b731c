package node

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/base/fault"
)

func (w *worker) hearAbort(from int, a arrival) {
	at := w.attempt
	if w.leads() {
		if a.Accepted > at.ballot && a.Accepted < ballotAt(time.Now().Add(maxSkew)) {
			w.lead.beaten = a.Accepted
		}
		w.setBack("failed", []int{from}, fmt.Sprintf("%s left an attempt, saying %q", w.request.key.Members[from].Name, clip(a.Detail)))
	}
	w.dropAttempt()
}

// abandon ends the attempt for a reason of this node's own, and tells the others.
func (w *worker) abandon(err error) {
	a, r := w.attempt, w.request
	suspects := a.signers
	failure, _ := errors.AsType[*fault.Error](err)
	detail := clip(err.Error())
	if failure != nil && failure.Class == fault.Local {
		detail = explain(err).Message
	}
	if failure != nil && len(failure.Culprits) > 0 {
		suspects = slices.DeleteFunc(slices.Clone(suspects), func(i int) bool { return !slices.Contains(failure.Culprits, r.key.Members[i].Name) })
		entry := r.entry("misbehaviour")
		entry.Signers, entry.Detail = failure.Culprits, detail
		w.entries, w.unsaved = append(w.entries, entry), true
		if w.lead != nil {
			w.lead.culprits = slices.Compact(slices.Sorted(slices.Values(append(w.lead.culprits, failure.Culprits...))))
		}
	}
	w.node.config.Log.Warn("an attempt failed", "caller", r.Caller, "id", r.body.ID, "error", err)
	abort := w.frame(kindAbort, a.ballot)
	abort.Detail = detail
	w.send(a.signers, abort)
	if w.leads() {
		w.setBack("failed", suspects, detail)
	}
	w.dropAttempt()
}

func (w *worker) stall() {
	if w.lead != nil {
		w.lead.stalls++
	}
	if a := w.attempt; w.leads() {
		w.send(a.signers, w.frame(kindAbort, a.ballot))
		w.setBack("stalled", a.missing(), "an attempt stalled on "+strings.Join(namesOf(w.request.key, a.missing()), ", "))
	}
	w.dropAttempt()
}

func (w *worker) setBack(outcome string, suspects []int, why string) {
	w.lead.strikes.Add(suspects)
	if w.lead.setback = why; w.attempt.presigned {
		w.node.ahead.forget(w.request, w.attempt.signers) // a signer may have restarted
	}
	w.node.observe(w.request.key.Scheme.Name, outcome)
}

func (w *worker) dropAttempt() {
	if w.endAttempt(); w.lead != nil {
		w.backOff()
	}
}
