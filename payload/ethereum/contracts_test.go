package ethereum

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
)

func TestWhatOnceLookedHarmless(t *testing.T) {
	const spent = "0x348A2969E96fa413b53324c6F33fD9cF5823F022"
	for file, c := range map[string]struct{ effect, override, words string }{
		"safe-delegatecall": {"call <nil> of '' to '0x000000000000000000000000000000000000dEaD'", AllowDelegatecall, "DELEGATECALL"},
		"permit2-unlimited": {"approval 1461501637330902918203684832716283019655932542975 of '" + spent + "' to 'payee'", "", "UNLIMITED"},
		"swap-to-stranger":  {"transfer 90000000000000000000000 of '" + spent + "' to 'payee'", "", "proceeds of the swap go to " + payee},
	} {
		data, err := os.ReadFile("testdata/" + file + ".json")
		if err != nil {
			t.Fatal(err)
		}
		p, err := Decode(payload.Request{Data: data}, nil)
		if err != nil {
			t.Fatal(err)
		}
		s, overrides := p.Describe(), ""
		for _, warning := range s.Warnings {
			overrides += warning.Override
		}
		if !strings.HasSuffix(strings.ToLower(effectsOf(s)), strings.ToLower(c.effect)) || overrides != c.override || !strings.Contains(fmt.Sprint(s.Warnings), c.words) {
			t.Errorf("%s: %s, %v", file, effectsOf(s), s.Warnings)
		}
	}
}

func TestTypedDataIsKnownByItsWholeType(t *testing.T) {
	const data = "typed-data <nil> of '' to 'token'"
	members := []string{"address from", "address to", "uint256 value", "uint256 validAfter", "uint256 validBefore", "bytes32 nonce"}
	message := fmt.Sprintf(`{"from":%q,"to":%q,"value":5,"validAfter":0,"validBefore":9,"nonce":"0x%064d"}`, owner, payee, 1)
	wantSummary(t, typed("TransferWithAuthorization", members, message, nil), data+"; transfer 5 of 'token' to 'payee'", "")
	members[2] = "uint128 value"
	wantSummary(t, typed("TransferWithAuthorization", members, message, nil), data+"; call <nil> of '' to 'token'", "unknown form")
}

func TestATypoInTypedDataIsShownAndStopsTheSignature(t *testing.T) {
	typo := "0xAb" + strings.Repeat("ab", 19)
	s := mustDecode(t, oneValue("address", `"`+typo+`"`)).Describe()
	if len(s.Warnings) != 1 || s.Warnings[0].Override != AllowBadChecksum || !strings.Contains(s.Warnings[0].Text, typo) {
		t.Fatal(s.Warnings)
	}
}

func TestLabelsStayShortUnderLongNames(t *testing.T) {
	name := strings.Repeat("é", maxNameLength)
	message := strings.Repeat(`{"`+name+`":[`, 6) + strings.Repeat("]}", 6)
	for _, line := range mustDecode(t, typed("Order", []string{"Order[] " + name}, message, nil)).Describe().Lines {
		if len(line.Label) > 210 {
			t.Errorf("a label has %d bytes", len(line.Label))
		}
	}
}
