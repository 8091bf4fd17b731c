package node

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	// linger is how long a worker waits for a leader's next word.
	linger = 5 * time.Second
	// keptNonces is how many calls for one id are told from their replays.
	keptNonces = 32
)

// A worker is the one goroutine that deals with a request on this node, as its
// leader, as a signer for another leader, or both.
type worker struct {
	node  *Node
	id    [32]byte
	inbox chan any // an arrival or a *submission
	// These three are for other goroutines.
	shown      atomic.Pointer[api.Answer]
	attempting atomic.Bool
	stepping   sync.Mutex

	request *request // nil until a call has been verified
	record  ledger.Record
	// unsaved is set while the record differs from the ledger's in a way that can wait.
	unsaved    bool
	entries    []audit.Entry
	signed     *api.Answer // for the record's signatures
	asksPerson bool

	lead    *leadership // nil unless this node leads
	attempt *attempt    // nil between attempts
	// early has what other signers have sent for an attempt whose start is still on its way.
	early []arrival
	// idle is when a worker with neither leaves.
	idle time.Time
}

// serve goes on to further workers while they keep coming, since growing a stack for signing is costly.
func (n *Node) serve(w *worker) {
	for {
		w.work()
		select {
		case w = <-n.nextWorker:
		case <-time.After(linger):
			return
		case <-n.ctx.Done():
			return
		}
	}
}

func (w *worker) work() {
	timer := time.NewTimer(linger)
	defer timer.Stop()
	for {
		select {
		case event := <-w.inbox:
			if s, ok := event.(*submission); ok {
				w.step(func() { w.submit(s) })
			} else {
				w.step(func() { w.hear(event.(arrival)) })
			}
		case <-timer.C:
			w.step(w.tick)
		case <-w.node.ctx.Done():
			w.endAttempt()
			w.lead, w.idle = nil, time.Time{}
		}
		if wait := time.Until(w.due()); w.lead != nil || w.attempt != nil || wait > 0 {
			timer.Reset(wait)
		} else if w.leave() {
			return
		}
	}
}

func (w *worker) step(do func()) {
	w.stepping.Lock()
	defer w.stepping.Unlock()
	do()
}

func (w *worker) due() time.Time {
	switch {
	case w.attempt != nil && w.lead != nil && len(w.lead.waiters) > 0 && w.lead.deadline.Before(w.attempt.due):
		return w.lead.deadline
	case w.attempt != nil:
		return w.attempt.due
	case w.lead != nil:
		return w.lead.due
	}
	return w.idle
}

func (w *worker) tick() {
	if w.attempt != nil && !time.Now().Before(w.attempt.due) {
		w.stall()
	}
	if w.lead != nil {
		w.leadTick()
	}
}

// leave waits for the disk, or the next worker could read an older record.
func (w *worker) leave() bool {
	if w.asksPerson && (w.record.Chosen || w.record.Denial != nil || w.checkCall() != nil) {
		w.asksPerson = w.node.config.Home.Withdraw(roster.TaskID(w.request.content[:])) != nil
	}
	if w.unsaved {
		_ = w.save() // nothing rests on it
	}
	return w.node.retire(w)
}

func (w *worker) change() ledger.Change {
	change := ledger.Change{Request: w.id, Record: &w.record, Entries: w.entries}
	w.entries, w.unsaved = nil, false
	return change
}

func (w *worker) save() error {
	err := w.node.ledger.Commit(w.change())
	if err != nil {
		w.node.config.Log.Error("writing the ledger", "error", err)
	}
	return err
}

// update changes the record durably, or not at all.
func (w *worker) update(change func(*ledger.Record), entries ...audit.Entry) error {
	before := w.record
	change(&w.record)
	w.entries = append(w.entries, entries...)
	err := w.save()
	if err != nil {
		w.record = before
	}
	return err
}

// bind ties the worker to a request's content, or refuses other content for its id.
func (w *worker) bind(r *request) error {
	if w.request == nil {
		record, err := w.node.ledger.Record(w.id)
		if err != nil {
			return err
		}
		w.record = ledger.Record{Content: r.content, Call: r.call, Created: time.Now().UnixMilli()}
		if record != nil {
			w.record = *record
		}
	}
	if w.record.Content != r.content {
		return refusal.New(api.CodeConflict, "this id was used for another request")
	}
	if w.request == nil {
		w.request = r
	} else if !r.Expires.Before(w.request.Expires) || w.checkCall() != nil {
		w.request = r.with(w.request.key) // until renewKey
	}
	return nil
}

