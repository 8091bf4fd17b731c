package node

import (
	"bytes"
	"errors"
	"slices"
	"time"
)

func (w *worker) hearStart(from int, a arrival) {
	key, reply := w.request.key, w.frame(kindAbort, a.Ballot)
	switch {
	case w.record.Chosen:
		reply.Kind, reply.Signatures = kindChosen, w.record.Signatures
	case a.Ballot == w.record.Promised:
		return // a repeat
	case a.Ballot < w.record.Promised:
		reply.Accepted, reply.Detail = w.record.Promised, "it is in a later attempt"
	case w.checkCall() != nil:
		reply.Detail = w.checkCall().Error()
	case a.Ballot > ballotAt(time.Now().Add(maxSkew)):
		reply.Detail = "its clock is far behind the leader's"
	case int(a.Ballot%(1<<placeBits)) != from || !key.IsQuorum(a.Signers) || !slices.Contains(a.Signers, from) || !slices.Contains(a.Signers, key.Place):
		reply.Detail = "the attempt is malformed"
	default:
		w.follow(from, a)
		return
	}
	w.send([]int{from}, reply)
}

func (w *worker) follow(leader int, a arrival) {
	w.beginAttempt(a.Ballot, leader, a.Signers)
	if w.lead != nil {
		w.lead.isPolling = false // the rival goes first
	}
	promise := w.frame(kindPromise, a.Ballot)
	promise.Accepted, promise.Signatures = w.record.Accepted, w.record.Signatures
	var err error
	if len(a.Envelopes) == 0 || len(promise.Signatures) > 0 {
		err = w.promise()
	} else {
		promise.Envelopes, err = w.joinLeader(a)
	}
	if err == nil && w.attempt.run != nil {
		var more [][]byte
		more, err = w.feed(a)
		promise.Envelopes = append(promise.Envelopes, more...)
	}
	if err == nil || len(promise.Envelopes) > 0 {
		w.send(a.Signers, promise)
	}
	w.afterStep(err)
	early := w.early
	w.early = nil
	for _, a := range early {
		w.hear(a)
	}
}

func (w *worker) joinLeader(a arrival) ([][]byte, error) {
	presignature := w.node.ahead.claim(a.from, a.Presignature)
	_, presignable := w.request.prepared.Presignable()
	s := w.judge(a.Signers...)
	var err error
	switch {
	case s.vote != voteYes:
		err = errors.New("it no longer agrees")
	case !bytes.Equal(a.Shares, w.request.key.Transcript):
		err = errors.New("it has other shares of the key")
	case len(a.Presignature) > 0 && (presignature == nil || !presignable || len(a.Signers) > 2 && s.match.Limited()):
		err = errors.New("it cannot use that presignature")
	}
	if err != nil {
		presignature.Discard()
		return nil, err
	}
	return w.join(s, presignature)
}
