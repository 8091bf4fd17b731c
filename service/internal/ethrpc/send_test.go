package ethrpc

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

func TestBlanksAreFilled(t *testing.T) {
	for _, c := range []struct {
		baseFee      uint64
		fields, want string
	}{
		{100, ``, `"gas":"0x5208","maxFeePerGas":"0xca","maxPriorityFeePerGas":"0x2","nonce":"0x7"`},
		{100, `,"maxPriorityFeePerGas":"0x5"`, `"maxFeePerGas":"0xcd","maxPriorityFeePerGas":"0x5"`},
		{100, `,"maxFeePerGas":"0x1"`, `"maxFeePerGas":"0x1","maxPriorityFeePerGas":"0x1"`},
		{100, `,"type":"0x0"`, `"gasPrice":"0x6d"`},
		{100, `,"gasPrice":"0x3","gasLimit":30000,"nonce":null`, `"gas":"0x7530","gasPrice":"0x3","nonce":"0x7"`},
		{0, ``, `"gasPrice":"0x9"`},
	} {
		inBubble(t, func(w *wallet) {
			w.chain.with(func() { w.chain.baseFee = c.baseFee })
			signed := parseSent(w.succeeds(strings.Replace(pay(1, c.fields), "send", "sign", 1)))
			hash := w.succeeds(pay(1, c.fields))
			if tx := w.wantMined(1)[0]; tx.hash != hash || signed.hash != hash || !strings.Contains(string(tx.JSON()), c.want) {
				w.Errorf("%+v: %s is %s", c, hash, tx.JSON())
			}
		})
	}
}

func TestNothingIsSignedOnAbsurdOrMissingAnswers(t *testing.T) {
	reverted := &jsonrpc.Error{Code: 3, Message: "execution reverted", Data: "0xdeadbeef"}
	for _, c := range []struct {
		method string
		fault  fault
		want   string
	}{
		{"eth_chainId", always(1), "is on chain 1, but chain_id is 5"},
		{"eth_estimateGas", always(reverted), "execution reverted"},
		{"eth_estimateGas", always(5), "estimates 5 gas"},
		{"eth_estimateGas", always(30_000_001), "estimates 30000001 gas"},
		{"eth_getBlockByNumber", always(nil), "no latest block"},
		{"eth_gasPrice", always("-0x1"), "malformed"},
		{"eth_maxPriorityFeePerGas", always(uint64(1e15)), "insufficient funds"},
		{"eth_getTransactionCount", always(nil), "malformed"},
		{"eth_getTransactionCount", always(uint64(1) << 40), "cannot be true"},
		{"eth_getTransactionCount", hang, "did not answer in time"},
		{"eth_getBalance", always(status(http.StatusBadGateway)), "HTTP 502"},
	} {
		inBubble(t, func(w *wallet) {
			w.chain.fail(c.method, c.fault)
			w.restart()
			if failure := w.fails(pay(1), c.want); c.want == reverted.Message && failure != *reverted {
				w.Errorf("the revert has become %+v", failure)
			}
			w.wantAsked(0, 0)
			w.chain.mend()
			w.succeeds(pay(1))
			w.wantMined(1)
		})
	}
}

func TestMistakesAreFoundBeforeTheUpstreamIsAsked(t *testing.T) {
	inBubble(t, func(w *wallet) {
		for fields, want := range map[string]string{
			`,"chainId":"0x1"`:                   "chainId does not match",
			`,"gasprice":"0x1"`:                  "gasprice",
			`,"gasPrice":1,"maxFeePerGas":1`:     "conflicts",
			`,"data":"0x01","input":"0x02"`:      "conflicts",
			`,"type":"0x3"`:                      "not supported",
			`,"nonce":"0xffffffffffffffff"`:      "below 2^63",
			`,"authorizationList":[{"other":1}]`: "unknown field other",
		} {
			w.fails(pay(1, fields), want)
		}
		if calls := w.callsOf("eth_estimateGas"); calls != nil {
			w.Error(calls)
		}
	})
}

// The batch is larger than the caller's burst, and no time passes in which that could refill.
func TestABatchGetsConsecutiveNoncesInItsOrder(t *testing.T) {
	inBubble(t, func(w *wallet) {
		var calls []string
		var want []uint64
		for i := range uint64(150) {
			value := map[uint64]uint64{40: heldValue, 60: deniedValue}[i] + i%7 // many are identical
			if calls = append(calls, pay(value)); value < heldValue {
				want = append(want, value)
			}
		}
		var replies []reply
		w.post(time.Hour, batchOf(calls...), &replies)
		replies = slices.DeleteFunc(replies, func(r reply) bool { return r.Error != nil })
		for i, tx := range w.wantMined(want...) {
			if replies[i].text() != tx.hash {
				w.Fatalf("answer %d is not its transaction's hash", i)
			}
		}
	})
}

