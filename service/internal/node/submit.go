package node

import (
	"context"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

const (
	// spareWorkers is room for the peers' requests, however few this node leads.
	spareWorkers = 1024
	// followedPerLed is how many requests of other nodes are taken for each of one's own.
	followedPerLed = 8
	inboxSize      = 64
)

// A submission is a caller at this node, who waits for an answer.
type submission struct {
	request *request
	answer  chan api.Answer
}

// Sign leads a request until it has an answer, waits for a person, or passes its
// deadline. It goes on if ctx ends first.
func (n *Node) Sign(ctx context.Context, authorization string, body []byte) api.Answer {
	r, err := n.admit(ledger.Call{Authorization: authorization, Body: body})
	if err == nil {
		err = r.CheckTime(time.Now())
	}
	if err != nil {
		return n.refuse(r, err)
	}
	defer n.leading.Add(-1)
	s := &submission{r, make(chan api.Answer, 1)}
	if n.leading.Add(1) > int64(n.config.MaxInFlight) || !n.post(r.id, s, true) {
		return Refusal(r.body.ID, refusal.New(api.CodeBusy, "this signer has no room for another request now"))
	}
	select {
	case answer := <-s.answer:
		return answer
	case <-ctx.Done():
	case <-n.ctx.Done():
	}
	return Refusal(r.body.ID, refusal.New(api.CodeBusy, "this signer has stopped waiting"))
}

func (n *Node) refuse(r *request, err error) api.Answer {
	if r == nil {
		return Refusal("", err)
	}
	return Refusal(r.body.ID, err)
}

// Lookup returns what this node knows of a caller's id.
func (n *Node) Lookup(caller, id string) api.Answer {
	n.mu.Lock()
	w := n.workers[requestID(caller, id)]
	n.mu.Unlock()
	if w != nil {
		if shown := w.shown.Load(); shown != nil {
			return *shown
		}
	}
	record, err := n.ledger.Record(requestID(caller, id))
	var r *request
	if record != nil && record.Chosen {
		r, err = n.recall(record.Call)
	}
	switch {
	case err != nil:
	case record == nil:
		err = refusal.New(api.CodeNotFound, "this signer knows no such request")
	case record.Chosen:
		var answer api.Answer
		if answer, err = r.answer(record.Signatures); err == nil {
			return answer
		}
	case record.Verdict != nil:
		return finalDenial(id, record.Verdict)
	case record.Denial != nil:
		err = denied(*record.Denial)
	default:
		err = refusal.New(api.CodeNoQuorum, "this signer has not seen the request finish; send it again with the same id")
	}
	return Refusal(id, err)
}

// IsDeniedByRule is true for an id that will never be signed, unless that was a person's decision.
func (n *Node) IsDeniedByRule(caller, id string) bool {
	a := n.Lookup(caller, id)
	return a.Final && a.State == api.StateDenied && a.Error.Rule != ruleOperator
}

func (n *Node) deliver(a arrival) {
	if n.post([32]byte(a.Request), a, a.Kind == kindPropose) {
		return
	}
	switch reply := (frame{Request: a.Request, Content: a.Content, Ballot: a.Ballot, Detail: "it is busy, stopping or has restarted"}); a.Kind {
	case kindPropose:
		reply.Kind, reply.Vote = kindVote, voteUnable
		n.mesh.send(a.from, reply)
	case kindStart:
		reply.Kind = kindAbort
		n.mesh.send(a.from, reply)
	}
}

// post hands an event to a request's worker, and makes one if it may.
func (n *Node) post(id [32]byte, event any, create bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	w := n.workers[id]
	if w == nil {
		if !create || n.closing || len(n.workers) >= spareWorkers+followedPerLed*n.config.MaxInFlight {
			return false
		}
		w = &worker{node: n, id: id, inbox: make(chan any, inboxSize)}
		n.workers[id] = w
		select {
		case n.nextWorker <- w:
		default:
			n.busy.Go(func() { n.serve(w) })
		}
	}
	select {
	case w.inbox <- event:
		return true
	default:
		return false
	}
}

// retire fails if an event has arrived meanwhile.
func (n *Node) retire(w *worker) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(w.inbox) > 0 && n.ctx.Err() == nil {
		return false
	}
	delete(n.workers, w.id)
	return true
}
