package ethereum

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/eth"
)

func TestOneTransferAsEachToolWritesIt(t *testing.T) {
	want := preimageOf(t, transfer(nil))
	for tool, data := range map[string]string{
		"JSON-RPC":  transfer(object{"type": "0x2", "chainId": "0x1", "nonce": "0x7", "value": "0x2386F26FC10001", "gas": "0x5208", "input": "0x", "data": "0x"}),
		"ethers 6":  transfer(object{"type": 2, "gas": absent{}, "gasLimit": "21000", "gasPrice": nil, "sig": nil, "accessList": []any{}, "chainId": "1"}),
		"ethers 5":  transfer(object{"gasLimit": object{"type": "BigNumber", "hex": "0x5208"}}),
		"geth":      transfer(object{"v": "0x0", "r": "0x0", "s": "0x0", "yParity": "0x0", "gasPrice": nil, "hash": nil}),
		"geth args": transfer(object{"maxFeePerBlobGas": nil, "blobs": nil, "commitments": nil, "proofs": nil, "authorizationList": nil}),
		"digest":    transfer(object{"hash": fmt.Sprintf("0x%x", eth.Keccak([]byte(want))), "authorizationList": []any{}}),
		"viem":      transfer(object{"type": "eip1559"}),
		"number":    transfer(object{"value": json.Number("10000000000000001")}), // no float64 holds it
		"decimal":   transfer(object{"gas": "021000"}),
		"hex":       fmt.Sprintf("0x%x\n", want),
		"binary":    want,
	} {
		if preimageOf(t, data) != want {
			t.Errorf("%s gives another transaction", tool)
		}
	}
}

func TestTransactionRefusalsInJSON(t *testing.T) {
	wantRefusals(t, map[string]string{
		"value: the field is given twice":           `{"value":1,"\u0076alue":2}`,
		"amount: unknown field":                     transfer(object{"amount": nil}),
		"Value: unknown field; did you mean value?": transfer(object{"Value": 1}),
		"gasLimit: it conflicts with gas":           transfer(object{"gasLimit": 21001}),
		"input: it conflicts with data":             transfer(object{"data": "0x", "input": "0x00"}),
		"gasPrice: it conflicts":                    transfer(object{"gasPrice": 1}),
		"maxFeePerGas: it conflicts":                transfer(object{"type": 1}),
		"accessList: it conflicts":                  legacyTransfer(object{"type": 0, "accessList": []any{}}),
		"type: transactions of type 3 (EIP-4844":    transfer(object{"type": "0x3"}),
		`type: "258" is not supported`:              transfer(object{"type": 258}),
		"r: the transaction is already signed":      transfer(object{"v": "0x0", "r": "0x1", "s": "0x0"}),
		"v: the transaction is already signed":      transfer(object{"v": "0x1", "r": "0x0", "s": "0x0"}),
		"hash: it is not the hash of these fields":  transfer(object{"hash": "0x" + strings.Repeat("11", 32)}),
		"proofs: transactions of type 3":            transfer(object{"proofs": []any{}}),
		"maxFeePerBlobGas: transactions of type 3":  transfer(object{"maxFeePerBlobGas": 1}),
		"sig: the transaction is already signed":    transfer(object{"sig": object{}}),
		`value: "1e18" is no whole number`:          transfer(object{"value": json.Number("1e18")}),
		`value: "1.0" is no whole number`:           transfer(object{"value": "1.0"}),
		`value: "1_0" is no whole number`:           transfer(object{"value": "1_0"}),
		`value: "0x" is no whole number`:            transfer(object{"value": "0x"}),
		"value: -1 is not between":                  transfer(object{"value": -1}),
		"and 2^256-1":                               transfer(object{"value": "0x1" + strings.Repeat("0", 64)}),
		"nonce: 18446744073709551616 is not":        transfer(object{"nonce": "0x10000000000000000"}),
		"nonce: it is missing":                      transfer(object{"nonce": absent{}}),
		"gas: it is missing":                        transfer(object{"gas": nil}),
		"gasPrice: it is missing":                   legacyTransfer(object{"gasPrice": absent{}}),
		"maxPriorityFeePerGas: it is missing":       transfer(object{"maxPriorityFeePerGas": absent{}}),
		"maxPriorityFeePerGas: 1000000000 is above": transfer(object{"maxFeePerGas": 999999999}),
		"chainId: it is missing":                    transfer(object{"chainId": absent{}}),
		"needs one that is not 0":                   transfer(object{"chainId": 0}),
		"to: it is missing":                         transfer(object{"to": absent{}}),
		`to: "" is no address`:                      transfer(object{"to": "", "data": "0x00"}),
		"to: the checksum":                          transfer(object{"to": "0xAb" + strings.Repeat("ab", 19)}),
		"from: it is " + owner:                      transfer(object{"from": owner}),
		"data: it must be a string of 0x":           transfer(object{"data": "00"}),
		"data: it has an odd number":                transfer(object{"data": "0x0"}),
		"accessList[0].storageKeys[0]: it has 1":    transfer(object{"accessList": []object{{"address": token, "storageKeys": []string{"0x01"}}}}),
	})
}

