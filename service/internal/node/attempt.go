package node

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/service/internal/ledger"
)

const (
	// A ballot is a time in microseconds, above the place of its leader.
	placeBits = 7
	// maxSkew bounds how far ahead a ballot may be, so that none can block a request for long.
	maxSkew = 5 * time.Minute
	// stepPatience is how long an attempt waits for the next message, at first.
	stepPatience = 2 * time.Second
)

var errFrozen = errors.New("it is frozen")

// An attempt is one ballot, with one quorum.
type attempt struct {
	ballot  uint64
	leader  int
	signers []int
	due     time.Time
	// run is nil while earlier signatures are being stored again, and once it is done.
	run *home.Attempt
	// presigned says that the run uses a presignature.
	presigned bool
	// withheld is set until this node has sent more than a greeting, in this run or an earlier one.
	withheld bool

	// The leader collects promises, with the latest signatures among them, and then acceptances.
	promised, accepted map[int]bool
	latest             frame
}

func (a *attempt) missing() []int {
	if a.run != nil {
		return a.run.Missing()
	}
	return slices.DeleteFunc(slices.Clone(a.signers), func(i int) bool { return i == a.leader || a.accepted[i] })
}

func ballotAt(t time.Time) uint64 { return uint64(t.UnixMicro()) << placeBits }

func (w *worker) leads() bool { return w.attempt.leader == w.request.key.Place }

func (w *worker) beginAttempt(ballot uint64, leader int, signers []int) {
	w.endAttempt()
	w.attempt = &attempt{ballot: ballot, leader: leader, signers: signers, promised: map[int]bool{}, accepted: map[int]bool{}}
	w.attempting.Store(true)
	w.progress()
}

func (w *worker) endAttempt() {
	if w.attempt != nil && w.attempt.run != nil {
		w.attempt.run.Stop()
	}
	if w.attempt != nil && w.attempt.withheld {
		w.record.Withheld, w.unsaved = true, true
	}
	w.attempt, w.idle = nil, time.Now().Add(linger)
	w.attempting.Store(false)
}

// progress gives the attempt more time. A busy machine gets more with each retry.
func (w *worker) progress() {
	patience := stepPatience
	if !w.attempt.presigned {
		patience = w.request.key.Scheme.Patience(patience, len(w.attempt.signers))
	}
	if w.lead != nil {
		patience <<= min(w.lead.stalls, 2)
	} else {
		patience *= 5 // its leader gives up first, and says so
	}
	w.attempt.due = time.Now().Add(patience)
}

func (w *worker) leadAttempt(signers []int, recovers bool) {
	key := w.request.key
	ballot := max(ballotAt(time.Now()), (max(w.record.Promised, w.lead.beaten)>>placeBits+1)<<placeBits) | uint64(key.Place)
	w.beginAttempt(ballot, key.Place, signers)
	start := w.frame(kindStart, ballot)
	start.Signers = signers
	var err error
	if recovers {
		err = w.promise()
	} else {
		var presignature *schemes.Presignature
		// A completion has too few steps for more than two signers to be sure of each other's spends.
		if len(signers) <= 2 || !w.lead.own.match.Limited() {
			presignature = w.node.ahead.take(w.request, signers)
		}
		if start.Shares = key.Transcript; presignature != nil {
			start.Presignature = new(presignature.ID())[:]
		}
		start.Envelopes, err = w.join(w.lead.own, presignature)
	}
	if err != nil {
		w.abandon(err)
		return
	}
	w.send(signers, start)
	w.hearPromise(key.Place, frame{Accepted: w.record.Accepted, Signatures: w.record.Signatures})
	w.afterStep(nil)
}

func (w *worker) promise() error {
	return w.update(func(r *ledger.Record) { r.Promised = w.attempt.ballot })
}

// join promises, counts the request against the limits, and starts the run.
func (w *worker) join(s judgement, presignature *schemes.Presignature) (envelopes [][]byte, err error) {
	r, a, before := w.request, w.attempt, w.record
	if w.node.config.Frozen(r.key.Name) { // a leader's judgement is as old as its poll
		presignature.Discard()
		return nil, errFrozen
	}
	entry := r.entry("allowed")
	if entry.Rule, entry.Signers = s.match.Rule.Name, namesOf(r.key, a.signers); s.match.NeedsApproval {
		entry.Detail = "a person approved it"
	}
	w.record.Promised, w.record.Joined, w.record.Withheld = a.ballot, true, false
	w.entries = append(w.entries, entry)
	denial, err := w.node.spends.begin(r, w.change(), before.Joined)
	if denial != nil {
		err = denied(*w.denial(denial.Rule, denial.Reason))
	}
	if err != nil {
		w.record, w.unsaved = before, true
		presignature.Discard()
		return nil, err
	}
	a.presigned, a.withheld = presignature != nil, !before.Helped()
	name := binary.BigEndian.AppendUint64(bytes.Clone(r.content[:]), a.ballot)
	run := r.key.Sign(w.node.setting(r.key, name), a.signers, r.prepared, presignature)
	if envelopes, err = run.Start(); err != nil {
		presignature.Discard()
		return nil, err
	}
	a.run = run
	return envelopes, nil
}

