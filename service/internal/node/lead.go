package node

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	// pollPatience is how long votes are awaited, and how often a pending request is polled again.
	pollPatience = 500 * time.Millisecond
	// retryPause is the first pause after a poll or attempt that came to nothing.
	retryPause = 10 * time.Millisecond
)

// leadership is what a node keeps while it drives a request.
type leadership struct {
	waiters []chan api.Answer
	// deadline ends it, unless a person is being waited for. due is its next step.
	deadline, due time.Time

	poll            uint64 // the latest
	isPolling       bool
	isPending       bool // it has a place among those that wait for a person
	own             judgement
	votes           map[int]response
	order           []int // of the voters
	retries, stalls int
	// beaten is the highest ballot of a rival. strikes counts failed attempts by member.
	beaten  uint64
	strikes home.Strikes

	culprits []string
	setback  string
}

// A response is what a leader keeps of a vote.
type response struct {
	Vote   vote
	Denial *ledger.Denial
	Detail string
	// The voter has admitted the request; has valid signatures of it; may have helped to sign it.
	Knows, HasSignatures, Helped bool
}

func (w *worker) takeLead(waiter chan api.Answer) {
	fresh := w.lead == nil
	if fresh {
		w.lead = &leadership{strikes: home.Strikes{}}
	}
	if w.lead.deadline = time.Now().Add(w.node.config.Deadline); waiter != nil {
		w.lead.waiters = append(w.lead.waiters, waiter)
	}
	switch {
	case w.record.Chosen:
		w.choose(w.record.Signatures)
	case w.record.Verdict != nil:
		w.endAttempt()
		w.conclude(finalDenial(w.request.body.ID, w.record.Verdict))
	case w.attempt != nil && fresh:
		w.progress() // with less patience for the other leader, now that a caller waits here
	case w.attempt == nil && !w.lead.isPolling:
		w.shown.Store(&api.Answer{ID: w.request.body.ID, State: api.StateSigning})
		w.openPoll()
	}
}

func (w *worker) leadTick() {
	l, now := w.lead, time.Now()
	switch {
	case w.attempt != nil:
		if !now.Before(l.deadline) {
			w.show(w.failure(w.attempt.missing()))
		}
	case now.Before(l.due):
	case l.isPolling:
		w.tally(true)
	case w.checkCall() != nil:
		w.conclude(Refusal(w.request.body.ID, w.checkCall()))
	case !now.Before(l.deadline):
		w.giveUp()
	default:
		w.openPoll()
	}
}

func (w *worker) openPoll() {
	w.renewKey()
	l := w.lead
	l.poll, l.own, l.votes, l.order, l.due = rand.Uint64()|1, w.judge(), map[int]response{}, nil, time.Now().Add(pollPatience)
	l.isPolling = true
	w.propose(l.poll)
	w.tally(false)
}

func (w *worker) propose(poll uint64) {
	f := w.frame(kindPropose, poll)
	if f.Call = &w.request.call; !w.record.Chosen {
		f.Denial = w.record.Denial
	}
	w.send(w.request.key.Everyone(), f)
}

func (w *worker) hearVote(from int, a arrival) {
	l := w.lead
	if _, voted := l.votes[from]; l.poll == 0 || a.Ballot != l.poll || voted {
		return
	}
	switch key := w.request.key; {
	case a.Denial != nil:
		a.Denial = heardDenial(key, from, a.Denial)
	case a.Vote == voteDenied || a.Vote == voteNotNow:
		a.Vote = voteUnable
	case a.Vote == voteYes && !bytes.Equal(a.Shares, key.Transcript):
		a.Vote, a.Detail = voteUnable, "it has other shares of the key"
	case a.Vote == voteYes && !a.inStep:
		a.Vote, a.Detail = voteUnable, "what it has signed is still arriving here"
	}
	if len(a.Signatures) > 0 && !w.request.fits(a.Signatures) {
		a.Vote, a.Signatures = voteUnable, nil
	}
	// The rest of the frame could be large, and a vote may be kept for long.
	l.votes[from] = response{Vote: a.Vote, Denial: a.Denial, Detail: clip(a.Detail), Knows: len(a.Shares) > 0, HasSignatures: len(a.Signatures) > 0, Helped: a.Helped}
	l.order = append(l.order, from)
	if l.isPolling {
		w.tally(false)
	}
}

// voters lists those who voted one of some ways, in the order of their arrival.
func (l *leadership) voters(ways ...vote) []int {
	return slices.DeleteFunc(slices.Clone(l.order), func(from int) bool { return !slices.Contains(ways, l.votes[from].Vote) })
}