func TestTransactionRefusalsInRLP(t *testing.T) {
	to := "94" + payee[2:]
	list := func(fields string) string {
		content, _ := decodeHex(strings.ReplaceAll(fields, " ", ""))
		return fmt.Sprintf("%x", rlpList(content))
	}
	good := list("07 05 825208" + to + "01 80 01 80 80")
	mustDecode(t, good)
	wantRefusals(t, map[string]string{
		"nonce: the RLP is not canonical":           list("8107 05 825208" + to + "01 80"),
		"value: the RLP is not canonical: a number": list("07 05 825208" + to + "00 80"),
		"data: the RLP is not canonical":            list("07 05 825208" + to + "01 b802ffff"),
		"the transaction: the RLP is not canonical": "f90038" + strings.Repeat("01", 56),
		"the transaction: the RLP is cut short":     "ff" + strings.Repeat("ff", 8),
		"data: the RLP is cut short":                list("07 05 825208" + to + "01 83ff"),
		"1 more bytes follow":                       good + "00",
		"gas: it has more than 64 bits":             list("07 05 89010000000000000000" + to + "01 80"),
		"to: it has 1 bytes":                        list("07 05 825208 11 01 80"),
		"data: it must not be a list":               list("07 05 825208" + to + "01 c0"),
		"r: the transaction is already signed":      list("07 05 825208" + to + "01 80 25 01 01"),
		"s: it is missing":                          list("07 05 825208" + to + "01 80 01 80"),
		"chainId: it is 0":                          list("07 05 825208" + to + "01 80 80 80 80"),
		"if it is already signed":                   "01" + list("01 07 05 825208"+to+"01 80 c0 01 01 01"),
		"accessList: it must be a list":             "01" + list("01 07 05 825208"+to+"01 80 80"),
		"accessList[0].storageKeys: it has 1":       "01" + list("01 07 05 825208"+to+"01 80"+list(list(to+"c101"))),
		"accessList[0]: it has more":                "01" + list("01 07 05 825208"+to+"01 80"+list(list(to+"c001"))),
		"more than 10000 values":                    "01" + list("01 07 05 825208"+to+"01 80"+list(strings.Repeat(list(to+"c0"), 4000))),
		"type 3 (EIP-4844":                          "\x03\xc0",
		"type 126":                                  "\x7e\xc0",
		"not with a zero byte":                      "00" + good,
	})
}

