package ethereum

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

var withAccessList = transfer(object{"data": "0x01", "accessList": []object{{"address": token, "storageKeys": []string{"0x" + strings.Repeat("01", 32)}}}})

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{transfer(nil), `{"message":{"raw":"0x00"}}`, "\xff\xfe{\x00}\x00", fmt.Sprintf("0x%x", preimageOf(f, withAccessList)), sample(f, "7702.hex"), authorize(nil)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := Decode(payload.Request{Data: data}, nil); err == nil && len(p.Describe().Effects) == 0 {
			t.Fatal("a policy would see no effect")
		}
	})
}

func FuzzRLP(f *testing.F) {
	for _, seed := range []string{withAccessList, legacyTransfer(nil), legacyTransfer(object{"chainId": 0}), legacyTransfer(object{"type": 1}), sample(f, "7702.hex")} {
		f.Add([]byte(preimageOf(f, seed)))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if tx, err := transactionFromRLP(raw); err == nil && !bytes.Equal(tx.preimage(), raw) {
			t.Fatalf("it is signed as %x", tx.preimage())
		}
	})
}

func FuzzAuthorization(f *testing.F) {
	f.Add([]byte(preimageOf(f, authorize(nil))))
	f.Add([]byte(authorize(object{"chainId": "0x0", "contractAddress": token})))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(payload.Request{Data: data, Params: map[string]string{ParamForm: FormAuthorization}}, testKey)
		if err != nil {
			return
		}
		signed, s := p.Jobs()[0].Message, p.Describe()
		if data[0] == authorizationMagic && !bytes.Equal(signed, data) || fmt.Sprint(mustDecode(t, string(signed)).Describe()) != fmt.Sprint(s) {
			t.Fatalf("it is signed as %x", signed)
		}
		if revokes := p.(*decoded).content.(*authorization).delegate.IsZero(); revokes == strings.Contains(guardsOf(s), "--"+AllowDelegation) {
			t.Fatal(guardsOf(s))
		}
	})
}

func FuzzTransactionJSON(f *testing.F) {
	f.Add(sample(f, "geth-unsigned.json"))
	f.Add(withEntries(entryBy(f, testSecret, nil), json.RawMessage(authorize(object{"signature": "0x" + strings.Repeat("01", 65)}))))
	f.Add(withAccessList)
	f.Add(legacyTransfer(object{"gasLimit": object{"type": "BigNumber", "hex": "0x5208"}}))
	f.Fuzz(func(t *testing.T, text string) {
		object, err := parseJSON(text)
		if err != nil {
			return
		}
		if !json.Valid([]byte(strings.TrimRightFunc(text, isBlank))) {
			t.Fatal("that is no JSON")
		}
		tx, err := transactionFromJSON(object)
		if err != nil {
			return
		}
		again, err := transactionFromRLP(tx.preimage())
		if err != nil || fmt.Sprint(again.describe(report.Viewer{})) != fmt.Sprint(tx.describe(report.Viewer{})) {
			t.Fatalf("what is signed is not what was shown: %v", err)
		}
	})
}

func FuzzTypedData(f *testing.F) {
	f.Add(permit("1", nil))
	f.Add(permit(`1,"extra":[1]`, object{"note": "a"}))
	f.Add(sample(f, "domain-only.json"))
	f.Add(withNames("Sign In", "Amount (USD)", "A:B"))
	f.Add(typed("T", []string{"int8[2][] a", "bytes3 b", "T[] c"}, `{"a":[[-1,1]],"b":"0x010203","c":[]}`, nil))
	f.Fuzz(func(t *testing.T, text string) {
		object, err := parseJSON(text)
		if err != nil {
			return
		}
		data, err := typedDataFromJSON(object)
		if err != nil {
			return
		}
		shown := map[string]bool{}
		for _, line := range data.describe(report.Viewer{}).Lines {
			shown[line.Label] = true
		}
		var visit func(*node)
		visit = func(n *node) {
			if shown[n.path()] {
				return
			}
			if len(n.items)+len(n.fields) == 0 {
				t.Fatalf("%s is not shown", n.path())
			}
			for _, child := range n.items {
				visit(child)
			}
			for _, child := range n.fields {
				visit(child)
			}
		}
		visit(object.field("domain"))
		if !data.isDomainOnly() {
			visit(object.field("message"))
		}
		wantOneReading(t, data.schema, data.primaryType)
	})
}

func FuzzAddress(f *testing.F) {
	f.Add("0x" + strings.Repeat("ab", 20))
	f.Fuzz(func(t *testing.T, text string) {
		normal, err := NormalizeAddress(text)
		if err != nil {
			return
		}
		if again, _ := NormalizeAddress(normal); again != normal || !strings.Contains(strings.ToLower(text), strings.ToLower(normal[2:])) {
			t.Fatal(normal)
		}
	})
}
