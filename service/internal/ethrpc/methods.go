package ethrpc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/auth"
)

const (
	// lifetime leaves a person time to approve.
	lifetime = 15 * time.Minute
	// maxDenials is more than a tool that asks every second meets in a year.
	maxDenials = 1 << 25
)

func (e *Endpoint) call(ctx context.Context, method string, params []json.RawMessage) (any, *rpcError) {
	switch method {
	case "eth_chainId":
		return fmt.Sprintf("%#x", e.ChainID), nil
	case "eth_accounts":
		addresses := []string{}
		for _, account := range e.Accounts {
			addresses = append(addresses, strings.ToLower(account.Address))
		}
		return addresses, nil
	case "eth_signTransaction":
		return e.signTransaction(ctx, params)
	case "personal_sign":
		return e.signMessage(ctx, params)
	case "eth_signTypedData_v4":
		return e.signTypedData(ctx, params)
	}
	return nil, failf(codeMethod, "the method %.64s does not exist/is not available", method)
}

func (e *Endpoint) signTransaction(ctx context.Context, params []json.RawMessage) (any, *rpcError) {
	var fields map[string]json.RawMessage
	var data []byte
	if len(params) == 1 {
		data = withoutNulls(params[0])
	}
	if json.Unmarshal(data, &fields) != nil || fields["from"] == nil {
		return nil, failf(codeParams, "give one transaction, with its from")
	}
	if fields["chainId"] == nil {
		data = fmt.Appendf(nil, `{"chainId":"%#x",%s`, e.ChainID, data[1:])
	}
	answer, failure := e.sign(ctx, fields["from"], ethereum.FormTransaction, data)
	if failure != nil {
		return nil, failure
	}
	tx, ok := describeSigned(answer.Output)
	if !ok {
		return nil, failf(codeInternal, "the signed transaction cannot be read")
	}
	tx["hash"] = answer.Fields["hash"]
	return map[string]any{"raw": answer.Output, "tx": tx}, nil
}

// signMessage ignores a third parameter, which is geth's password.
func (e *Endpoint) signMessage(ctx context.Context, params []json.RawMessage) (any, *rpcError) {
	var text string
	if len(params) < 2 || len(params) > 3 || json.Unmarshal(params[0], &text) != nil || !strings.HasPrefix(text, "0x") {
		return nil, failf(codeParams, "give the message as hex with 0x, and then the address")
	}
	message, err := hex.DecodeString(text[2:])
	if err != nil {
		return nil, failf(codeParams, "the message is not hex")
	}
	answer, failure := e.sign(ctx, params[1], "", fmt.Appendf(nil, `{"message":{"raw":"0x%x"}}`, message))
	return answer.Output, failure
}

func (e *Endpoint) signTypedData(ctx context.Context, params []json.RawMessage) (any, *rpcError) {
	if len(params) != 2 {
		return nil, failf(codeParams, "give the address, and then the typed data")
	}
	data := params[1]
	if text := ""; json.Unmarshal(data, &text) == nil {
		data = []byte(text) // as browser wallets take it
	}
	answer, failure := e.sign(ctx, params[0], ethereum.FormTypedData, withoutBlankDomain(data))
	return answer.Output, failure
}

func (e *Endpoint) sign(ctx context.Context, from json.RawMessage, form string, data []byte) (api.Answer, *rpcError) {
	request, failure := e.request(from, form, data)
	if failure != nil {
		return api.Answer{}, failure
	}
	request.ID = e.idFor(request)
	call := &auth.Call{Method: http.MethodPost, Target: "/v1/sign"}
	call.Body, _ = json.Marshal(request)
	if err := call.Sign(e.Caller, e.Key, time.Now().Add(lifetime)); err != nil {
		return api.Answer{}, &rpcError{Code: codeServer, Message: err.Error()}
	}
	answer := e.Sign(ctx, call)
	failure = &rpcError{Code: codeServer, Message: "the request waits for a person's approval; send it again later", Data: answer}
	switch {
	case answer.State == api.StateSigned:
		return answer, nil
	case answer.Error != nil:
		if failure.Message = answer.Error.Message; answer.Error.Code == api.CodeTooFrequent {
			failure.Code = codeLimit
		}
	}
	return answer, failure
}

// idFor follows from the content, so that a tool's retry is the same request. It passes over
// the ids that a rule has denied for good, since a limit or a rule may have changed since.
func (e *Endpoint) idFor(request api.Request) string {
	content, _ := json.Marshal(request) // only strings
	sum := sha256.Sum256(content)
	id := func(denials int) string { return fmt.Sprintf("eth-%x-%d", sum, denials) }
	return id(sort.Search(maxDenials, func(denials int) bool { return !e.IsDenied(id(denials)) }))
}

func (e *Endpoint) request(from json.RawMessage, form string, data []byte) (r api.Request, _ *rpcError) {
	var address string
	if json.Unmarshal(from, &address) != nil {
		return r, failf(codeParams, "an address is a string")
	}
	at := slices.IndexFunc(e.Accounts, func(a Account) bool { return strings.EqualFold(a.Address, address) })
	if at < 0 {
		return r, failf(codeServer, "unknown account")
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return r, failf(codeParams, "%v", err)
	}
	r = api.Request{Key: e.Accounts[at].Key, Path: e.Accounts[at].Path, Payload: compact.String()}
	if form != "" {
		r.Params = map[string]string{ethereum.ParamForm: form}
	}
	decoded, err := ethereum.Decode(payload.Request{Data: compact.Bytes(), Params: r.Params}, nil)
	if err != nil {
		return r, failf(codeParams, "%.500s", err.Error())
	}
	r.Chain = decoded.Describe().Chain
	if own := fmt.Sprint("eip155:", e.ChainID); r.Chain != own && (r.Chain != "eip155" || form == ethereum.FormTransaction) {
		return r, failf(codeServer, "chainId does not match this endpoint's (have=%s, want=%s)", r.Chain, own)
	}
	return r, nil
}