// remember reports whether a call is new.
func (w *worker) remember(nonce [16]byte) bool {
	if slices.Contains(w.record.Nonces, nonce) {
		return false
	}
	w.record.Nonces = append(w.record.Nonces[max(len(w.record.Nonces)-keptNonces+1, 0):], nonce)
	return true
}

// prolong keeps the record for longer if the call would outlive it, and reports whether it did.
func (w *worker) prolong() bool {
	end := time.UnixMilli(w.record.Created).Add(w.node.config.Retention)
	if !w.request.Expires.After(end) || w.checkCall() != nil {
		return false
	}
	w.record.Created, w.unsaved = time.Now().UnixMilli(), true
	return true
}

func (w *worker) submit(s *submission) {
	err := w.bind(s.request)
	if err == nil && !w.remember(s.request.Nonce) {
		err = refusal.New(api.CodeReplayed, "this very call has been seen before; to retry, sign it again")
	}
	if err != nil {
		s.answer <- Refusal(s.request.body.ID, err)
		return
	}
	if w.unsaved = true; w.prolong() && (w.record.Chosen || w.record.Verdict != nil) {
		w.propose(0) // no poll follows, yet the others must keep their records too
	}
	w.takeLead(s.answer)
}

func (w *worker) hear(a arrival) {
	if a.Kind == kindPropose {
		w.hearProposal(a)
		return
	}
	if w.request == nil || !bytes.Equal(a.Content, w.request.content[:]) {
		return
	}
	from := place(w.request.key, a.from)
	switch {
	case from < 0:
	case a.Kind == kindChosen:
		w.choose(a.Signatures)
	case a.Kind == kindVote && w.lead != nil:
		w.hearVote(from, a)
	case a.Kind == kindLead && w.lead == nil:
		w.takeLead(nil)
	case a.Kind == kindStart:
		w.hearStart(from, a)
	case w.attempt != nil && a.Ballot == w.attempt.ballot && slices.Contains(w.attempt.signers, from):
		w.hearAttempt(from, a)
	case a.Kind == kindPromise && a.Ballot > w.record.Promised && a.mayWait():
		w.early = append(slices.DeleteFunc(w.early, func(old arrival) bool { return old.from == a.from }), a)
	}
}

// frame begins one about this request.
func (w *worker) frame(kind kind, ballot uint64) frame {
	return frame{Kind: kind, Request: w.id[:], Content: w.request.content[:], Ballot: ballot}
}

func (w *worker) send(members []int, f frame) { w.node.mesh.sendTo(w.request.key, members, f) }

// verify keeps the answer for signatures that are valid.
func (w *worker) verify(signatures []byte) bool {
	if w.signed != nil && bytes.Equal(signatures, w.record.Signatures) {
		return true
	}
	answer, err := w.request.answer(signatures)
	if err != nil {
		w.node.config.Log.Warn("signatures do not fit their request", "id", w.request.body.ID, "error", err)
		return false
	}
	w.signed = &answer
	return true
}

// choose ends the request with signatures that a quorum has stored.
func (w *worker) choose(signatures []byte) {
	if !w.record.Chosen {
		if !w.verify(signatures) {
			return
		}
		if !bytes.Equal(signatures, w.record.Signatures) {
			w.entries = append(w.entries, w.signedEntry("signed-by-others", signatures))
		}
		w.record.Chosen, w.record.Signatures, w.unsaved = true, signatures, true
	}
	w.endAttempt()
	if w.verify(w.record.Signatures) {
		w.conclude(*w.signed)
	} else {
		w.conclude(Refusal(w.request.body.ID, refusal.New(api.CodeConflict, "this id was signed with another key of that name")))
	}
}

// conclude answers whoever waits, and lets the worker go.
func (w *worker) conclude(answer api.Answer) {
	if w.lead != nil && w.lead.isPending {
		w.node.pending.Add(-1)
	}
	w.show(answer)
	w.lead, w.idle = nil, time.Time{}
}

func (w *worker) show(answer api.Answer) {
	w.shown.Store(&answer)
	if w.lead != nil {
		for _, waiter := range w.lead.waiters {
			waiter <- answer
		}
		w.lead.waiters = nil
	}
}
