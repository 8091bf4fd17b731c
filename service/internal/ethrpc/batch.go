package ethrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/outbox"
)

const (
	// maxBatch is the size at which viem splits a batch. ethers does at 100.
	maxBatch = 1000
	// maxAtOnce is how many of a batch's calls run side by side.
	maxAtOnce = 32
	// maxCallSize leaves room for the service's call that wraps it.
	maxCallSize = api.MaxBodySize / 2
	// maxReadBytes bounds the upstream's results in one answer.
	maxReadBytes = 32 << 20
)

type request struct {
	Version    string `json:"jsonrpc"`
	ID, Params json.RawMessage
	Method     string
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *jsonrpc.Error  `json:"error,omitempty"`
}

func rejection(id json.RawMessage, code int, format string, args ...any) *response {
	return &response{Version: "2.0", ID: id, Error: jsonrpc.Errorf(code, format, args...)}
}

// answerBody returns nil if there is nothing to say.
func (e *Endpoint) answerBody(ctx context.Context, exchange *outbox.Exchange, body []byte) any {
	var batch []json.RawMessage
	switch {
	case !json.Valid(body):
		return rejection(nil, jsonrpc.CodeParse, "parse error")
	case bytes.TrimSpace(body)[0] != '[':
		if one := e.answerAll(ctx, exchange, []json.RawMessage{body}); len(one) > 0 {
			return one[0]
		}
		return nil
	case json.Unmarshal(body, &batch) != nil || len(batch) == 0:
		return rejection(nil, jsonrpc.CodeRequest, "empty batch")
	case len(batch) > maxBatch:
		return rejection(nil, jsonrpc.CodeRequest, "batch too large: at most %d calls", maxBatch)
	}
	if answered := e.answerAll(ctx, exchange, batch); len(answered) > 0 {
		return answered
	}
	return nil
}

// answerAll drops notifications: nobody would get their signatures.
func (e *Endpoint) answerAll(ctx context.Context, exchange *outbox.Exchange, batch []json.RawMessage) []*response {
	all, room := make([]*response, len(batch)), make(chan struct{}, maxAtOnce)
	var calls sync.WaitGroup
	var readBytes atomic.Int64
	for i, message := range batch {
		var r request
		switch {
		case json.Unmarshal(message, &r) != nil || r.Version != "2.0" || r.Method == "" || bytes.IndexAny(r.ID, "{[tf") == 0:
			all[i] = rejection(nil, jsonrpc.CodeRequest, "invalid request")
		case r.ID == nil:
		case len(message) > maxCallSize:
			all[i] = rejection(r.ID, jsonrpc.CodeRequest, "call too large: at most %d KiB", maxCallSize>>10)
		default:
			room <- struct{}{}
			c := call{method: r.Method, readBytes: &readBytes}
			if takesNonce(r.Method) {
				c.place = new(exchange.NextPlace())
			}
			calls.Go(func() {
				if all[i] = e.answer(ctx, r, c); c.place != nil {
					c.place.Leave()
				}
				<-room
			})
		}
	}
	calls.Wait()
	return slices.DeleteFunc(all, func(r *response) bool { return r == nil })
}

func (e *Endpoint) answer(ctx context.Context, r request, c call) *response {
	if r.Params != nil && json.Unmarshal(r.Params, &c.params) != nil {
		return rejection(r.ID, jsonrpc.CodeParams, "non-array args")
	}
	result, err := e.dispatch(ctx, c)
	if err == nil {
		return &response{Version: "2.0", ID: r.ID, Result: result}
	}
	if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return &response{Version: "2.0", ID: r.ID, Error: failure}
	}
	e.log.Error("a JSON-RPC call has failed", "method", c.method, "error", err)
	return rejection(r.ID, jsonrpc.CodeInternal, "this signer has a fault; its log says which")
}
