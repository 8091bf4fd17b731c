package outbox

import (
	"fmt"
	"time"

	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ethrpc/draft"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
)

// ask puts a stored transaction to the signers, under its own id, and broadcasts it if they sign.
func (r *order) ask(p payment) (string, error) {
	request, err := r.signer.Request(r.account, ethereum.FormTransaction, p.Body)
	if err != nil {
		return "", err
	}
	request.ID = p.RequestID
	answer := r.signer.Ask(r.life, request)
	failure := signer.Failure(answer)
	switch {
	case answer.State == api.StateSigned && r.isForTool:
		return answer.Output, r.journal.remove(p)
	case answer.State == api.StateSigned:
		r.journal.note(&p, func(p *payment) { p.claim = r.exchange })
		if err := r.commit(&p, answer.Output); err != nil {
			return "", err
		}
		if err := r.offer(&p); err != nil {
			return "", unsent(p, err)
		}
		return r.answer(p)
	case answer.State == api.StatePending:
		err = r.journal.save(&p, func(p *payment) { p.Stage, p.Touched = held, time.Now().Unix() })
		if p.IsReserved {
			failure.Message = "another transaction took the nonce that was approved, so " + failure.Message
		}
	case answer.State == api.StateDenied && (p.Stage == asked || r.signer.IsDeniedByRule(p.RequestID)):
		err = r.journal.remove(p) // a person's refusal stays, or the next resend would ask again
	}
	if err != nil {
		return "", err
	}
	return "", failure
}

// resume goes on with the very transaction that was asked for before, so that it is held and counted
// once. If that has lost its nonce, it is given up, unless a person is still being asked about it.
func (r *order) resume(p payment) (result string, isSettled bool, err error) {
	isOpen, err := r.isOpen(p)
	switch {
	case err != nil:
		return "", true, err
	case isOpen && (p.Stage == held || r.given.Nonce == nil || r.given.Nonce.Int().Uint64() == p.Nonce):
		result, err = r.ask(p)
		return result, true, err
	case p.Stage == held:
		answer := r.signer.Lookup(r.life, p.RequestID)
		if isUndecided(answer) || answer.State == api.StateDenied && !r.signer.IsDeniedByRule(p.RequestID) {
			failure := signer.Failure(answer)
			if answer.Error == nil {
				failure.Message += fmt.Sprintf(". Another transaction has taken its nonce %d, so it will need a second approval", p.Nonce)
			}
			return "", true, failure
		}
		r.mustReserve = answer.State == api.StateSigned && !r.isForTool
	}
	err = r.journal.remove(p)
	return "", err != nil, err
}

func isUndecided(answer api.Answer) bool {
	return answer.State == api.StatePending || answer.State == api.StateSigning || answer.Error != nil && answer.Error.Code == api.CodeBusy
}

// checkUnreserved lets a payment that has lost one approval keep its nonce. On a busy account it would never be sent otherwise.
func (o *Outbox) checkUnreserved(tx draft.Transaction) error {
	nonce := tx.Nonce.Int().Uint64()
	for _, p := range o.journal.where(func(p payment) bool { return p.Stage == held && p.IsReserved && !p.isLost && p.uses(nonce) }) {
		if answer := o.signer.Lookup(o.life, p.RequestID); !o.isOvertaken(p) && (isUndecided(answer) || answer.State == api.StateSigned) {
			return jsonrpc.Errorf(jsonrpc.CodeServer, "the account's next nonce is kept for the request %s, which waits for its second approval; nothing was signed, so send this again later", p.RequestID)
		}
	}
	return nil
}

// commitApproved takes up what people have approved, before another payment can take its nonce.
func (o *Outbox) commitApproved() error {
	isWaiting := func(p payment) bool { return p.Stage == held && !p.isLost && !p.IsForTool }
	for _, p := range o.journal.where(isWaiting) {
		answer := o.signer.Lookup(o.life, p.RequestID)
		if answer.State != api.StateSigned {
			continue
		}
		isOpen, err := o.isOpen(p)
		switch {
		case err != nil:
		case isOpen:
			err = o.commit(&p, answer.Output)
		default:
			o.journal.note(&p, func(p *payment) { p.isLost = true })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
