package outbox

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

// commit puts a signed payment on the disk. From then on it is bound to its nonce.
func (o *Outbox) commit(p *payment, signed string) error {
	raw, err := hex.DecodeString(strings.TrimPrefix(signed, "0x"))
	if err != nil {
		return err
	}
	for _, rival := range o.journal.where(func(q payment) bool {
		return q.number != p.number && q.isUnsigned() && !q.IsOvertaken && p.uses(q.Nonce)
	}) {
		if err := o.journal.save(&rival, func(q *payment) { q.IsOvertaken = true }); err != nil {
			return err
		}
	}
	hashes := [][32]byte{eth.Keccak(raw)}
	earlier := o.journal.where(func(q payment) bool {
		return q.Stage == refused && q.Fingerprint == p.Fingerprint && q.Nonce == p.Nonce
	})
	for _, q := range earlier {
		hashes = append(hashes, q.Hashes...)
	}
	hashes = slices.Compact(hashes)
	if err := o.journal.save(p, func(p *payment) {
		p.Stage, p.Body, p.Hashes, p.Touched = offered, raw, hashes[:min(len(hashes), maxHashes)], time.Now().Unix()
	}); err != nil {
		return err
	}
	return o.journal.remove(earlier...)
}

// offer broadcasts the stored bytes. It returns nil if the upstream has them, and leaves the stage as it is if that is in doubt.
func (o *Outbox) offer(p *payment) error {
	err := o.node.Broadcast(o.life, p.Body)
	if err == nil {
		return o.markTaken(p, p.Hashes[0])
	}
	hash, isKnown, lookErr := o.findAny(*p)
	switch {
	case isKnown:
		return o.markTaken(p, hash)
	case !upstream.IsRefusal(err) || lookErr != nil && !upstream.IsRefusal(lookErr):
		return failureOf(*p, "%v, so it is not known whether %s was sent. It will be broadcast again; send the same again to get its hash", err, p.hash())
	}
	o.log.Warn("the upstream node has refused a transaction", "hash", p.hash(), "nonce", p.Nonce, "error", err)
	return cmp.Or[error](o.journal.save(p, func(p *payment) { p.Stage = refused }), failureOf(*p, "the upstream node refused %s: %v", p.hash(), err))
}

// findAny looks for each transaction that a payment has been signed as.
func (o *Outbox) findAny(p payment) (hash [32]byte, isKnown bool, err error) {
	for _, hash := range p.Hashes {
		if isKnown, err := o.node.Knows(o.life, hash); isKnown || err != nil {
			return hash, isKnown, err
		}
	}
	return hash, false, nil
}

func (o *Outbox) markTaken(p *payment, hash [32]byte) error {
	take := func(p *payment) {
		p.Stage, p.Hashes = taken, append([][32]byte{hash}, slices.DeleteFunc(slices.Clone(p.Hashes), func(h [32]byte) bool { return h == hash })...)
	}
	if p.Stage == refused {
		if err := o.journal.save(p, take); err != nil {
			return err
		}
	} else {
		o.journal.note(p, take) // after a restart it is offered again
	}
	for _, replaced := range o.journal.where(func(q payment) bool { return q.number != p.number && q.isUnderWay() && q.Nonce == p.Nonce }) {
		if err := o.journal.save(&replaced, func(q *payment) { q.Stage = refused }); err != nil {
			o.log.Error("noting that a transaction is replaced", "hash", replaced.hash(), "error", err)
		}
	}
	return nil
}

// catchUp broadcasts what is signed and in doubt. Nothing new is signed behind a payment that the upstream may lack.
func (o *Outbox) catchUp() error {
	if err := o.commitApproved(); err != nil {
		return err
	}
	inDoubt := o.journal.where(func(p payment) bool { return p.Stage == offered })
	slices.SortStableFunc(inDoubt, func(a, b payment) int { return cmp.Compare(a.Nonce, b.Nonce) })
	for _, p := range inDoubt {
		err := o.offer(&p)
		if _, isUpstreams := errors.AsType[*jsonrpc.Error](err); err != nil && !isUpstreams {
			return err
		}
		if p.Stage == offered {
			return jsonrpc.Errorf(jsonrpc.CodeServer, "nothing was signed, since the upstream node has yet to take the account's earlier transaction %s", p.hash())
		}
	}
	return nil
}

// retry answers for a payment that has been signed before.
func (r *order) retry(p payment) (string, error) {
	if err := r.journal.save(&p, func(p *payment) { p.claim, p.Touched = r.exchange, time.Now().Unix() }); err != nil {
		return "", err
	}
	var err error
	_, isUsed := r.underWay()[p.Nonce]
	switch {
	case p.Stage == taken || p.Stage == mined:
		return r.answer(p)
	case p.Stage == refused && isUsed:
		// To broadcast it again could replace the payment that has its nonce now.
		if hash, isKnown, _ := r.findAny(p); isKnown {
			err = r.markTaken(&p, hash)
		}
	case p.Stage == refused:
		if err = r.journal.save(&p, func(p *payment) { p.Stage = offered }); err == nil {
			err = r.offer(&p)
		}
	default:
		err = r.offer(&p)
	}
	switch p.Stage {
	case taken:
		return r.answer(p)
	case refused:
		return r.signAgain(p)
	}
	return "", err
}

// signAgain gives a refused payment new gas and fees. With the same nonce, only one of the two can be mined.
func (r *order) signAgain(p payment) (string, error) {
	if r.given.Nonce == nil || r.given.Nonce.Int().Uint64() != p.Nonce {
		next, err := r.nextNonce()
		if err != nil {
			return "", err
		}
		if next != p.Nonce {
			return "", failureOf(p, "this payment was signed before as %s, and its nonce %d is no longer the next. The upstream node says that it was not sent, "+
				"but if that is false it would be paid twice. Check with another node, call tutti_forgetTransaction with that hash, and send it again", p.hash(), p.Nonce)
		}
	}
	return r.begin(jsonrpc.Number(p.Nonce))
}

// failureOf has a code on which no tool tries again by itself for long.
func failureOf(p payment, format string, args ...any) *jsonrpc.Error {
	failure := jsonrpc.Errorf(jsonrpc.CodeServer, format, args...)
	failure.Data = map[string]string{"hash": p.hash(), "nonce": fmt.Sprintf("%#x", p.Nonce)}
	return failure
}
