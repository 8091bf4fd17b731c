package solana

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
)

type fewNames struct{}

func (fewNames) Contact(chain, address string) (string, bool) {
	return "Bob", chain == "solana" && address == listed[beta]
}

func (fewNames) Token(chain, address string) (payload.Token, bool) {
	if chain != "solana" || address != listed[mint] {
		return payload.Token{}, false
	}
	return payload.Token{Symbol: "USDX", Decimals: 2}, true
}

func TestNamesStandBesideAddresses(t *testing.T) {
	amount := u64(102_035)
	for words, instruction := range map[string][]byte{
		"SOL to Bob (beta), from own":                                    send(own, beta, 1),
		"send 1,020.35 USDX (the token mint) to the token account alpha": call(token, []byte{alpha, mint, alpha, own}, []byte{12}, amount, []byte{2}),
		"BURN 1,020.35 USDX (the token mint)":                            call(token, []byte{alpha, mint, own}, []byte{8}, amount),
		"let Bob (beta) take up to 102035 smallest units of an UNNAMED":  call(token, []byte{alpha, beta, own}, []byte{4}, amount),
		"of the wallet Bob (beta) for the token USDX (mint)":             call(associated, []byte{own, alpha, beta, mint, system, token}),
		// The request's own decimals change no amount.
		"send 1,020.35 USDX (the token mint) to the token account own": call(token, []byte{alpha, mint, own, own}, []byte{12}, amount, []byte{9}),
		"9 decimals, and your token list gives it 2":                   call(token, []byte{alpha, mint, own, own}, []byte{12}, amount, []byte{9}),
	} {
		decoded := mustDecode(t, draft(instruction), ownKey)
		s, plain := decoded.(payload.Explainer).Explain(fewNames{}), decoded.Describe()
		got := short.Replace(fmt.Sprint(s.Lines, s.Warnings))
		if s.Lines, s.Warnings = plain.Lines, plain.Warnings; !strings.Contains(got, words) || !reflect.DeepEqual(s, plain) {
			t.Errorf("want %q: got %s in %+v", words, got, s)
		}
	}
}