func TestIdenticalPaymentsAllGoThrough(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail("eth_getTransactionCount", always(7)) // as a node does that lags
		w.succeeds(pay(1))
		w.succeeds(pay(1))
		var tools sync.WaitGroup
		for range 4 {
			tools.Go(func() { w.post(time.Hour, batchOf(pay(1), pay(1)), new([]reply)) })
			tools.Go(func() { w.ask(pay(1)) })
		}
		tools.Wait()
		w.restart()
		w.succeeds(pay(1))
		w.wantMined(slices.Repeat([]uint64{1}, 15)...)
	})
}

func TestACountThatJumpsIsNotBelievedAtOnce(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.succeeds(pay(1))
		for _, lie := range []int{0, 5000} {
			w.chain.fail("eth_getTransactionCount", always(lie))
			w.fails(pay(2), fmt.Sprintf("counts %d transactions", lie))
		}
		w.chain.mend()
		w.succeeds(pay(2))
		w.chain.with(func() { w.chain.count = 5000 }) // someone else has sent them
		time.Sleep(time.Minute)
		w.succeeds(pay(3))
		w.wantMined(1, 2, 3)
	})
}

func TestAFalseCountLeavesNoLastingGap(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail("eth_getTransactionCount", always(8))
		w.succeeds(pay(1))
		w.chain.mend()
		time.Sleep(time.Minute)
		w.succeeds(pay(2))
		w.succeeds(pay(3))
		w.wantMined(2, 1, 3)
	})
}

func TestAToolsOwnNonceReplacesATransaction(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.with(func() { w.chain.isPaused = true })
		w.succeeds(pay(1, `,"gasPrice":100`))
		w.fails(pay(1, `,"gasPrice":109,"nonce":7`), "replacement transaction underpriced")
		w.fails(pay(1, `,"nonce":6`), "nonce too low")
		hash := w.succeeds(pay(1, `,"gasPrice":110,"nonce":7`))
		w.succeeds(pay(2))
		w.chain.with(func() { w.chain.isPaused = false })
		if w.wantAsked(3, 0); w.wantMined(1, 2)[0].hash != hash {
			w.Error("the first was not replaced")
		}
	})
}

func TestWhatTheUpstreamDropsIsBroadcastAgainAndThenForgotten(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail("eth_sendRawTransaction", always("0x00"))
		w.succeeds(pay(1))
		w.succeeds(pay(2))
		w.wantMined()
		w.chain.mend()
		time.Sleep(2 * time.Minute)
		if w.wantMined(1, 2); w.files() != nil {
			w.Error(w.files())
		}
	})
}

func TestOnlyListedReadsAreForwarded(t *testing.T) {
	inBubble(t, func(w *wallet) {
		if got := w.succeeds(rpc("eth_getLogs", `{"address":[]}`)); got != "the answer to eth_getLogs" || w.callsOf("eth_getLogs")[0] != `[{"address":[]}]` {
			w.Error(got)
		}
		if got := w.succeeds(rpc("eth_getTransactionByHash", `"0x01"`)); got != "null" {
			w.Error(got)
		}
		for _, method := range []string{"anvil_setBalance", "debug_traceCall", "admin_peers", "personal_unlockAccount", "eth_fillTransaction", "ETH_CALL"} {
			if w.fails(rpc(method, ""), "does not exist").Code != jsonrpc.CodeMethod || w.callsOf(method) != nil {
				w.Error(method)
			}
		}
		raw := w.succeeds(strings.Replace(pay(1), "send", "sign", 1))
		if w.succeeds(rpc("eth_sendRawTransaction", `"`+raw+`"`)) != w.wantMined(1)[0].hash {
			w.Error("the hash is the upstream's")
		}
	})
}

func TestABatchsResultsAreBounded(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail("eth_getCode", always(strings.Repeat("0", maxReadBytes/3-100)))
		var replies []reply
		w.post(time.Hour, batchOf(slices.Repeat([]string{rpc("eth_getCode", "")}, 4)...), &replies)
		if given := slices.DeleteFunc(replies, func(r reply) bool { return r.Error != nil }); len(given) != 3 {
			w.Errorf("%d results", len(given))
		}
	})
}