// feed passes a frame's envelopes to the run, if the request is still allowed in the light of all that its sender has signed.
func (w *worker) feed(a arrival) (out [][]byte, err error) {
	_, denial, err := w.node.spends.judge(w.request)
	switch {
	case denial != nil:
		err = denied(*w.denial(denial.Rule, denial.Reason))
	case !a.inStep:
		err = errors.New("it has missed some of what has been signed")
	case w.node.config.Frozen(w.request.key.Name):
		err = errFrozen
	}
	for i := 0; i < len(a.Envelopes) && err == nil; i++ {
		var more [][]byte
		more, err = w.attempt.run.ReceiveEnvelope(a.Envelopes[i])
		out = append(out, more...)
	}
	if len(out) > 0 {
		w.attempt.withheld = false
	}
	return out, err
}

func (w *worker) hearAttempt(from int, a arrival) {
	at := w.attempt
	switch a.Kind {
	case kindAbort:
		w.hearAbort(from, a)
		return
	case kindAccept:
		if from == at.leader && w.record.Accepted != at.ballot {
			w.accept(a.Signatures)
		}
		return
	case kindAccepted:
		at.accepted[from] = true
		w.checkChosen()
		return
	case kindPromise:
		w.hearPromise(from, a.frame)
	}
	if w.attempt != at || at.run == nil || len(a.Envelopes) == 0 {
		return
	}
	out, err := w.feed(a)
	if len(out) > 0 {
		w.progress()
		f := w.frame(kindRun, at.ballot)
		f.Envelopes = out
		w.send(at.signers, f)
	}
	w.afterStep(err)
}

// hearPromise stores the latest of any earlier signatures again, once all have promised.
func (w *worker) hearPromise(from int, f frame) {
	a := w.attempt
	if !w.leads() || a.promised[from] {
		return
	}
	if a.promised[from] = true; len(f.Signatures) > 0 && f.Accepted >= a.latest.Accepted && w.request.fits(f.Signatures) {
		a.latest = frame{Accepted: f.Accepted, Signatures: f.Signatures}
	}
	switch {
	case len(a.promised) < len(a.signers):
	case len(a.latest.Signatures) > 0:
		accept := w.frame(kindAccept, a.ballot)
		accept.Signatures = a.latest.Signatures
		w.send(a.signers, accept)
		w.accept(accept.Signatures)
	case a.run == nil:
		w.abandon(errors.New("the signatures of an earlier attempt did not turn up"))
	}
}

func (w *worker) afterStep(err error) {
	switch a := w.attempt; {
	case err != nil:
		w.abandon(err)
	case a != nil && a.run != nil && a.run.Done():
		w.accept(a.run.Signatures())
	}
}

// accept stores signatures under the present ballot, which is the one promised.
func (w *worker) accept(signatures []byte) {
	a := w.attempt
	if a.run != nil {
		a.run.Stop()
		a.run = nil
	}
	err := errors.New("the signatures are invalid")
	if w.verify(signatures) {
		err = w.update(func(r *ledger.Record) { r.Accepted, r.Signatures = a.ballot, signatures }, w.signedEntry("signed", signatures))
	}
	if err != nil {
		w.signed = nil
		w.abandon(err)
		return
	}
	w.progress()
	a.accepted[w.request.key.Place] = true
	w.send([]int{a.leader}, w.frame(kindAccepted, a.ballot))
	w.checkChosen()
}

func (w *worker) checkChosen() {
	a, key := w.attempt, w.request.key
	if !w.leads() || len(a.accepted) < len(a.signers) {
		return
	}
	chosen := w.frame(kindChosen, a.ballot)
	chosen.Signatures = w.record.Signatures
	w.choose(chosen.Signatures)
	w.send(key.Everyone(), chosen)
	w.node.observe(key.Scheme.Name, map[bool]string{false: "signed", true: "presigned"}[a.presigned])
}