func TestFeeAndChain(t *testing.T) {
	for _, c := range []struct {
		data, chain, fee string
		overrides        []string
	}{
		{transfer(nil), "eip155:1", "630000000000000", nil},
		{transfer(object{"gas": 1e6, "maxFeePerGas": "1000000000000"}), "eip155:1", "1000000000000000000", nil},
		{transfer(object{"gas": 1e6, "maxFeePerGas": "1000000000001"}), "eip155:1", "1000000000001000000", []string{AllowHighFee}},
		{legacyTransfer(object{"chainId": "0xffffffffffffffff"}), "eip155:18446744073709551615", "105000", nil},
		{legacyTransfer(object{"chainId": absent{}}), "eip155", "105000", []string{AllowNoChainID}},
		{legacyTransfer(object{"chainId": "0"}), "eip155", "105000", []string{AllowNoChainID}},
	} {
		s := mustDecode(t, c.data).Describe()
		var overrides []string
		for _, warning := range s.Warnings {
			overrides = append(overrides, warning.Override)
		}
		if s.Chain != c.chain || s.Fee.String() != c.fee || !slices.Equal(overrides, c.overrides) {
			t.Errorf("%s: %s, %s, %q", c.data, s.Chain, s.Fee, overrides)
		}
	}
}

func TestEffectsOfCalls(t *testing.T) {
	word := func(digits string) string { return fmt.Sprintf("%064s", strings.TrimPrefix(digits, "0x")) }
	call := func(data string) string { return transfer(object{"to": token, "value": 0, "data": data}) }
	send, approve := "0xa9059cbb"+word(payee)+word("64"), "0x095ea7b3"+word(payee)
	const unknown = "call <nil> of '' to 'token'"
	for _, c := range [][3]string{
		{transfer(nil), "transfer 10000000000000001 of '' to 'payee'", ""},
		{call(send), "transfer 100 of 'token' to 'payee'", ""},
		{call("0x23b872dd" + word(owner) + word(payee) + word("64")), "transfer 100 of 'token' to 'payee'", ""},
		{call("0xa9059cbb" + word(token) + word("64")), "transfer 100 of 'token' to 'token'", "token's own contract"},
		{call("0xa9059cbb" + word("0") + word("64")), "transfer 100 of 'token' to '" + address{}.String() + "'", "zero address"},
		{call(approve + word("64")), "approval 100 of 'token' to 'payee'", ""},
		{call(approve + strings.Repeat("f", 64)), "approval " + maxWord.String() + " of 'token' to 'payee'", "UNLIMITED"},
		{call(approve + word(strings.Repeat("f", 24))), "approval 79228162514264337593543950335 of 'token' to 'payee'", "UNLIMITED"},
		{call(send + "00"), unknown, "1 more bytes follow"},
		{call(send[:len(send)-2]), unknown, "cut short"},
		{call("0xa9059cbb" + word("1"+payee[2:]) + word("64")), unknown, "bits set beyond"},
		{call("0x23b872dd" + word(owner) + "8" + word(payee)[1:] + word("64")), unknown, "bits set beyond"},
		{call("0x12345678"), unknown, "selector is 0x12345678"},
		{call("0xa9"), unknown, "too short"},
		{transfer(object{"to": token, "value": 3, "data": send}), unknown + "; transfer 3 of '' to 'token'", "also pays"},
		{transfer(object{"to": nil, "value": 3, "data": send}), "call <nil> of '' to ''; transfer 3 of '' to ''", "creates a contract"},
	} {
		wantSummary(t, c[0], c[1], c[2])
	}
}

// Such a transaction starts with the UTF-8 of a space, and then a digit.
func TestBinaryThatStartsLikeText(t *testing.T) {
	tx := transaction{chainID: new(big.Int), nonce: new(big.Int), price: big.NewInt(0x30000000), gas: big.NewInt(21000), to: &address{1}, value: big.NewInt(256)}
	if raw := string(tx.preimage()); !strings.HasPrefix(raw, "\u20040") || preimageOf(t, raw) != raw {
		t.Fatalf("%x", raw)
	}
}

func TestAnAccessListCannotPushThePaymentOutOfSight(t *testing.T) {
	slots := slices.Repeat([]string{"0x" + strings.Repeat("00", 32)}, 4000)
	entry := object{"address": owner, "storageKeys": slots}
	s := mustDecode(t, transfer(object{"accessList": []object{entry, entry}})).Describe()
	if got := fmt.Sprint(s.Lines); len(got) > 1000 || !strings.Contains(got, "2 accounts and 8000 storage slots") {
		t.Fatalf("%d lines: %.1000s", len(s.Lines), got)
	}
}
