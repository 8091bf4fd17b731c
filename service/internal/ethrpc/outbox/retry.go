package outbox

import "time"

// unanswered finds an earlier payment of the same kind whose hash no tool has, and for which none waits.
func (r *order) unanswered() (payment, bool) {
	for _, p := range r.journal.where(func(p payment) bool { return p.Fingerprint == r.fingerprint && !p.isUnsigned() && !p.IsAnswered }) {
		if p.claim != nil && !r.exchange.awaitEnd(p.claim) {
			continue
		}
		if now := r.journal.where(func(q payment) bool { return q.number == p.number && !q.IsAnswered }); len(now) > 0 {
			return now[0], true
		}
	}
	return payment{}, false
}

// retry answers for a payment that has been signed before. It tries the stored bytes first, which a limit has counted already.
func (r *order) retry(p payment) (string, error) {
	_, isNonceUsed := r.underWay()[p.Nonce]
	err := r.journal.save(&p, func(p *payment) {
		if p.claim, p.Touched = r.exchange, time.Now().Unix(); p.Stage == refused && !isNonceUsed {
			p.Stage = offered
		}
	})
	switch {
	case err != nil:
		return "", err
	case p.Stage == offered:
		err = r.offer(&p)
	case p.Stage == refused: // to broadcast it could replace the payment that has its nonce now
		if hash, isKnown, _ := r.findAny(p); isKnown {
			err = r.markTaken(&p, hash)
		}
	}
	switch {
	case p.Stage == offered || isOwnFault(err):
		return "", unsent(p, err)
	case p.Stage == refused:
		return r.begin(&p)
	}
	return r.answer(p)
}

// answer gives the hash, and notes when the tool has it.
func (r *order) answer(p payment) (string, error) {
	hash := p.hash()
	r.exchange.whenDelivered(func() {
		markAnswered := func(p *payment) { p.IsAnswered, p.claim = true, nil }
		if err := r.journal.save(&p, markAnswered); err != nil {
			r.journal.note(&p, markAnswered)
			r.log.Error("after a restart, the next payment like this one would be taken for its retry", "hash", hash, "error", err)
		}
	})
	return hash, nil
}
