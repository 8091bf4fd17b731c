package ethrpc

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

func (w *wallet) pause(isPaused bool) { w.chain.with(func() { w.chain.isPaused = isPaused }) }

func TestAReplacementIsNotTheRetryOfALaterPayment(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.pause(true)
		w.succeeds(pay(1, `,"gasPrice":100`))
		w.chain.fail(broadcast, slowly(2*time.Second))
		w.post(time.Second, pay(1), new(reply))
		faster := w.succeeds(pay(1, `,"gasPrice":200,"nonce":7`))
		second := w.succeeds(pay(1))
		w.pause(false)
		if mined := w.wantMined(1, 1); mined[0].hash != faster || mined[1].hash != second {
			w.Error(faster, second)
		}
	})
}

func TestARetryIsNotGivenAHashThatAnotherRouteHasReplaced(t *testing.T) {
	for _, pause := range []time.Duration{0, time.Hour} {
		inBubble(t, func(w *wallet) {
			w.pause(true)
			w.chain.fail(broadcast, slowly(2*time.Second))
			w.post(time.Second, pay(1), new(reply))
			w.chain.with(func() {
				w.chain.pool[7] = parseSent(fmt.Sprintf("%x", `{"from":"other","nonce":7,"value":9}`))
				w.chain.isPaused = false
			})
			time.Sleep(pause)
			w.fails(pay(1), "tutti_forgetTransaction")
			w.wantMined(9)
		})
	}
}

// signTwice has a payment refused, and then signed again with new fees. second answers that broadcast.
func (w *wallet) signTwice(second fault) {
	w.chain.fail(broadcast, broadcastFaults["refuses"])
	w.fails(pay(1), "underpriced")
	w.moveFees()
	tries := 0
	w.chain.fail(broadcast, func(r *http.Request, honest func() any) any {
		if tries++; tries == 1 {
			return no("transaction underpriced")
		}
		return second(r, honest)
	})
}

// To check only the latest hash would miss the one that a lying upstream has had mined.
func TestAPersonIsToldEveryHashOfAPayment(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.signTwice(broadcastFaults["refuses"])
		w.fails(pay(1), "underpriced")
		first, latest := w.chain.seen[0], w.chain.seen[2]
		w.chain.with(func() { w.chain.pool[7] = first })
		w.chain.fail("eth_getTransactionByHash", always(nil))
		failure := w.fails(pay(1), "tutti_forgetTransaction")
		for _, told := range []string{failure.Message, fmt.Sprint(failure.Data)} {
			if first.hash == latest.hash || !strings.Contains(told, first.hash) || !strings.Contains(told, latest.hash) {
				w.Error(told)
			}
		}
	})
}

func TestAPaymentIsSignedNoMoreOftenThanItsHashesAreKept(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail(broadcast, broadcastFaults["refuses"])
		for range 16 {
			w.moveFees()
			w.fails(pay(1), "underpriced")
		}
		w.moveFees()
		w.fails(pay(1), w.chain.seen[0].hash)
		w.wantAsked(16, 0)
		w.chain.mend()
		w.succeeds(pay(1))
		w.wantMined(1)
	})
}

func TestACrashWhileSigningAgainLeavesOnePayment(t *testing.T) {
	defer func() { atomicfile.BeforeStep = nil }()
	inBubble(t, func(w *wallet) {
		w.signTwice(slowly(0))
		atomicfile.BeforeStep = func(step, _ string) error {
			if step == "remove" {
				return errors.New("crashed")
			}
			return nil
		}
		w.fails(pay(1), "has a fault")
		w.stop()
		atomicfile.BeforeStep = nil
		w.restart()
		time.Sleep(time.Hour)
		if hash := w.succeeds(pay(1)); hash != w.wantMined(1)[0].hash {
			w.Error(hash)
		}
		w.succeeds(pay(1))
		w.wantMined(1, 1)
	})
}

