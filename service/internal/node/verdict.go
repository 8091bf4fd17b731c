package node

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

// isOutvoted is true once too few are left who could ever sign.
func (w *worker) isOutvoted() bool {
	group, denials := w.request.key, len(w.lead.voters(voteDenied))
	if w.lead.own.vote == voteDenied {
		denials++
	}
	return denials > len(group.Members)-group.Threshold
}

// isDeniedForGood looks past the count, since one who denies may be corrupt, and hold a
// signature that it has made with another. So a poll must be closed before it is asked.
func (w *worker) isDeniedForGood() bool {
	helped := func(from int) bool { return w.lead.votes[from].Helped }
	return w.isOutvoted() && !w.record.Helped() && !slices.ContainsFunc(w.lead.order, helped)
}

// giveUp names a rule, if one stood in the way.
func (w *worker) giveUp() {
	if refusers := w.lead.voters(voteDenied, voteNotNow); len(refusers) > 0 && w.lead.setback == "" {
		w.concludeDenied(w.lead.votes[refusers[0]].Denial)
	} else {
		w.conclude(w.failure(nil))
	}
}

func finalDenial(id string, verdict *ledger.Denial) api.Answer {
	answer := Refusal(id, denied(*verdict))
	answer.Final = true
	return answer
}

func (w *worker) concludeDenied(denial *ledger.Denial) {
	answer := Refusal(w.request.body.ID, denied(*denial))
	if answer.Final = w.isDeniedForGood(); answer.Final {
		if w.record.Verdict, w.unsaved = denial, true; w.record.Denial == nil {
			w.deny(denial)
		}
	}
	w.conclude(answer)
}

// failure says why there is no quorum.
func (w *worker) failure(stalledOn []int) api.Answer {
	l, key := w.lead, w.request.key
	missing, _ := w.silent()
	missing = slices.Compact(slices.Sorted(slices.Values(append(missing, stalledOn...))))
	var reasons []string
	if len(missing) > 0 {
		reasons = append(reasons, "no answer from "+strings.Join(namesOf(key, missing), ", "))
	}
	if l.own.detail != "" {
		reasons = append(reasons, key.Self+": "+l.own.detail)
	}
	for _, from := range slices.Sorted(maps.Keys(l.votes)) {
		name, v := key.Members[from].Name, l.votes[from]
		if v.Denial != nil {
			reasons = append(reasons, name+": "+denied(*v.Denial).Message)
		} else if v.Vote == voteUnable {
			reasons = append(reasons, fmt.Sprintf("%s says %q", name, v.Detail))
		}
	}
	if banned, _ := key.Banned(); len(banned) > 0 {
		slices.Sort(banned)
		reasons = append(reasons, key.Self+" has banned "+strings.Join(namesOf(key, banned), ", "))
	}
	if l.setback != "" {
		reasons = append(reasons, l.setback)
	}
	e := refusal.New(api.CodeNoQuorum, "%d signers did not come together in time: %s", key.Threshold, strings.Join(reasons, "; "))
	e.Missing, e.Culprits = namesOf(key, missing), l.culprits
	return Refusal(w.request.body.ID, e)
}
