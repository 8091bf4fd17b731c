package ethrpc

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/service/internal/ethrpc/draft"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

// A sent is a transaction as the mock signers sign it: its own JSON.
type sent struct {
	draft.Transaction
	hash string
}

func (s sent) nonce() uint64 { return s.Nonce.Int().Uint64() }

// A fault answers a call in the chain's place. honest does what was asked, and gives the true answer.
type fault func(r *http.Request, honest func() any) any

// A status is an answer of HTTP alone.
type status int

// A chain is an upstream with one account, which mines whatever has the next nonce.
type chain struct {
	mu       sync.Mutex
	baseFee  uint64 // 0 for a chain without EIP-1559
	count    uint64
	isPaused bool
	pool     map[uint64]sent
	mined    []sent
	// seen has all that was ever broadcast, whatever the answer was.
	seen   []sent
	calls  map[string][]string
	faults map[string]fault
}

func newChain() *chain {
	return &chain{baseFee: 100, count: 7, pool: map[uint64]sent{}, calls: map[string][]string{}, faults: map[string]fault{}}
}

func (c *chain) with(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	for !c.isPaused && c.pool[c.count].hash != "" {
		tx := c.pool[c.count]
		delete(c.pool, c.count)
		c.mined, c.count = append(c.mined, tx), c.count+1
		for _, entry := range tx.Authorizations {
			if entry.Nonce.Int().Uint64() == c.count && entry.Address != sponsored {
				c.count++
			}
		}
	}
}

func (c *chain) fail(method string, f fault) { c.with(func() { c.faults[method] = f }) }

func (c *chain) mend() { c.with(func() { clear(c.faults) }) }

func always(answer any) fault { return func(*http.Request, func() any) any { return answer } }

// after does what was asked, and then answers otherwise.
func after(answer any) fault {
	return func(_ *http.Request, honest func() any) any {
		honest()
		return answer
	}
}

func hang(r *http.Request, _ func() any) any {
	<-r.Context().Done()
	return status(http.StatusGatewayTimeout)
}

func no(message string) *jsonrpc.Error { return jsonrpc.Errorf(jsonrpc.CodeServer, "%s", message) }

// RoundTrip stands for the network where a test's clock is not real.
func (c *chain) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if c.ServeHTTP(w, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return w.Result(), nil
}

func (c *chain) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Method string
		Params []json.RawMessage
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	var first, second string
	if len(asked.Params) > 0 {
		_, _ = json.Unmarshal(asked.Params[0], &first), json.Unmarshal(asked.Params[len(asked.Params)-1], &second)
	}
	honest := func() (answer any) {
		c.with(func() { answer = c.answer(asked.Method, first, second) })
		return answer
	}
	var f fault
	c.with(func() {
		f, c.calls[asked.Method] = c.faults[asked.Method], append(c.calls[asked.Method], fmt.Sprintf("%s", asked.Params))
		if asked.Method == "eth_sendRawTransaction" {
			c.seen = append(c.seen, parseSent(first))
		}
	})
	if f == nil {
		f = func(*http.Request, func() any) any { return honest() }
	}
	switch answer := f(r, honest).(type) {
	case status:
		w.WriteHeader(int(answer))
	case *jsonrpc.Error:
		_ = json.NewEncoder(w).Encode(map[string]any{"error": answer})
	default:
		_ = json.NewEncoder(w).Encode(map[string]any{"result": answer})
	}
}

func parseSent(text string) sent {
	raw, _ := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	tx, _ := draft.Parse(raw)
	return sent{tx, fmt.Sprintf("0x%x", eth.Keccak(raw))}
}

func (c *chain) answer(method, first, last string) any {
	switch method {
	case "eth_chainId":
		return "0x5"
	case "eth_getBlockByNumber":
		if c.baseFee == 0 {
			return map[string]any{"gasLimit": 30_000_000}
		}
		return map[string]any{"gasLimit": 30_000_000, "baseFeePerGas": c.baseFee}
	case "eth_gasPrice":
		return c.baseFee + 9
	case "eth_maxPriorityFeePerGas":
		return 2
	case "eth_estimateGas":
		return 21_000
	case "eth_getBalance":
		return uint64(1e18)
	case "eth_getTransactionCount":
		count := c.count
		for last == "pending" && c.pool[count].hash != "" {
			count++
		}
		return count
	case "eth_getTransactionByHash":
		if c.has(first) {
			return map[string]string{"hash": first}
		}
		return nil
	case "eth_sendRawTransaction":
		return c.take(parseSent(first))
	}
	return "the answer to " + method
}

func (c *chain) has(hash string) bool {
	for _, tx := range c.pool {
		if tx.hash == hash {
			return true
		}
	}
	return slices.ContainsFunc(c.mined, func(tx sent) bool { return tx.hash == hash })
}

func (c *chain) take(tx sent) any {
	switch rival, isTaken := c.pool[tx.nonce()]; {
	case tx.nonce() < c.count:
		return no("nonce too low")
	case rival.hash == tx.hash:
		return no("already known")
	case isTaken && tx.Price().Cmp(rival.Price()) <= 0:
		return no("replacement transaction underpriced")
	}
	c.pool[tx.nonce()] = tx
	return "0xbad" // the port computes the hash itself
}

// wantMined takes the values of all mined transactions, in order.
func (c *chain) wantMined(t *testing.T, values ...uint64) (mined []sent) {
	t.Helper()
	var got []uint64
	c.with(func() { mined = slices.Clone(c.mined) })
	for _, tx := range mined {
		got = append(got, tx.Value.Int().Uint64())
	}
	if !slices.Equal(got, values) {
		t.Fatalf("mined %v, want %v", got, values)
	}
	return mined
}
