package node

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/policy"
	"github.com/tutti/tutti/service/internal/refusal"
)

// The rules that no configuration names.
const (
	ruleFreeze   = "freeze"
	ruleOperator = "operator"
)

// A judgement is this node's own decision on a request, for now.
type judgement struct {
	vote   vote
	denial *ledger.Denial
	detail string
	match  *policy.Match
}

func unable(err error) judgement {
	return judgement{vote: voteUnable, detail: clip(explain(err).Message)}
}

// judge decides whether this node would sign together with some members.
func (w *worker) judge(with ...int) judgement {
	r, n := w.request, w.node
	if w.record.Denial != nil {
		return judgement{vote: voteDenied, denial: w.record.Denial}
	}
	if err := w.checkCall(); err != nil {
		return unable(err)
	}
	match, denial, err := n.spends.judge(r)
	if denial != nil {
		return w.deny(w.denial(denial.Rule, denial.Reason))
	}
	if n.config.Frozen(r.key.Name) {
		return judgement{vote: voteNotNow, denial: w.denial(ruleFreeze, "signing is frozen")}
	}
	if err == nil {
		err = w.checkSigners(with)
	}
	decision := home.Approved
	if err == nil && match.NeedsApproval {
		w.asksPerson = true
		decision, err = r.key.AskPerson(roster.TaskID(r.content[:]), fmt.Sprintf("%s (its id %q)", r.Caller, r.body.ID), r.prepared.Payload, r.Expires)
	}
	switch {
	case err != nil:
		n.config.Log.Warn("cannot sign", "caller", r.Caller, "id", r.body.ID, "error", err)
		return unable(err)
	case decision == home.Undecided:
		return judgement{vote: votePending}
	case decision == home.Declined:
		return w.deny(w.denial(ruleOperator, "a person declined it"))
	}
	return judgement{vote: voteYes, match: match}
}

// checkCall fails once the call has expired, or its caller's key has been withdrawn.
func (w *worker) checkCall() error {
	if w.request.isRevoked(w.node.Rules()) {
		return refusal.New(api.CodeUnauthenticated, "the caller's key is no longer known")
	}
	return w.request.CheckTime(time.Now())
}

func (w *worker) checkSigners(with []int) error {
	banned, err := w.request.key.Banned()
	if err = cmp.Or(err, w.request.key.CheckLock()); err == nil && slices.ContainsFunc(with, func(other int) bool { return slices.Contains(banned, other) }) {
		err = refusal.New(api.CodeNoQuorum, "it has banned one of the signers")
	}
	return err
}

// renewKey follows a refresh or reshare, between attempts and polls, since those go by places in the roster.
func (w *worker) renewKey() {
	if w.attempt != nil || w.lead != nil && w.lead.isPolling {
		return
	}
	if key, err := w.node.Key(w.request.body.Key); err == nil && key != w.request.key {
		w.request = w.request.with(key)
		if l := w.lead; l != nil {
			l.poll, l.votes, l.order, l.strikes = 0, nil, nil, home.Strikes{}
		}
	}
}

func (r request) with(key *Key) *request {
	r.key = key
	return &r
}

func (w *worker) denial(rule, reason string) *ledger.Denial {
	return &ledger.Denial{Signer: w.request.key.Self, Rule: rule, Reason: clip(reason)}
}

// deny is for good, unless this node may already have helped to sign.
func (w *worker) deny(denial *ledger.Denial) judgement {
	if w.record.Joined || len(w.record.Signatures) > 0 {
		return judgement{vote: voteNotNow, denial: denial}
	}
	entry := w.request.entry("denied")
	entry.Rule, entry.Signers, entry.Detail = denial.Rule, []string{denial.Signer}, denial.Reason
	if err := w.update(func(r *ledger.Record) { r.Denial = denial }, entry); err != nil {
		return judgement{vote: voteNotNow, denial: denial}
	}
	return judgement{vote: voteDenied, denial: denial}
}

// hearProposal verifies the caller itself, and votes.
func (w *worker) hearProposal(a arrival) {
	reply := frame{Kind: kindVote, Request: a.Request, Content: a.Content, Ballot: a.Ballot}
	from, err := w.takeProposal(a)
	switch {
	case err != nil && explain(err).Code == api.CodeConflict:
		reply.Vote = voteConflict
	case err != nil:
		reply.Vote, reply.Detail = voteUnable, unable(err).detail
	case from < 0:
		return
	case w.record.Chosen:
		reply.Kind, reply.Signatures = kindChosen, w.record.Signatures
	default:
		if a.Denial != nil && w.record.Denial == nil && w.checkCall() == nil {
			// The leader is about to tell the caller no, so nobody else should sign it later.
			w.deny(heardDenial(w.request.key, from, a.Denial))
		}
		s := w.judge(from)
		if s.vote == voteYes && !a.inStep {
			s = judgement{vote: voteUnable, detail: "it is catching up on what has been signed"}
		}
		reply.Vote, reply.Denial, reply.Detail, reply.Shares = s.vote, s.denial, s.detail, w.request.key.Transcript
		reply.Accepted, reply.Signatures, reply.Helped = w.record.Accepted, w.record.Signatures, w.record.Helped()
		if w.checkCall() == nil { // or old calls could take up every worker
			w.idle = time.Now().Add(linger)
		}
		if w.shown.Load() == nil && s.vote == voteYes {
			w.shown.Store(&api.Answer{ID: w.request.body.ID, State: api.StateSigning})
		}
	}
	w.node.mesh.send(a.from, reply)
}

func (w *worker) takeProposal(a arrival) (from int, err error) {
	if a.Call == nil {
		return -1, nil
	}
	r := w.request
	if r == nil || r.call.Authorization != a.Call.Authorization {
		if r, err = w.node.admit(*a.Call); err != nil {
			return -1, err
		}
	}
	if r.id != w.id || string(a.Content) != string(r.content[:]) || place(r.key, a.from) < 0 {
		return -1, nil
	}
	if err := w.bind(r); err != nil {
		return -1, err
	}
	w.remember(r.Nonce)
	w.prolong()
	w.renewKey()
	return place(w.request.key, a.from), nil
}

// heardDenial bounds a peer's text. It may pass on another member's denial, but names no outsider.
func heardDenial(key *Key, from int, d *ledger.Denial) *ledger.Denial {
	signer := key.Members[from].Name
	if slices.Contains(namesOf(key, key.Everyone()), d.Signer) {
		signer = d.Signer
	}
	return &ledger.Denial{Signer: signer, Rule: clip(d.Rule), Reason: clip(d.Reason)}
}

func (w *worker) signedEntry(event string, signatures []byte) audit.Entry {
	entry := w.request.entry(event)
	entry.Detail = fmt.Sprintf("%.128x", signatures)
	return entry
}
