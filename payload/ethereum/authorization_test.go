package ethereum

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	btcecdsa "github.com/btcsuite/btcd/btcec/v2/ecdsa"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

var (
	signingAccount, _             = Address(testKey.PublicKey)
	sponsoredSecret, sponsoredKey = btcec.PrivKeyFromBytes([]byte("an account that is paid for"))
	sponsoredAccount, _           = Address(sponsoredKey.SerializeCompressed())
	zeroAddress                   = address{}.String()
)

func authorize(changes object) string {
	return changed(object{"chainId": 1, "address": token, "nonce": 8}, changes)
}

// entryBy signs an authorization, and writes it as a node does.
func entryBy(t testing.TB, secret *btcec.PrivateKey, changes object) object {
	t.Helper()
	digest := eth.Keccak([]byte(preimageOf(t, authorize(changes))))
	compact := btcecdsa.SignCompact(secret, digest[:], false)
	entry := object{"chainId": 1, "address": token, "nonce": 8, "yParity": compact[0] - 27, "r": fmt.Sprintf("0x%x", compact[1:33]), "s": fmt.Sprintf("0x%x", compact[33:])}
	maps.Copy(entry, changes)
	return entry
}

func edited(entry, changes object) json.RawMessage {
	return json.RawMessage(changed(maps.Clone(entry), changes))
}

func withEntries(entries ...any) string {
	return transfer(object{"to": signingAccount, "value": 0, "authorizationList": entries})
}

// guardsOf gives the actions with their recipients and owners, and then the overrides.
func guardsOf(s payload.Summary) string {
	var parts []string
	for _, e := range s.Effects {
		parts = append(parts, fmt.Sprintf("%s(%s,%s)", e.Action, e.To, e.Owner))
	}
	for _, w := range s.Warnings {
		if w.Override != "" {
			parts = append(parts, "--"+w.Override)
		}
	}
	return strings.NewReplacer(token, "code", payee, "payee", signingAccount, "self", sponsoredAccount, "other", zeroAddress, "zero").Replace(strings.Join(parts, " "))
}

func TestDelegationsAreGuardedAndRevocationsAreNot(t *testing.T) {
	own, revoke := entryBy(t, testSecret, nil), entryBy(t, testSecret, object{"address": zeroAddress})
	revokeWith := func(changes object) string {
		changes["authorizationList"] = []any{revoke}
		return transfer(changes)
	}
	s, _ := new(big.Int).SetString(own["s"].(string), 0)
	highS := edited(own, object{"s": s.Sub(btcec.S256().N, s).String(), "yParity": own["yParity"].(byte) ^ 1})
	const delegates = "delegation(code,) --delegation"
	for _, c := range []struct{ data, guards, warning string }{
		{authorize(nil), delegates, "controls the signing account " + signingAccount},
		{authorize(object{"chainId": 0}), delegates + " --no-chain-id", "every chain"},
		{authorize(object{"nonce": uint64(math.MaxUint64)}), delegates, "SKIPS"},
		{authorize(object{"address": zeroAddress}), "revocation(,)", ""},
		{authorize(object{"address": zeroAddress, "chainId": 0}), "revocation(,)", ""},
		{withEntries(own), delegates, "controls the signing account " + signingAccount},
		{withEntries(entryBy(t, testSecret, object{"chainId": 0})), delegates + " --no-chain-id", "every chain"},
		{withEntries(entryBy(t, sponsoredSecret, object{"nonce": 0})), "delegation(code,other) --delegation", "controls the account " + sponsoredAccount},
		{withEntries(entryBy(t, sponsoredSecret, object{"address": zeroAddress})), "revocation(,other)", ""},
		{withEntries(own, entryBy(t, testSecret, object{"address": zeroAddress, "nonce": 9})), "delegation(code,) revocation(,) --delegation", "DELEGATION"},
		{withEntries(revoke), "revocation(,)", ""},
		{revokeWith(object{"to": zeroAddress, "value": 0}), "revocation(,)", ""},
		{revokeWith(object{"to": zeroAddress, "value": 1}), "transfer(zero,) revocation(,)", "lost for good"},
		{revokeWith(object{"to": payee, "value": 0}), "transfer(payee,) revocation(,)", ""},
		{revokeWith(object{"to": signingAccount, "value": 0, "data": "0x01020304"}), "call(self,) revocation(,)", "unknown call"},

		{withEntries(entryBy(t, testSecret, object{"nonce": 7})), delegates, "SKIPS authorization 1 of 1 in this transaction: it has the nonce 7, and the sending account's is 8"},
		{withEntries(own, revoke), "delegation(code,) revocation(,) --delegation", "SKIPS authorization 2 of 2 in this transaction: it has the nonce 8, and the sending account's is 9"},
		{withEntries(entryBy(t, testSecret, object{"chainId": 5}), revoke), "delegation(code,) revocation(,) --delegation", "SKIPS authorization 1 of 2 in this transaction: it is for chain 5"},
		{withEntries(entryBy(t, sponsoredSecret, object{"nonce": uint64(math.MaxUint64)})), "delegation(code,other) --delegation", "SKIPS authorization 1 of 1 in this transaction: no account"},
		{withEntries(highS), delegates, "SKIPS authorization 1 of 1 in this transaction: its signature has a high s"},
		{withEntries(edited(own, object{"r": 0})), delegates, "SKIPS authorization 1 of 1 in this transaction: its signature is invalid"},
	} {
		s := mustDecode(t, c.data).Describe()
		warnings := fmt.Sprint(s.Warnings)
		if got := guardsOf(s); got != c.guards || !strings.Contains(warnings, c.warning) || c.warning == "" && len(s.Warnings) > 0 ||
			strings.Count(warnings, "SKIPS") != strings.Count(c.warning, "SKIPS") {
			t.Errorf("%s:\n got %s %s\nwant %s %q", c.data, got, warnings, c.guards, c.warning)
		}
	}
}

