package ethrpc

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

// A wallet is a port between mock signers and a mock chain.
type wallet struct {
	*testing.T
	chain   *chain
	signers *signers
	dir     string
	// nodeURL is empty where the chain is reached without a network.
	nodeURL string
	port    *Endpoint
	stop    func()
}

func newWallet(t *testing.T) *wallet {
	return &wallet{T: t, chain: newChain(), signers: newSigners(), dir: t.TempDir(), stop: func() {}}
}

// inBubble runs a test on a clock that moves only while all wait.
func inBubble(t *testing.T, test func(*wallet)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWallet(t)
		w.restart()
		test(w)
	})
}

// restart keeps only the folder.
func (w *wallet) restart() {
	w.stop()
	w.port = endpoint()
	w.port.Accounts, w.port.Signer.Service = []signer.Account{{Address: sender, Key: "hot"}}, w.signers
	if w.port.Upstream = upstream.New("http://127.0.0.1", 5, w.chain); w.nodeURL != "" {
		w.port.Upstream = upstream.New(w.nodeURL, 5, nil)
	}
	ctx, cancel := context.WithCancel(w.Context())
	busy := new(sync.WaitGroup)
	w.stop = func() {
		cancel()
		busy.Wait()
	}
	w.Cleanup(w.stop)
	if err := w.port.Start(ctx, w.dir, busy, slog.New(slog.DiscardHandler)); err != nil {
		w.Fatal(err)
	}
}

type reply struct {
	Result json.RawMessage
	Error  *jsonrpc.Error
}

func (r reply) text() string { return strings.Trim(string(r.Result), `"`) }

// post leaves the answer empty if the tool gives up first.
func (w *wallet) post(patience time.Duration, body string, answer any) {
	ctx, cancel := context.WithTimeout(w.Context(), patience)
	defer cancel()
	recorder := httptest.NewRecorder()
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/"+token, strings.NewReader(body))
	request.Header.Set("User-Agent", "tool")
	w.port.ServeHTTP(recorder, request)
	_ = json.Unmarshal(recorder.Body.Bytes(), answer)
}

func (w *wallet) ask(body string) (r reply) {
	w.post(time.Hour, body, &r)
	return r
}

// pay takes more fields, each with a comma before it.
func pay(value uint64, fields ...string) string {
	return rpc("eth_sendTransaction", fmt.Sprintf(`{"from":%q,"to":%q,"value":"%#x"%s}`, sender, account, value, strings.Join(fields, "")))
}

func batchOf(calls ...string) string { return "[" + strings.Join(calls, ",") + "]" }

func (w *wallet) succeeds(body string) string {
	w.Helper()
	r := w.ask(body)
	if r.Error != nil || r.Result == nil {
		w.Fatalf("%s: %v", body, r.Error)
	}
	return r.text()
}

func (w *wallet) fails(body, want string) jsonrpc.Error {
	w.Helper()
	r := w.ask(body)
	if r.Error == nil || !strings.Contains(r.Error.Message, want) {
		w.Fatalf("%s\n got %s, %v\nwant %s", body, r.Result, r.Error, want)
	}
	return *r.Error
}

func (w *wallet) wantMined(values ...uint64) []sent {
	w.Helper()
	return w.chain.wantMined(w.T, values...)
}

func (w *wallet) wantAsked(requests, holds int) {
	w.Helper()
	if gotRequests, gotHolds := w.signers.counts(); gotRequests != requests || gotHolds != holds {
		w.Fatalf("the signers have %d requests and have held %d, want %d and %d", gotRequests, gotHolds, requests, holds)
	}
}

func (w *wallet) moveFees() { w.chain.with(func() { w.chain.baseFee += 10 }) }

func (w *wallet) files() []string {
	files, _ := filepath.Glob(filepath.Join(w.dir, "*", "*"))
	return files
}

func (w *wallet) callsOf(method string) (calls []string) {
	w.chain.with(func() { calls = w.chain.calls[method] })
	return calls
}
