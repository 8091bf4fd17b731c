package erc7730_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type renderCase struct {
	arguments, fields string
	values            list
	want              string
}

// one is a function of one argument, and a field for it.
func one(kind, members string, value any, want string) renderCase {
	return renderCase{kind + " a", `{"path": "a", "label": "A", ` + members + `}`, list{value}, want}
}

const (
	interoperable = "0x00010000010114d8da6bf26964af9d7eed9e03e53415d37aa96045" // the example of the standard
	bundled       = `{"label": "Both", "iteration": "bundled", "fields": [{"path": "a.[]", "separator": "No. {index}"}, {"path": "b.[]"}]}`
	paired        = `{"path": "a.[]", "label": "A", "format": "tokenAmount", "params": {"tokenPath": "b.[]"}}`
	byMap         = `"format": "tokenAmount", "params": {"token": {"map": "$.metadata.maps.tokens", "keyPath": "%s"}}`
)

var shownCases = []renderCase{
	one("int8", `"format": "raw"`, -3, "A=-3"),
	one("bytes2", `"format": "raw"`, "0x00ff", "A=0x00ff"),
	one("(string s,bool b)", `"format": "raw"`, list{"x), (y", 1}, `A=("x), (y", true)`),
	one("uint8[]", `"format": "raw"`, list{1, 2}, "A=1|A=2"),
	one("uint256", `"format": "amount"`, "0x2c1c986f1c48000", "A=0.19866144 ETH"),
	one("uint256", `"$ref": "$.display.definitions.paid"`, 99, "A=0.000099 TOK ("+token+")"),
	one("uint256", `"$ref": "$.display.definitions.paid"`, 100, "A=Unlimited TOK ("+token+")"),
	one("uint256", `"$ref": "$.display.definitions.paid", "params": {"tokenPath": "@.to", "message": "All"}`, 100, "A=All SHR ("+contract+")"),
	one("uint256", `"$ref": "$.display.definitions.paid", "params": {"threshold": "$.metadata.constants.big"}`, 1020350000, "A=1,020.35 TOK ("+token+")"),
	one("uint256", `"format": "tokenAmount", "params": {"token": "`+stranger+`"}`, 7, "A=7 ("+stranger+"; in the smallest unit of that token, which is unknown)"),
	one("uint256", `"format": "tokenAmount", "params": {"tokenPath": "@.to", "chainId": 10}`, 7, "A=7 ("+contract+"; in the smallest unit of that token, which is unknown, on chain 10)"),
	one("uint256", `"format": "tokenAmount", "params": {"token": "`+token+`", "nativeCurrencyAddress": ["$.metadata.constants.token"], "chainId": 56}`, int64(1e18), "A=1 BNB (on chain 56)"),
	one("uint256", `"format": "tokenAmount", "params": {"token": "`+token+`", "nativeCurrencyAddress": "`+token+`", "chainId": 77777}`, 5, "A=5 (in the smallest unit of the chain's coin, on chain 77777)"),
	one("uint256", fmt.Sprintf(byMap, "@.chainId"), 1000000, "A=1 TOK ("+token+")"),
	one("uint256", `"format": "nftName", "params": {"collection": "`+friend+`"}`, 1036, "A=Friend #1036 ("+friend+")"),
	one("uint256", `"format": "nftName", "params": {"collectionPath": "@.to"}`, 1036, "A=1036 ("+contract+")"),
	one("uint256", `"format": "date", "params": {"encoding": "timestamp"}`, 1709191632, "A=2024-02-29 07:27:12Z"),
	one("uint256", `"format": "date", "params": {"encoding": "timestamp"}`, "0x10000000065e031d0", "A=18446744075418743248 (seconds, so after the year 9999)"),
	one("uint256", `"format": "date", "params": {"encoding": "blockheight"}`, 19332140, "A=block 19332140"),
	one("uint256", `"format": "duration"`, 8250, "A=02:17:30"),
	one("int256", `"format": "duration"`, -360001, "A=-100:00:01"),
	one("uint256", `"format": "unit", "params": {"base": "d", "decimals": 1}`, 15, "A=1.5d"),
	one("uint256", `"format": "unit", "params": {"base": "s", "prefix": true}`, 36000, "A=36ks"),
	one("uint256", `"format": "unit", "params": {"base": "s", "prefix": true, "decimals": 4}`, 1, "A=100µs"),
	one("uint256", `"format": "unit", "params": {"base": "$.metadata.constants.word"}`, 2, "A=2shares"),
	one("uint8", `"format": "enum", "params": {"$ref": "$.metadata.enums.mode"}`, 2, "A=variable"),
	one("uint8", `"format": "enum", "params": {"$ref": "$.metadata.enums.mode"}`, 3, "A=3 (the descriptor has no name for this value)"),
	one("bool", `"format": "enum", "params": {"$ref": "$.metadata.enums.flag"}`, 1, "A=on"),
	one("uint256", `"format": "chainId"`, 1, "A=Ethereum Mainnet (chain 1)"),
	one("address", `"format": "addressName"`, friend, "A=Friend ("+friend+")"),
	one("address", `"format": "addressName"`, token, "A="+token),
	one("address", `"format": "addressName", "params": {"types": ["token"]}`, token, "A=TOK ("+token+")"),
	one("address", `"format": "addressName", "params": {"senderAddress": "`+friend+`"}`, friend, "A=Sender ("+sender+")"),
	one("address", `"format": "tokenTicker"`, token, "A=TOK ("+token+")"),
	one("address", `"format": "tokenTicker"`, stranger, "A="+stranger+" (an unknown token)"),
	one("bytes", `"format": "interoperableAddressName"`, interoperable, "A=0xd8dA6BF26964aF9D7eEd9e03E53415D37aA96045@eip155:1#4CA88C9C"),
	one("bytes", `"format": "interoperableAddressName"`, "0x0001000201aa01bb", "A=0x0001000201aa01bb (an interoperable address that is not of an Ethereum account)"),
	one("bytes1", `"format": "amount", "encryption": {"scheme": "fhevm", "fallbackLabel": "[Hidden]"}`, "0x07", "A=[Hidden] (encrypted as 0x07)"),

	one("uint8", `"visible": "never"`, 1, ""),
	one("uint8", `"visible": "optional"`, 1, "A=1"),
	one("uint8[]", `"visible": {"ifNotIn": [0, "0x02"]}`, list{0, 1, 2}, "A=1"),
	one("bytes", `"visible": {"mustMatch": ["0x", "0xAB"]}`, "0xab", ""),

	one("string", `"format": "raw"`, "Friend ("+friend+")", `A="Friend (`+friend+`)"`),
	one("string", `"format": "raw"`, "1\nTo: \u202e\xff", `A="1\nTo: \u202e\xff"`),
	one("string", `"format": "raw"`, "$.metadata.owner", `A="$.metadata.owner"`),
	one("string", `"format": "enum", "params": {"$ref": "$.metadata.enums.mode"}`, "stable", `A="stable" (the descriptor has no name for this value)`),
	{"uint8 a,string b", `{"path": "a", "format": "unit", "params": {"basePath": "b"}}`, list{1, " ETH"}, `a=1" ETH"`},

	{"", `{"path": "@.value", "format": "amount"}, {"path": "@.from"}, {"value": "$.metadata.constants.word", "label": "C"}`, nil, "@.value=0.5 ETH|@.from=" + sender + "|C=shares"},
	{"uint8[] a", `{"path": "a.[-1]"}, {"path": "a[0]"}, {"path": "#.a.[1:]"}, {"path": "a.length"}`, list{list{4, 5, 6}}, "a.[-1]=6|a[0]=4|a.[1:]=5|a.[1:]=6|a.length=3"},
	{"bytes a,string b", `{"path": "a.[1:-1]"}, {"path": "a.[-1]"}, {"path": "b.[:2]"}`, list{"0x01020304", "abc"}, `a.[1:-1]=0x0203|a.[-1]=0x04|b.[:2]="ab"`},
	{"uint256 a", `{"path": "a.[-20:]", "format": "addressName"}`, list{"0x80" + stranger[2:]}, "a.[-20:]=" + stranger},
	{"(uint8 x,uint8[] y)[] a,uint8 z", `{"path": "a.[]", "fields": [{"path": "x"}, {"path": "y.[]"}, {"path": "#.z"}]}`, list{list{list{1, list{2, 3}}, list{4, list{}}}, 9}, "x=1|y.[]=2|y.[]=3|z=9|x=4|z=9"},
	{"uint8[] a", `{"path": "a", "fields": [{"path": "[1]"}]}`, list{list{4, 5}}, "[1]=5"},
	{"uint8[] a,uint8[] b", `{"fields": [{"path": "a.[]"}, {"path": "b.[]"}]}`, list{list{1, 2}, list{3}}, "a.[]=1|a.[]=2|b.[]=3"},
	{"uint8[] a,uint8[] b", bundled, list{list{1, 2}, list{3, 4}}, "Both, No. 0=|a.[]=1|b.[]=3|No. 1=|a.[]=2|b.[]=4"},
	{"uint8[] a,uint8[] b", bundled + `, {"value": 1, "label": "C"}`, list{list{}, list{}}, "C=1"},
	{"uint8[] a,address[] b", paired, list{list{1, 2}, list{token, contract}}, "A=0.000001 TOK (" + token + ")|A=0.02 SHR (" + contract + ")"},
}

