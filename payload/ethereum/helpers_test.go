package ethereum

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	btcecdsa "github.com/btcsuite/btcd/btcec/v2/ecdsa"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

// Addresses of digits alone are their own checksum form.
const (
	payee = "0x1111111111111111111111111111111111111111"
	token = "0x2222222222222222222222222222222222222222"
	owner = "0x3333333333333333333333333333333333333333"
)

var (
	testSecret, testPublic = btcec.PrivKeyFromBytes([]byte("an account for the tests"))
	testKey                = &payload.Key{Algorithm: payload.ECDSA, PublicKey: testPublic.SerializeCompressed()}
)

type object = map[string]any

// absent removes a field.
type absent struct{}

func changed(base, changes object) string {
	maps.Copy(base, changes)
	maps.DeleteFunc(base, func(_ string, value any) bool { return value == absent{} })
	text, _ := json.Marshal(base)
	return string(text)
}

func transfer(changes object) string {
	return changed(object{
		"chainId": 1, "nonce": 7, "to": payee, "value": "10000000000000001", "gas": 21000,
		"maxFeePerGas": "30000000000", "maxPriorityFeePerGas": "1000000000",
	}, changes)
}

func legacyTransfer(changes object) string {
	base := object{"maxFeePerGas": absent{}, "maxPriorityFeePerGas": absent{}, "gasPrice": 5}
	maps.Copy(base, changes)
	return transfer(base)
}

// typed declares a struct by members such as "uint8 x".
func typed(name string, members []string, message string, changes object) string {
	var declared []object
	for _, m := range members {
		kind, name, _ := strings.Cut(m, " ")
		declared = append(declared, object{"name": name, "type": kind})
	}
	return changed(object{
		"types": object{name: declared}, "primaryType": name, "message": json.RawMessage(message),
		"domain": object{"name": "Shop", "chainId": 10, "verifyingContract": token},
	}, changes)
}

func oneValue(kind, value string) string {
	return typed("Order", []string{kind + " x"}, `{"x":`+value+`}`, nil)
}

func mustDecode(t testing.TB, data string) payload.Payload {
	t.Helper()
	p, err := Decode(payload.Request{Data: []byte(data)}, testKey)
	if err != nil {
		t.Fatalf("%.200q: %v", data, err)
	}
	return p
}

func preimageOf(t testing.TB, data string) string {
	t.Helper()
	return string(mustDecode(t, data).Jobs()[0].Message)
}

// wantRefusals takes inputs by the text that their error must have.
func wantRefusals(t *testing.T, cases map[string]string) {
	t.Helper()
	for want, data := range cases {
		if _, err := Decode(payload.Request{Data: []byte(data)}, testKey); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %.300v, want %q", data, err, want)
		}
	}
}

func signatureFor(p payload.Payload) payload.Signature {
	digest := eth.Keccak(p.Jobs()[0].Message)
	compact := btcecdsa.SignCompact(testSecret, digest[:], false)
	return payload.Signature{Bytes: compact[1:], RecoveryID: compact[0] - 27}
}

func effectsOf(s payload.Summary) string {
	var effects []string
	for _, e := range s.Effects {
		effects = append(effects, fmt.Sprintf("%s %v of %q to %q", e.Action, e.Amount, e.Asset, e.To))
	}
	return strings.NewReplacer(payee, "payee", token, "token", owner, "owner", `"`, "'").Replace(strings.Join(effects, "; "))
}

// wantSummary takes an empty warning for none.
func wantSummary(t *testing.T, data, effects, warning string) {
	t.Helper()
	s := mustDecode(t, data).Describe()
	if got := effectsOf(s); got != effects {
		t.Errorf("%s:\n got %s\nwant %s", data, got, effects)
	}
	if got := fmt.Sprint(s.Warnings); !strings.Contains(got, warning) || warning == "" && len(s.Warnings) > 0 {
		t.Errorf("%s: warnings %s, want %q", data, got, warning)
	}
}