func TestOneEntryAsEachToolWritesIt(t *testing.T) {
	entry := entryBy(t, testSecret, nil)
	p := mustDecode(t, authorize(nil))
	output, err := p.Finish([]payload.Signature{signatureFor(p)})
	if err != nil {
		t.Fatal(err)
	}
	v := 27 + entry["yParity"].(byte)
	nested := func(signature any) json.RawMessage {
		return json.RawMessage(authorize(object{"chainId": "1", "nonce": "8", "signature": signature}))
	}
	fields := object{}
	for _, name := range []string{"chainId", "address", "nonce", "yParity", "r", "s"} {
		fields[name] = output.Fields[name]
	}
	want := preimageOf(t, withEntries(entry))
	for tool, written := range map[string]any{
		"our text":      json.RawMessage(output.Text),
		"our fields":    fields,
		"viem":          edited(entry, object{"v": fmt.Sprint(v)}),
		"viem with v":   edited(entry, object{"v": v, "yParity": absent{}}),
		"early viem":    edited(entry, object{"contractAddress": token, "address": absent{}}),
		"ethers":        nested(object{"_type": "signature", "networkV": nil, "r": entry["r"], "s": entry["s"], "v": v}),
		"ethers string": nested(output.Fields["signature"]),
	} {
		if preimageOf(t, withEntries(written)) != want {
			t.Errorf("%s gives another transaction", tool)
		}
	}
	for _, raw := range []string{want, preimageOf(t, authorize(nil))} {
		if preimageOf(t, raw) != raw || preimageOf(t, fmt.Sprintf("0x%x\n", raw)) != raw {
			t.Errorf("%x is not signed as it is", raw)
		}
	}
}

