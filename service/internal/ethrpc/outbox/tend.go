package outbox

import (
	"errors"
	"time"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
)

const (
	// memory is how long a retry is known for one. It is under a day, so that a daily payment is not taken for yesterday's.
	memory = 12 * time.Hour
	// tickEvery is how often approvals are looked for, and every ticksToReview ticks the chain is.
	tickEvery     = time.Second
	ticksToReview = 10
)

// Run sends what is approved, broadcasts again what the upstream lacks, and forgets what is over, until the service ends.
func (o *Outbox) Run() {
	defer o.journal.close()
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	var complaint string
	for tick := 0; o.takeTurn(o.life) == nil; tick++ {
		err := o.catchUp()
		if tick%ticksToReview == 0 {
			if err = errors.Join(err, o.saveAnswers(), o.review(), o.prune()); err == nil {
				complaint = ""
			} else if err.Error() != complaint && o.life.Err() == nil {
				complaint = err.Error()
				o.log.Warn("the account's transactions cannot be followed up", "error", err)
			}
		}
		o.endTurn()
		select {
		case <-ticker.C:
		case <-o.life.Done():
		}
	}
}

func (o *Outbox) saveAnswers() (err error) {
	for _, p := range o.journal.where(func(p payment) bool { return p.isUnsaved }) {
		err = errors.Join(err, o.markAnswered(p))
	}
	return err
}

// review compares the payments that are under way with the chain.
func (o *Outbox) review() error {
	underWay := o.underWay()
	if len(underWay) == 0 {
		return nil
	}
	next, err := o.node.Count(o.life, o.account.Address, "pending")
	if err != nil {
		return err
	}
	for p := underWay[next]; p.Stage == taken && err == nil; p = underWay[p.Nonce+p.Span] {
		err = o.offer(&p)
	}
	return errors.Join(err, o.retireMined())
}

// retireMined goes on with what was mined though the count has fallen since, or a restarted dev chain would be sent it for hours.
func (o *Outbox) retireMined() error {
	count, err := o.node.Count(o.life, o.account.Address, "latest")
	if err != nil {
		return err
	}
	for _, p := range o.journal.where(func(p payment) bool { return p.Stage == taken && (p.Nonce < count || !p.minedAt.IsZero()) }) {
		switch {
		case p.minedAt.IsZero():
			o.journal.note(&p, func(p *payment) { p.minedAt = time.Now() })
		case time.Since(p.minedAt) < lag:
		case p.IsAnswered:
			err = errors.Join(err, o.journal.remove(p))
		default:
			err = errors.Join(err, o.journal.save(&p, func(p *payment) { p.Stage, p.Body = mined, nil }))
		}
	}
	return err
}

func (o *Outbox) prune() (err error) {
	for _, p := range o.journal.where(func(payment) bool { return true }) {
		if o.isOver(p) {
			err = errors.Join(err, o.journal.remove(p))
		}
	}
	return err
}

func (o *Outbox) isOver(p payment) bool {
	switch age := p.age(); {
	case age > memory && time.Since(o.opened) > memory: // no tool could retry while the service was down
		return true
	case !p.isUnsigned():
		return p.IsAnswered && !p.isUnderWay()
	case age < signer.Lifetime || p.Stage == asked:
		return age >= signer.Lifetime
	}
	answer := o.signer.Lookup(o.life, p.RequestID)
	return answer.State != api.StateSigned && !isUndecided(answer)
}