var refusedCases = []renderCase{
	one("uint8", `"visible": {"mustMatch": [0]}`, 1, "none of the values that the descriptor allows"),
	one("bytes", `"visible": {"mustMatch": ["0x00"]}`, "0x0000", "none of the values that the descriptor allows"),
	one("uint256", `"format": "addressName"`, "0x80"+friend[2:], "is no address"),
	one("string", `"format": "addressName"`, friend, "is no address"),
	one("string", `"format": "amount"`, "1", "is no number"),
	one("bytes", `"format": "amount"`, "0x", "is no number"),
	one("bytes", `"format": "interoperableAddressName"`, interoperable+"00", "lengths"),
	one("uint256", fmt.Sprintf(byMap, "a"), 2, "has no entry"),
	one("uint256", `"format": "unit", "params": {"base": "s", "decimalsPath": "a"}`, 1<<30, "from 0 to 255"),
	one("uint8", `"format": "raw"`, 256, "bits set beyond"),
	one("bytes", `"format": "raw"`, make([]byte, 64<<10), "too long"),
	one("uint8[]", `"format": "raw"`, slices.Repeat(list{0}, 1001), "too long"),
	{"uint8[] a", strings.Repeat(`{"path": "a", "visible": {"mustMatch": [0]}},`, 200) + `{"value": 1}`, list{slices.Repeat(list{0}, 1000)}, "too long"},
	{"uint8[] a", `{"path": "a.[2]"}`, list{list{1, 2}}, "has no element 2"},
	{"bytes a", `{"path": "a.[-20:]"}`, list{"0x01"}, "too short for its slice"},
	{"uint8[] a,uint8[] b", bundled, list{list{1, 2}, list{3}}, "have 2 and 1 elements"},
	{"uint8[] a,address[] b", paired, list{list{1}, list{token, token}}, "have 1 and 2 elements"},
}

