package ethrpc

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/internal/ethrpc/draft"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

// blobType is sent with its blobs, which its hash does not cover.
const blobType = 3

func (e *Endpoint) transactionIn(c call) (tx draft.Transaction, account signer.Account, err error) {
	if len(c.params) != 1 {
		return tx, account, jsonrpc.Errorf(jsonrpc.CodeParams, "give one transaction, with its from")
	}
	if tx, err = draft.Parse(c.params[0]); err != nil {
		return tx, account, err
	}
	tx.ChainID = cmp.Or(tx.ChainID, jsonrpc.Number(e.Signer.ChainID))
	account, err = e.account(tx.From)
	return tx, account, err
}

func (e *Endpoint) sendTransaction(ctx context.Context, c call) (any, error) {
	tx, account, err := e.transactionIn(c)
	if err != nil {
		return nil, err
	}
	if tx.Gas.IsZero() {
		tx.Gas = nil // see estimateGas
	}
	return e.outboxes[account].Send(ctx, *c.place, tx)
}

// estimateGas lets ethers resend. It estimates before each try, and a payment that has been made often reverts if it is made again.
// The answer is then 0, with which a send that turns out to be no retry is estimated anew.
func (e *Endpoint) estimateGas(ctx context.Context, c call) (any, error) {
	result, err := e.rehearse(ctx, c)
	if upstream.IsRefusal(err) {
		if tx, account, mistake := e.transactionIn(c); mistake == nil && e.outboxes[account].AwaitsRetry(tx) {
			return jsonrpc.Number(0), nil
		}
	}
	return result, err
}

// signTransaction needs no upstream for a transaction that is whole.
func (e *Endpoint) signTransaction(ctx context.Context, c call) (any, error) {
	tx, account, err := e.transactionIn(c)
	switch {
	case err != nil:
		return nil, err
	case tx.Nonce != nil && tx.HasGasAndFees():
		if tx, err = e.Signer.Authorize(ctx, account, tx); err != nil {
			return nil, err
		}
		return e.Signer.Sign(ctx, account, ethereum.FormTransaction, tx.JSON())
	case e.Upstream == nil:
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "give the nonce, the gas and the fees, or set upstream in the signer's [ethereum] table")
	}
	return e.outboxes[account].Sign(ctx, *c.place, tx)
}

func (e *Endpoint) sendRawTransaction(ctx context.Context, c call) (any, error) {
	var raw []byte
	var isHex bool
	if len(c.params) == 1 {
		raw, isHex = bytesIn(c.params[0])
	}
	if !isHex || len(raw) == 0 || raw[0] == blobType {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "give one signed transaction without blobs, as hex with 0x")
	}
	return fmt.Sprintf("0x%x", eth.Keccak(raw)), e.Upstream.Broadcast(ctx, raw)
}

func (e *Endpoint) forgetTransaction(ctx context.Context, c call) (any, error) {
	var hash []byte
	if len(c.params) == 1 {
		hash, _ = bytesIn(c.params[0])
	}
	if len(hash) != 32 {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "give one transaction's hash")
	}
	for _, box := range e.outboxes {
		if isFound, err := box.Forget(ctx, [32]byte(hash)); isFound || err != nil {
			return true, err
		}
	}
	return nil, jsonrpc.Errorf(jsonrpc.CodeServer, "no payment in the outbox has this hash")
}
