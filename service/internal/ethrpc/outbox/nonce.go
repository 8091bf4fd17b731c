package outbox

import (
	"context"
	"math/big"
	"time"

	"github.com/tutti/tutti/service/internal/ethrpc/draft"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

const (
	// lag is how far behind a provider's other nodes may be. A mined payment keeps its nonce for so long.
	lag = time.Minute
	// maxLeap is how many transactions others may send from the account within that time.
	maxLeap = 256
	// freshFor is how long the sends that are queued together share one answer of the upstream's.
	freshFor = 2 * time.Second
)

type reading[T any] struct {
	value T
	at    time.Time
}

// serves holds for a call that had arrived before the upstream was asked.
func (r reading[T]) serves(arrived time.Time) bool {
	return r.at.After(arrived) && time.Since(r.at) < freshFor
}

// NextNonce is the nonce that the next transaction would get.
func (o *Outbox) NextNonce(ctx context.Context) (uint64, error) {
	if err := o.takeTurn(ctx); err != nil {
		return 0, err
	}
	defer o.endTurn()
	return o.nextNonce(time.Now())
}

// nextNonce is the first from the upstream's count on that no payment is using. Nothing
// else is kept of a count, so a false one does no harm once the upstream is right again.
func (o *Outbox) nextNonce(arrived time.Time) (uint64, error) {
	if now := time.Now(); !o.count.serves(arrived) {
		count, err := o.node.Count(o.life, o.account.Address, "pending")
		if err != nil {
			return 0, err
		}
		o.count = reading[uint64]{count, now}
	}
	count := o.count.value
	underWay := o.underWay()
	next := firstFree(underWay, count)
	if time.Since(o.highestAt) < lag {
		if expected := firstFree(underWay, o.highest); next < o.highest || count > expected+maxLeap {
			return 0, jsonrpc.Errorf(jsonrpc.CodeServer, "the upstream node counts %d transactions of this account, after %d less than a minute ago; nothing was signed", count, o.highest)
		}
		if count < o.highest {
			return next, nil
		}
	}
	o.highest, o.highestAt = count, time.Now()
	return next, nil
}

// underWay has the payment that is using each nonce.
func (o *Outbox) underWay() map[uint64]payment {
	users := map[uint64]payment{}
	for _, p := range o.journal.where(payment.isUnderWay) {
		for i := range p.Span {
			users[p.Nonce+i] = p
		}
	}
	return users
}

func firstFree(underWay map[uint64]payment, nonce uint64) uint64 {
	for underWay[nonce].Span > 0 {
		nonce++
	}
	return nonce
}

// isOvertaken holds if another payment has taken an unsigned one's nonce, other than one that it is meant to replace.
func (o *Outbox) isOvertaken(p payment) bool {
	return len(o.journal.where(func(q payment) bool { return q.isUnderWay() && q.uses(p.Nonce) && (!p.IsPinned || q.number > p.number) })) > 0
}

// isOpen says whether an unsigned payment could still be mined with its nonce.
func (o *Outbox) isOpen(p payment) (bool, error) {
	if o.isOvertaken(p) {
		return false, nil
	}
	block := "pending"
	if p.IsPinned {
		block = "latest" // it may replace one that is pending
	}
	count, err := o.node.Count(o.life, o.account.Address, block)
	return count <= p.Nonce, err
}

// checkPinned finds what a node would refuse of a tool's own nonce, in the words that tools know.
func (o *Outbox) checkPinned(tx draft.Transaction) error {
	nonce := tx.Nonce.Int().Uint64()
	count, err := o.node.Count(o.life, o.account.Address, "latest")
	if err != nil {
		return err
	}
	if nonce < count {
		return jsonrpc.Errorf(jsonrpc.CodeServer, "nonce too low: next nonce %d, tx nonce %d", count, nonce)
	}
	if rival, isUsed := o.underWay()[nonce]; isUsed {
		least := new(big.Int).SetBytes(rival.Price)
		if least.Add(least, new(big.Int).Div(least, big.NewInt(10))); tx.Price().Cmp(least) < 0 {
			return jsonrpc.Errorf(jsonrpc.CodeServer, "replacement transaction underpriced: %s has the nonce %d, so offer at least %s wei for a unit of gas", rival.hash(), nonce, least)
		}
	}
	return nil
}

// checkFunds keeps the commonest refusal from using up a limit and binding a nonce.
func (o *Outbox) checkFunds(tx draft.Transaction, arrived time.Time) error {
	cost := tx.Cost()
	if now := time.Now(); !o.balance.serves(arrived) || o.balance.value.Cmp(cost) < 0 {
		switch balance, err := o.node.Balance(o.life, o.account.Address); {
		case upstream.IsRefusal(err):
			return nil // the broadcast will tell
		case err != nil:
			return err
		case balance.Cmp(cost) < 0:
			return jsonrpc.Errorf(jsonrpc.CodeServer, "insufficient funds for gas * price + value: have %s want %s", balance, cost)
		default:
			o.balance = reading[*big.Int]{balance, now}
		}
	}
	o.balance.value.Sub(o.balance.value, cost)
	return nil
}
