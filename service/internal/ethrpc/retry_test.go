package ethrpc

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

const broadcast = "eth_sendRawTransaction"

var broadcastFaults = map[string]fault{
	"down":              always(status(http.StatusServiceUnavailable)),
	"slow":              hang,
	"overloaded":        always(jsonrpc.Errorf(jsonrpc.CodeLimit, "limit")),
	"refuses":           always(no("transaction underpriced")),
	"takes, then fails": after(status(http.StatusBadGateway)),
	"takes, then null":  after(nil),
	"takes, then lies":  after(no("nonce too low")),
}

func TestAFailedBroadcastIsPaidOnce(t *testing.T) {
	for name, f := range broadcastFaults {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w *wallet) {
				w.chain.fail(broadcast, f)
				w.chain.fail("eth_getTransactionByHash", always(nil))
				for _, fields := range []string{``, `,"gas":22000`, `,"nonce":8`} {
					w.fails(pay(1, fields), "0x")
					w.moveFees()
					w.restart()
					time.Sleep(5 * time.Minute)
				}
				w.chain.mend()
				if hash := w.succeeds(pay(1)); hash != w.wantMined(1)[0].hash {
					w.Error(hash)
				}
				w.succeeds(pay(1))
				w.wantMined(1, 1)
			})
		})
	}
}

func TestNothingIsSignedBehindAPaymentInDoubt(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail(broadcast, broadcastFaults["down"])
		w.fails(pay(1), "it is not known whether")
		w.fails(pay(2), "nothing new is signed")
		w.wantAsked(1, 0)
		w.chain.mend()
		w.succeeds(pay(2))
		w.succeeds(pay(1))
		w.wantMined(1, 2)
	})
}

func TestARefusedPaymentThatLostItsNonceNeedsAPersonsWord(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail(broadcast, broadcastFaults["refuses"])
		hash := w.fails(pay(1), "underpriced").Data.(map[string]any)["hash"].(string)
		w.chain.mend()
		w.succeeds(pay(2))
		w.fails(pay(1), "tutti_forgetTransaction")
		time.Sleep(time.Hour)
		w.fails(pay(1, `,"nonce":8`), "tutti_forgetTransaction")
		w.succeeds(rpc("tutti_forgetTransaction", `"`+hash+`"`))
		w.fails(rpc("tutti_forgetTransaction", `"`+hash+`"`), "no payment")
		w.succeeds(pay(1))
		w.wantMined(2, 1)
	})
}

func TestARetryAfterNoQuorumIsTheSameRequest(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.signers.isDown = true
		w.fails(pay(1), "no quorum")
		w.signers.isDown = false
		w.moveFees()
		time.Sleep(time.Minute)
		w.wantMined()
		w.succeeds(pay(1))
		w.wantAsked(1, 0)
	})
}

func slowly(pause time.Duration) fault {
	return func(_ *http.Request, honest func() any) any {
		time.Sleep(pause)
		return honest()
	}
}

func TestAnUnansweredPaymentIsRememberedWhileTheServiceRuns(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.fail(broadcast, slowly(2*time.Second))
		w.post(time.Second, batchOf(pay(1), pay(2)), new([]reply))
		w.wantMined(1)
		w.stop()
		time.Sleep(48 * time.Hour)
		w.restart()
		time.Sleep(time.Minute)
		w.chain.fail("eth_estimateGas", always(no("execution reverted"))) // as it may, now that it is paid
		w.succeeds(pay(1))
		w.wantMined(1)

		w.chain.fail("eth_estimateGas", nil)
		w.post(time.Second, pay(3), new(reply))
		time.Sleep(12*time.Hour + time.Minute)
		w.succeeds(pay(3))
		w.wantMined(1, 3, 3)
	})
}

func TestAToolThatHangsUpIsNoticedOnARealConnection(t *testing.T) {
	w := newWallet(t)
	node := httptest.NewServer(w.chain)
	defer node.Close()
	w.nodeURL = node.URL
	w.restart()
	gone := make(chan context.Context, 3)
	port := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		gone <- r.Context()
		w.port.ServeHTTP(rw, r)
	}))
	defer port.Close()
	send := func(ctx context.Context) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, port.URL+"/"+token, strings.NewReader(pay(1)))
		request.Close = true // as cast's and curl's are
		response, err := port.Client().Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	impatient, hangUp := context.WithCancel(t.Context())
	w.chain.fail(broadcast, func(_ *http.Request, honest func() any) any {
		w.chain.mend()
		hangUp()
		<-(<-gone).Done()
		return honest()
	})
	if first, retry := send(impatient), send(t.Context()); first == nil || retry != nil {
		t.Fatal(first, retry)
	}
	w.wantMined(1)
	if err := send(t.Context()); err != nil {
		t.Fatal(err)
	}
	w.wantMined(1, 1)
}

// A silenceMeter has the longest time for which a connection was silent.
type silenceMeter struct {
	*httptest.ResponseRecorder
	last    time.Time
	silence time.Duration
}

