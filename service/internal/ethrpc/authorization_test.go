package ethrpc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
)

const (
	delegate = "0x00000000000000000000000000000000000000de"
	// sponsored is the code of another account than the sender.
	sponsored = "0x00000000000000000000000000000000000000ee"
)

func listOf(entries ...string) string {
	return `,"authorizationList":[` + strings.Join(entries, ",") + "]"
}

func signAuthorization(fields string) string {
	return rpc("eth_signAuthorization", fmt.Sprintf(`%q,{"address":%q%s}`, sender, delegate, fields))
}

func TestAnAuthorizationGetsItsNonce(t *testing.T) {
	inBubble(t, func(w *wallet) {
		for fields, nonce := range map[string]int{``: 7, `,"executor":"self"`: 8, `,"executor":"self","nonce":3,"chainId":5`: 3} {
			if got, want := w.succeeds(signAuthorization(fields)), authorize(senderKey, fmt.Sprintf(`{"chainId":"0x5","address":%q,"nonce":"%#x"}`, delegate, nonce)); got != want {
				w.Errorf("%s: %s", fields, got)
			}
		}
		w.fails(signAuthorization(`,"chainId":1`), "chainId does not match")
		w.fails(signAuthorization(`,"executor":"other"`), `"self"`)
	})
}

func TestTheSendersAuthorizationsUseNonces(t *testing.T) {
	inBubble(t, func(w *wallet) {
		w.chain.with(func() { w.chain.isPaused = true })
		fromEthers := `{"address":"` + delegate + `","nonce":"0x0","chainId":"0x0","yParity":"0x0","r":"0x0","s":"0x0"}`
		w.succeeds(pay(1, listOf(fromEthers)))
		own := w.succeeds(signAuthorization(`,"executor":"self"`))
		w.succeeds(pay(2, listOf(own, `{"address":"`+delegate+`"}`)))
		w.fails(pay(3, listOf(own)), "would skip")

		// It has the nonce that the sender's own would have.
		otherKey, _ := btcec.PrivKeyFromBytes([]byte{2})
		w.succeeds(pay(3, listOf(authorize(otherKey, `{"chainId":5,"address":"`+sponsored+`","nonce":13}`))))
		w.succeeds(pay(4))
		w.chain.with(func() { w.chain.isPaused = false })
		if mined := w.wantMined(1, 2, 3, 4); mined[3].nonce() != 13 || mined[0].Authorizations[0].ChainID.IsZero() {
			w.Errorf("%s\n%s", mined[0].JSON(), mined[3].JSON())
		}
	})
}

func TestTheUpstreamSeesNoSignatureOfADeniedDelegation(t *testing.T) {
	inBubble(t, func(w *wallet) {
		send := pay(deniedValue, listOf(`{"address":"`+delegate+`"}`))
		w.succeeds(strings.Replace(send, "eth_sendTransaction", "eth_estimateGas", 1))
		w.fails(send, "denied")
		estimates := w.callsOf("eth_estimateGas")
		for _, estimate := range estimates {
			if !strings.Contains(estimate, `"r":"0x1","s":"0x1"`) || !strings.Contains(estimate, `{"code":"0xef0100`+delegate[2:]) {
				w.Error(estimate)
			}
		}
		if len(estimates) != 2 || w.callsOf(broadcast) != nil {
			w.Error(estimates)
		}
	})
}