// The texts are geth's. It takes one transaction at a time from an account that has delegated.
func TestAPaymentKeepsItsNonceWhileTheNodeHasNoRoom(t *testing.T) {
	for _, notNow := range []*jsonrpc.Error{
		no("in-flight transaction limit reached for delegated accounts"), no("gapped-nonce tx from delegated accounts"),
		no("authority already reserved"), no("txpool is full"), {Code: -32002, Message: "request timed out"},
	} {
		inBubble(t, func(w *wallet) {
			w.chain.fail(broadcast, always(notNow))
			w.fails(pay(1), notNow.Message)
			w.fails(pay(2), notNow.Message)
			w.chain.mend()
			for _, value := range []uint64{3, 2, 1} {
				w.succeeds(pay(value))
			}
			w.wantMined(1, 3, 2)
			w.wantAsked(3, 0)
		})
	}
}

func TestAStuckTransactionCanBeReplacedWhileALaterOneIsInDoubt(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.pause(true)
		w.succeeds(pay(1, `,"gasPrice":1`))
		w.chain.fail(broadcast, func(_ *http.Request, honest func() any) any {
			var isTaken bool
			if w.chain.with(func() { isTaken = !w.chain.isPaused || w.chain.seen[len(w.chain.seen)-1].nonce() == 7 }); isTaken {
				return honest()
			}
			return status(http.StatusServiceUnavailable)
		})
		w.fails(pay(2), "it is not known whether")
		w.fails(pay(4, `,"nonce":8`), "nothing new is signed")
		w.succeeds(pay(3, `,"nonce":7`))
		w.pause(false)
		w.succeeds(pay(2))
		w.wantMined(3, 2)
	})
}

// With the same fees, the second would be the first's very bytes, and get its hash.
func TestANonceIsKeptForAMinuteAfterItIsMined(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.pause(true)
		first := w.succeeds(pay(1))
		time.Sleep(time.Hour)
		w.pause(false)
		time.Sleep(30 * time.Second)
		w.chain.fail("eth_getTransactionCount", always(7)) // as a node does that lags
		if second := w.succeeds(pay(1)); second == first {
			w.Error("two payments have one hash")
		}
		w.wantMined(1, 1)
	})
}

func TestAnAnswerThatAFullDiskLostIsWrittenLater(t *testing.T) {
	defer func() { atomicfile.BeforeStep = nil }()
	inBubble(t, func(w *wallet) {
		var isFull atomic.Bool
		w.stop()
		atomicfile.BeforeStep = func(string, string) error {
			if isFull.Load() {
				return errors.New("no space left")
			}
			return nil
		}
		w.restart()
		w.chain.fail(broadcast, func(_ *http.Request, honest func() any) any {
			isFull.Store(true)
			return honest()
		})
		w.succeeds(pay(1))
		w.chain.mend()
		isFull.Store(false)
		time.Sleep(20 * time.Second)
		w.restart()
		w.succeeds(pay(1))
		w.wantMined(1, 1)
	})
}

func TestARestartedChainGetsNoOldPaymentsAfterAMinute(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.succeeds(pay(1))
		time.Sleep(15 * time.Second)
		w.chain.with(func() { w.chain.count, w.chain.mined = 6, nil })
		w.fails(pay(2), "less than a minute ago")
		time.Sleep(time.Minute)
		w.succeeds(pay(2))
		time.Sleep(time.Minute)
		w.succeeds(pay(3))
		w.wantMined(2, 3)
	})
}

func TestADroppedTransactionThatIsThenRefusedFreesItsNonce(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail(broadcast, always("0x00"))
		w.succeeds(pay(1))
		w.succeeds(pay(2))
		w.chain.fail(broadcast, broadcastFaults["refuses"])
		time.Sleep(15 * time.Second)
		w.chain.mend()
		w.succeeds(pay(3))
		time.Sleep(15 * time.Second)
		w.wantMined(3, 2)
	})
}