func (c *silenceMeter) WriteHeader(int) {
	c.last, c.silence = time.Now(), max(c.silence, time.Since(c.last))
}

func TestEthersHearsOfASlowSend(t *testing.T) {
	for agent, want := range map[string]time.Duration{"": keepAliveEvery, "node": 5 * time.Second} {
		inBubble(t, func(w *wallet) {
			w.chain.fail(broadcast, slowly(5*time.Second))
			request := httptest.NewRequest(http.MethodPost, "http://localhost/"+token, strings.NewReader(pay(1)))
			request.Header.Set("User-Agent", agent)
			connection := &silenceMeter{ResponseRecorder: httptest.NewRecorder(), last: time.Now()}
			w.port.ServeHTTP(connection, request)
			if connection.WriteHeader(0); connection.silence != want || !strings.Contains(connection.Body.String(), w.wantMined(1)[0].hash) {
				w.Errorf("%q: silent for %v, and then %s", agent, connection.silence, connection.Body)
			}
		})
	}
}

// Each step of each write fails in turn, and all after it, as in a crash.
func TestACrashAtAnyWriteIsPaidOnce(t *testing.T) {
	defer func() { atomicfile.BeforeStep = nil }()
	for last, hasCrashed := 0, true; hasCrashed; last++ {
		inBubble(t, func(w *wallet) {
			steps := 0
			atomicfile.BeforeStep = func(string, string) error {
				if steps++; steps > last {
					return errors.New("crashed in " + w.dir)
				}
				return nil
			}
			w.chain.fail(broadcast, slowly(2*time.Second))
			w.post(time.Second, pay(1), new(reply))
			if hasCrashed = steps > last; hasCrashed {
				w.wantMined() // nothing leaves that is not on the disk
				if failure := w.ask(pay(1)).Error; failure == nil || strings.Contains(failure.Message, w.dir) {
					w.Fatal(failure)
				}
			}
			w.stop()
			atomicfile.BeforeStep = nil
			w.moveFees()
			w.restart()
			w.succeeds(pay(1))
			w.wantMined(1)
		})
	}
}

func TestADamagedOutboxStopsTheStart(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.succeeds(pay(1))
		w.stop()
		file := w.files()[0]
		if err := os.Truncate(file, 20); err != nil {
			w.Fatal(err)
		}
		if err := w.port.Start(w.Context(), w.dir, new(sync.WaitGroup), w.port.log); err == nil || !strings.Contains(err.Error(), file) {
			w.Fatal(err)
		}
	})
}

// Impatient tools retry until they have a hash, while the upstream fails and lies at random. It could
// mine any one of the transactions that it has seen for each nonce, so a payment may have had one nonce only.
func TestNoPaymentIsEverOfferedWithTwoNonces(t *testing.T) {
	answered := 0
	for seed := range uint64(20) {
		inBubble(t, func(w *wallet) {
			w.misbehave(seed)
			unpaid := []uint64{1, 2, 3, 4, 5, 6, heldValue, heldValue + 1}
			random := rand.New(rand.NewPCG(seed, 1))
			for range 12 {
				replies := make([]reply, len(unpaid))
				var tools sync.WaitGroup
				for i, value := range unpaid {
					patience := time.Duration(1+random.IntN(30)) * time.Second
					tools.Go(func() { w.post(patience, pay(value), &replies[i]) })
				}
				tools.Wait()
				for i, r := range slices.Backward(replies) {
					if r.Result != nil {
						unpaid, answered = slices.Delete(unpaid, i, i+1), answered+1
					}
				}
				w.moveFees()
				w.signers.decide(true)
				if time.Sleep(time.Duration(random.IntN(90)) * time.Second); random.IntN(3) == 0 {
					w.restart()
				}
			}
			w.stop()
			nonces := map[string]uint64{}
			for _, tx := range w.chain.seen {
				value := fmt.Sprint(tx.Value.Int())
				if earlier, isSeen := nonces[value]; isSeen && earlier != tx.nonce() {
					w.Fatalf("seed %d: the payment of %s has had the nonces %d and %d", seed, value, earlier, tx.nonce())
				}
				nonces[value] = tx.nonce()
			}
		})
	}
	if t.Logf("%d of 160 payments were answered", answered); answered < 20*8/2 {
		t.Errorf("only %d payments were answered, so little was tested", answered)
	}
}

func (w *wallet) misbehave(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 2))
	sometimes := func(faults ...fault) fault {
		return func(r *http.Request, honest func() any) any {
			var at int
			if w.chain.with(func() { at = random.IntN(3 * len(faults)) }); at < len(faults) {
				return faults[at](r, honest)
			}
			return honest()
		}
	}
	down := broadcastFaults["down"]
	w.chain.fail(broadcast, sometimes(down, hang, slowly(5*time.Second), after(status(500)), after(no("nonce too low")), always(no("full")), always(no("already known"))))
	w.chain.fail("eth_getTransactionByHash", sometimes(down, always(nil), always(nil)))
	w.chain.fail("eth_getTransactionCount", sometimes(down, slowly(time.Second), slowly(time.Second), always(0), always(8), always(12), always(900)))
}