func TestAuthorizationRefusals(t *testing.T) {
	entry := entryBy(t, testSecret, nil)
	with := func(changes object) string {
		changes["authorizationList"] = []any{entry}
		return transfer(changes)
	}
	rawEntry := func(fields ...[]byte) string {
		zero, to := rlpString(nil), rlpString(make([]byte, 20))
		return "\x04" + string(rlpList([]byte{1}, zero, zero, zero, zero, to, zero, zero, rlpList(), rlpList(rlpList(append([][]byte{zero, to, zero}, fields...)...))))
	}
	one := []byte{1}
	if got := fmt.Sprint(mustDecode(t, rawEntry([]byte{2}, one, one)).Describe().Warnings); !strings.Contains(got, "signature is invalid") {
		t.Errorf("a parity of 2: %s", got)
	}
	mustDecode(t, withEntries(slices.Repeat([]any{entry}, maxAuthorizations)...))
	wantRefusals(t, map[string]string{
		"chainId: it is missing":                    authorize(object{"chainId": absent{}}),
		"nonce: it is missing":                      authorize(object{"nonce": nil}),
		"nonce: 18446744073709551616 is not":        authorize(object{"nonce": "0x10000000000000000"}),
		"contractAddress: it conflicts":             authorize(object{"contractAddress": payee}),
		"value: unknown field":                      authorize(object{"value": 1}),
		"from: it is " + owner:                      authorize(object{"from": owner}),
		"address: unknown field":                    transfer(object{"address": payee, "to": absent{}}),
		"the authorization is already signed":       string(edited(entry, nil)),
		"1 more bytes follow the authorization":     preimageOf(t, authorize(nil)) + "\x00",
		"the authorization: it is missing":          "0x05",
		"more than a chain id":                      "\x05" + string(rlpList(one, rlpString(make([]byte, 20)), one, one)),
		"address: it has 1 bytes":                   "\x05" + string(rlpList(one, one, one)),
		"needs an entry":                            transfer(object{"type": "eip7702"}),
		"it has 65 entries, and the limit is 64":    withEntries(slices.Repeat([]any{entry}, maxAuthorizations+1)...),
		"to: a transaction of type 4":               with(object{"to": absent{}, "data": "0x00"}),
		"authorizationList: it conflicts":           with(object{"type": 2}),
		"gasPrice: it conflicts":                    with(object{"gasPrice": 1}),
		"authorizationList: it must be an array":    transfer(object{"authorizationList": entry}),
		"authorizationList[0]: it has no signature": withEntries(json.RawMessage(authorize(nil))),
		"authorizationList[0].chainId: it is miss":  withEntries(edited(entry, object{"chainId": absent{}})),
		"authorizationList[0].yParity: the parity":  withEntries(edited(entry, object{"yParity": 2})),
		"authorizationList[0].v: it conflicts":      withEntries(edited(entry, object{"yParity": 0, "v": 28})),
		"[0].signature: it conflicts":               withEntries(edited(entry, object{"signature": "0x" + strings.Repeat("01", 65)})),
		"[0].yParity: it has more than 8 bits":      rawEntry(rlpString([]byte{1, 0}), one, one),
		"[0].s: it has more than 256 bits":          rawEntry(one, one, rlpString(slices.Repeat(one, 33))),
		"[0]: it has more than six fields":          rawEntry(one, one, one, one),
	})
}

// A caller who may only have transactions signed must not pass an authorization off as one.
func TestAuthorizationsHaveTheirOwnForm(t *testing.T) {
	for data, own := range map[string]string{
		authorize(nil): FormAuthorization, preimageOf(t, authorize(nil)): FormAuthorization, withEntries(entryBy(t, testSecret, nil)): FormTransaction,
	} {
		for _, form := range []string{FormAuthorization, FormTransaction, FormTypedData} {
			if _, err := Decode(payload.Request{Data: []byte(data), Params: map[string]string{ParamForm: form}}, testKey); (err == nil) != (form == own) {
				t.Errorf("%q as %s: %v", data, form, err)
			}
		}
	}
}

// codeOnMainnet has a name for the delegate on one chain.
type codeOnMainnet struct{}

func (codeOnMainnet) Contact(chain, address string) (string, bool) {
	return "Our wallet", chain == "eip155:1" && address == token
}

func (codeOnMainnet) Token(string, string) (payload.Token, bool) { return payload.Token{}, false }

func TestADelegateIsNamedOnTheChainOfItsEntry(t *testing.T) {
	for chain, isNamed := range map[int]bool{1: true, 5: false, 0: false} {
		on := object{"chainId": chain}
		for _, data := range []string{authorize(on), withEntries(entryBy(t, testSecret, on))} {
			lines := fmt.Sprint(mustDecode(t, data).(payload.Explainer).Explain(codeOnMainnet{}).Lines)
			if strings.Contains(lines, "Our wallet") != isNamed {
				t.Errorf("for chain %d: %s", chain, lines)
			}
		}
	}
}
