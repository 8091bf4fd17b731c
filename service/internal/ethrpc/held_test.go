package ethrpc

import (
	"strings"
	"testing"
	"time"
)

const waits = "waits for a person"

func TestAResentPaymentIsHeldOnceAndSentOnce(t *testing.T) {
	for _, pause := range []time.Duration{0, time.Hour} {
		inBubble(t, func(w *wallet) {
			// ethers adds the gas to each try, and cast also the nonce and the fees.
			for _, fields := range []string{``, `,"gas":22000`, `,"nonce":7,"gas":21000,"gasPrice":5`} {
				w.fails(pay(heldValue, fields), waits)
				w.moveFees()
				w.restart()
				time.Sleep(10 * time.Minute)
			}
			w.wantMined()
			w.signers.decide(true)
			if time.Sleep(pause); pause > 0 {
				w.wantMined(heldValue) // without a resend
			}
			if hash := w.succeeds(pay(heldValue, `,"nonce":8`)); hash != w.wantMined(heldValue)[0].hash {
				w.Error(hash)
			}
			w.wantAsked(1, 1)
			w.fails(pay(heldValue), waits)
			w.wantAsked(2, 2)
		})
	}
}

func TestAnApprovedPaymentGoesBeforeTheNext(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.fails(pay(heldValue), waits)
		time.Sleep(time.Millisecond) // between two ticks
		w.signers.decide(true)
		w.succeeds(pay(1))
		w.succeeds(pay(heldValue))
		w.wantMined(heldValue, 1)
	})
}

func TestAnOvertakenPaymentKeepsItsSecondNonce(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.fails(pay(heldValue), waits)
		w.succeeds(pay(1))
		w.fails(pay(heldValue), "will need a second approval")
		w.wantAsked(2, 1)
		w.signers.decide(true)
		time.Sleep(time.Hour)
		w.fails(pay(heldValue), "took the nonce that was approved")
		w.restart()
		w.fails(pay(2), "is kept for the request")
		w.signers.decide(true)
		w.succeeds(pay(2))
		w.succeeds(pay(heldValue))
		w.wantMined(1, heldValue, 2)
		if broadcasts := w.callsOf("eth_sendRawTransaction"); len(broadcasts) != 3 {
			w.Errorf("%d broadcasts", len(broadcasts))
		}
	})
}

func TestAKeptNonceIsFreedByARefusalOrByTime(t *testing.T) {
	for _, end := range []func(*wallet){func(w *wallet) { w.signers.decide(false) }, func(*wallet) { time.Sleep(15 * time.Minute) }} {
		inBubble(t, func(w *wallet) {
			w.fails(pay(heldValue), waits)
			w.succeeds(pay(1))
			w.signers.decide(true)
			w.fails(pay(heldValue), waits)
			w.fails(pay(2), "is kept")
			end(w)
			w.succeeds(pay(2))
			w.wantMined(1, 2)
		})
	}
}

func TestAPersonsRefusalAnswersResends(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.fails(pay(heldValue), waits)
		w.signers.decide(false)
		for range 2 {
			w.moveFees()
			w.fails(pay(heldValue), `denied by the rule "operator"`)
			w.succeeds(pay(1))
		}
		time.Sleep(16 * time.Minute)
		if w.wantAsked(3, 1); w.files() != nil {
			w.Error(w.files())
		}
	})
}

func TestAHeldSignatureIsNotBroadcast(t *testing.T) {
	inBubble(t, func(w *wallet) {
		sign := strings.Replace(pay(heldValue), "send", "sign", 1)
		w.fails(sign, waits)
		w.moveFees()
		w.fails(sign, waits)
		w.signers.decide(true)
		time.Sleep(time.Minute)
		w.succeeds(sign)
		w.wantAsked(1, 1)
		w.wantMined()
	})
}

// ethers asks for an estimate before each try, and passes it on as the gas.
func TestAResendGetsPastAnEstimateThatItsOwnPaymentHasSpoilt(t *testing.T) {
	inBubble(t, func(w *wallet) {
		estimate := func(value uint64) string { return strings.Replace(pay(value), "sendTransaction", "estimateGas", 1) }
		w.fails(pay(heldValue), waits)
		w.signers.decide(true)
		time.Sleep(time.Hour)
		w.chain.fail("eth_estimateGas", always(no("execution reverted")))
		w.fails(estimate(1), "reverted")
		gas := `,"gas":"` + w.succeeds(estimate(heldValue)) + `"`
		if hash := w.succeeds(pay(heldValue, gas)); hash != w.wantMined(heldValue)[0].hash {
			w.Error(hash)
		}
		w.fails(estimate(heldValue), "reverted")
		w.fails(pay(heldValue, gas), "reverted")
		w.wantAsked(1, 1)
	})
}
