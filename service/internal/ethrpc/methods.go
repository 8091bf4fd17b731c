package ethrpc

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/outbox"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

// A call is one of a batch.
type call struct {
	method string
	params []json.RawMessage
	// place is nil unless the method takes a nonce.
	place *outbox.Place
	// readBytes is the batch's.
	readBytes *atomic.Int64
}

func takesNonce(method string) bool {
	return method == "eth_sendTransaction" || method == "wallet_sendTransaction" || method == "eth_signTransaction"
}

func (e *Endpoint) dispatch(ctx context.Context, c call) (any, error) {
	withUpstream := e.forward
	switch c.method {
	case "eth_chainId":
		return jsonrpc.Number(e.Signer.ChainID), nil
	case "net_version":
		return fmt.Sprint(e.Signer.ChainID), nil
	case "eth_accounts", "eth_requestAccounts":
		addresses := []string{}
		for _, account := range e.Accounts {
			addresses = append(addresses, strings.ToLower(account.Address))
		}
		return addresses, nil
	case "personal_sign", "eth_sign":
		return e.signMessage(ctx, c)
	case "eth_signTypedData", "eth_signTypedData_v3", "eth_signTypedData_v4":
		return e.signTypedData(ctx, c)
	case "eth_signAuthorization":
		return e.signAuthorization(ctx, c)
	case "eth_signTransaction":
		return e.signTransaction(ctx, c)
	case "eth_sendTransaction", "wallet_sendTransaction": // viem tries the second after most errors of the first
		withUpstream = e.sendTransaction
	case "eth_estimateGas":
		withUpstream = e.estimateGas
	case "eth_call":
		withUpstream = e.rehearse
	case "eth_sendRawTransaction":
		withUpstream = e.sendRawTransaction
	case "tutti_forgetTransaction":
		withUpstream = e.forgetTransaction
	default:
		if !upstream.IsForwarded(c.method) {
			return nil, jsonrpc.Errorf(jsonrpc.CodeMethod, "the method %.64s does not exist/is not available", c.method)
		}
	}
	if e.Upstream == nil {
		return nil, jsonrpc.Errorf(jsonrpc.CodeMethod, "the method %s does not exist/is not available without upstream in the signer's [ethereum] table", c.method)
	}
	return withUpstream(ctx, c)
}

func (e *Endpoint) forward(ctx context.Context, c call) (any, error) {
	if c.readBytes.Load() <= maxReadBytes {
		result, err := e.Upstream.Forward(ctx, c.method, c.params)
		size := len(result)
		if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
			data, _ := failure.Data.(string)
			size = len(data)
		}
		if c.readBytes.Add(int64(size)) <= maxReadBytes {
			return result, err
		}
	}
	return nil, jsonrpc.Errorf(jsonrpc.CodeServer, "the batch's results have more than %d MiB; send fewer calls at once", maxReadBytes>>20)
}

func (e *Endpoint) account(address string) (signer.Account, error) {
	at := slices.IndexFunc(e.Accounts, func(a signer.Account) bool { return strings.EqualFold(a.Address, address) })
	if at < 0 {
		return signer.Account{}, jsonrpc.Errorf(jsonrpc.CodeServer, "unknown account")
	}
	return e.Accounts[at], nil
}

func (e *Endpoint) accountIn(param json.RawMessage) (signer.Account, error) {
	var address string
	if json.Unmarshal(param, &address) != nil {
		return signer.Account{}, jsonrpc.Errorf(jsonrpc.CodeParams, "an address is a string")
	}
	return e.account(address)
}

// bytesIn reads a string of 0x and hex digits.
func bytesIn(param json.RawMessage) ([]byte, bool) {
	var text string
	if json.Unmarshal(param, &text) != nil || !strings.HasPrefix(text, "0x") {
		return nil, false
	}
	data, err := hex.DecodeString(text[2:])
	return data, err == nil
}