func (c renderCase) key() string { return "f(" + c.arguments + ")" }

func (c renderCase) render(t *testing.T) (string, bool) {
	return describe(sound(t, "d.json", descriptorOf(c.key(), c.fields)), mainnet, callOf(t, c.key(), c.values...))
}

func TestFieldsAreShown(t *testing.T) {
	for _, c := range shownCases {
		if got, shown := c.render(t); !shown || got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.fields, got, c.want)
		}
	}
}

func TestWhatCannotBeRenderedFaithfullyIsNotShown(t *testing.T) {
	for _, c := range refusedCases {
		if got, shown := c.render(t); shown || !strings.HasPrefix(got, "d.json describes f, but cannot show") || !strings.Contains(got, c.want) {
			t.Errorf("%.200s:\n got %.300s\nwant %s", c.fields, got, c.want)
		}
	}
}

func TestIntents(t *testing.T) {
	const key = "f(string s,uint8[] a,uint8 hidden)"
	const fields = `{"path": "#.s"}, {"path": "a.[]", "format": "duration"}, {"path": "hidden", "visible": {"ifNotIn": [0]}}`
	for members, want := range map[string]string{
		`"$id": "unseen"`: "f/",
		`"intent": {"Action": "Approve", "Type": "Batch"}`:                       "Action: Approve, Type: Batch/",
		`"interpolatedIntent": "{{Send}} {s} {a} {$.metadata.constants.word}"`:   `f/{Send} "{a} to a friend" 00:00:01 and 00:00:02 shares`,
		`"interpolatedIntent": "Send {hidden}"`:                                  "f/",
		`"interpolatedIntent": "Send {nothing}"`:                                 "f/",
		`"interpolatedIntent": "Send {@.value}"`:                                 "f/",
		`"interpolatedIntent": "Send {s", "intent": "$.metadata.constants.word"`: "shares/",
	} {
		registry := sound(t, "d.json", strings.Replace(descriptorOf(key, fields), `"intent": "Do"`, members, 1))
		display, _ := registry.Describe(mainnet, callOf(t, key, "{a} to a friend", list{1, 2}, 1), nil)
		if got := display.Intent + "/" + display.Sentence; got != want {
			t.Errorf("%s: got %s, want %s", members, got, want)
		}
	}
}

func TestTrailingBytesAreCounted(t *testing.T) {
	call := callOf(t, "f(uint8)", 1)
	call.Data = append(call.Data, 1, 2, 3)
	display, shown := sound(t, "d.json", descriptorOf("f(uint8 a)", `{"path": "a"}`)).Describe(mainnet, call, nil)
	if !shown || display.Undescribed != 3 || !strings.Contains(fmt.Sprint(display.Warnings), "the last 3 bytes") {
		t.Errorf("got %+v", display)
	}
}

func TestACallWithoutAKeyStillHasASender(t *testing.T) {
	call := callOf(t, "f()")
	call.Sender = ""
	if got, _ := describe(sound(t, "d.json", descriptorOf("f()", `{"path": "@.from", "label": "To", "format": "addressName"}`)), mainnet, call); got != "To=Sender" {
		t.Error(got)
	}
}
