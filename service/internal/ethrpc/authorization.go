package ethrpc

import (
	"cmp"
	"context"
	"encoding/json"

	strictjson "github.com/go-json-experiment/json"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/internal/ethrpc/draft"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

// signAuthorization is this port's own method, since no tool can ask a JSON-RPC account for an EIP-7702 signature.
func (e *Endpoint) signAuthorization(ctx context.Context, c call) (any, error) {
	var asked struct {
		Address  string            `json:"address"`
		ChainID  *jsonrpc.Quantity `json:"chainId"`
		Nonce    *jsonrpc.Quantity `json:"nonce"`
		Executor string            `json:"executor"`
	}
	if len(c.params) != 2 || strictjson.Unmarshal(c.params[1], &asked, strictjson.RejectUnknownMembers(true)) != nil || asked.Executor != "" && asked.Executor != "self" {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, `give the account, and then an object with address, and optionally chainId, nonce and "executor": "self"`)
	}
	if _, err := eth.ParseAddress(asked.Address); err != nil {
		return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "address: %.300s", err.Error())
	}
	account, err := e.accountIn(c.params[0])
	if err != nil {
		return nil, err
	}
	if asked.Nonce == nil {
		if e.Upstream == nil {
			return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "give the nonce, or set upstream in the signer's [ethereum] table")
		}
		nonce, err := e.outboxes[account].NextNonce(ctx)
		if err != nil {
			return nil, err
		}
		if asked.Executor == "self" {
			nonce++ // the transaction that carries it comes first
		}
		asked.Nonce = jsonrpc.Number(nonce)
	}
	entry := draft.Authorization{ChainID: cmp.Or(asked.ChainID, jsonrpc.Number(e.Signer.ChainID)), Address: asked.Address, Nonce: asked.Nonce}
	signed, err := e.Signer.Sign(ctx, account, ethereum.FormAuthorization, entry.Terms())
	return json.RawMessage(signed), err
}

// rehearse lets a tool estimate or try a transaction whose authorizations the port has yet to sign, as ethers does before each send.
func (e *Endpoint) rehearse(ctx context.Context, c call) (any, error) {
	if len(c.params) == 1 || len(c.params) == 2 {
		var block json.RawMessage
		if len(c.params) == 2 {
			block = c.params[1]
		}
		tx, err := draft.Parse(c.params[0]) // what is malformed is for the upstream to refuse
		if params := tx.Rehearsal(block); err == nil && params != nil {
			c.params = params
		}
	}
	return e.forward(ctx, c)
}
