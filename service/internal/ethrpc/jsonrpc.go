package ethrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

const maxBatch = 32

// The error codes, as geth uses them.
const (
	codeParse    = -32700
	codeRequest  = -32600
	codeMethod   = -32601
	codeParams   = -32602
	codeInternal = -32603
	codeServer   = -32000
	codeLimit    = -32005
)

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func failf(code int, format string, args ...any) *rpcError {
	return &rpcError{Code: code, Message: fmt.Sprintf(format, args...)}
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

func rejection(code int, message string) *response {
	return &response{Version: "2.0", Error: &rpcError{Code: code, Message: message}}
}

// answerBody returns nil if there is nothing to say.
func (e *Endpoint) answerBody(ctx context.Context, body []byte) any {
	var batch []json.RawMessage
	switch {
	case !json.Valid(body):
		return rejection(codeParse, "parse error")
	case bytes.TrimSpace(body)[0] != '[':
		if one := e.answer(ctx, body); one != nil {
			return one
		}
		return nil
	case json.Unmarshal(body, &batch) != nil || len(batch) == 0:
		return rejection(codeRequest, "empty batch")
	case len(batch) > maxBatch:
		return rejection(codeRequest, fmt.Sprintf("batch too large: at most %d calls", maxBatch))
	}
	// Side by side, so that a batch takes one deadline at most.
	all := make([]*response, len(batch))
	var calls sync.WaitGroup
	for i, message := range batch {
		calls.Go(func() { all[i] = e.answer(ctx, message) })
	}
	calls.Wait()
	answered := slices.DeleteFunc(all, func(r *response) bool { return r == nil })
	if len(answered) == 0 {
		return nil
	}
	return answered
}

// answer drops a notification: nobody would get its signature.
func (e *Endpoint) answer(ctx context.Context, message []byte) *response {
	var request struct {
		Version    string `json:"jsonrpc"`
		ID, Params json.RawMessage
		Method     string
	}
	if json.Unmarshal(message, &request) != nil || request.Version != "2.0" || request.Method == "" || bytes.IndexAny(request.ID, "{[") == 0 {
		return rejection(codeRequest, "invalid request")
	}
	if request.ID == nil {
		return nil
	}
	r := &response{Version: "2.0", ID: request.ID}
	var params []json.RawMessage
	if request.Params != nil && json.Unmarshal(request.Params, &params) != nil {
		r.Error = failf(codeParams, "non-array args")
	} else if result, err := e.call(ctx, request.Method, params); err != nil {
		r.Error = err
	} else {
		r.Result = result
	}
	return r
}