// silent lists the members who have not voted, and reports whether any of them is up.
func (w *worker) silent() (members []int, anyUp bool) {
	key := w.request.key
	for i, other := range key.Members {
		if _, voted := w.lead.votes[i]; !voted && i != key.Place {
			members, anyUp = append(members, i), anyUp || w.node.mesh.known(other.Identity).isUp()
		}
	}
	return members, anyUp
}

// tally acts on the votes so far if they are enough, or if no more are to be expected.
func (w *worker) tally(overdue bool) {
	l, key := w.lead, w.request.key
	_, awaited := w.silent()
	closed := overdue || !awaited

	// Signatures from an earlier attempt need only be stored again, which is no matter of policy.
	// A peer that claims to have them, and keeps failing, is passed over: promises keep that safe.
	hasSignatures := func(from int) bool { return l.votes[from].HasSignatures && l.strikes[from] < 2 }
	recovers := len(w.record.Signatures) > 0 || slices.ContainsFunc(l.order, hasSignatures)
	willing := l.voters(voteYes)
	if recovers {
		willing = slices.DeleteFunc(slices.Clone(l.order), func(from int) bool { return !l.votes[from].Knows })
	} else if banned, _ := key.Banned(); len(banned) > 0 {
		willing = slices.DeleteFunc(willing, func(from int) bool { return slices.Contains(banned, from) })
	}
	signers, _ := key.Choose(willing, home.Preference{
		Needed: func(from int) bool { return len(w.record.Signatures) == 0 && hasSignatures(from) }, Strikes: l.strikes,
	})
	if signers != nil && (recovers || l.own.vote == voteYes) {
		if closed || !slices.ContainsFunc(signers, func(from int) bool { return from != key.Place && l.strikes[from] > 0 }) {
			l.isPolling = false
			w.leadAttempt(signers, recovers)
		}
		return
	}
	if closed {
		l.isPolling = false
		w.withoutQuorum()
	}
}

func (w *worker) withoutQuorum() {
	l, key, id := w.lead, w.request.key, w.request.body.ID
	refusers := l.voters(voteDenied, voteNotNow)
	pending := l.voters(votePending)
	if l.own.vote == votePending {
		pending = append(pending, key.Place)
	}
	hopeful := len(l.voters(voteYes)) + len(pending)
	if l.own.vote == voteYes {
		hopeful++
	}
	silent, _ := w.silent()
	switch {
	case l.own.denial != nil:
		w.concludeDenied(l.own.denial)
	case len(l.voters(voteYes)) >= key.Threshold:
		w.send(l.voters(voteYes)[:1], w.frame(kindLead, 0))
		w.pause(pollPatience)
	case hopeful >= key.Threshold && len(pending) > 0:
		w.awaitOperators(pending)
	case len(l.voters(voteConflict)) > 0:
		w.unsaved = false // the id stays with its first content
		w.conclude(Refusal(id, refusal.New(api.CodeConflict, "this id was used for another request")))
	case len(refusers) > 0 && (w.isOutvoted() || len(silent)+len(l.voters(voteUnable)) == 0):
		w.concludeDenied(l.votes[refusers[0]].Denial)
	case !time.Now().Before(l.deadline):
		w.giveUp()
	default:
		w.backOff()
	}
}

// awaitOperators has a bound of its own, since such a request may keep its worker for days.
func (w *worker) awaitOperators(pending []int) {
	l, n, id := w.lead, w.node, w.request.body.ID
	if !l.isPending {
		if l.isPending = true; n.pending.Add(1) > int64(n.config.MaxInFlight) {
			w.conclude(Refusal(id, refusal.New(api.CodeBusy, "too many requests wait for a person at this signer")))
			return
		}
	}
	slices.Sort(pending)
	w.show(api.Answer{ID: id, State: api.StatePending, WaitingFor: namesOf(w.request.key, pending)})
	l.deadline = time.Now().Add(n.config.Deadline + pollPatience)
	w.pause(pollPatience)
}

func (w *worker) pause(d time.Duration) { w.lead.due = time.Now().Add(d) }

// backOff is uneven, so that rival leaders stop getting in each other's way.
func (w *worker) backOff() {
	l := w.lead
	longest := min(retryPause<<min(l.retries, 8), pollPatience)
	l.retries++
	w.pause(min(longest/2+rand.N(longest/2), max(time.Until(l.deadline), 0)))
}
