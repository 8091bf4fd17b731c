package ethereum

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, plain := range []string{transfer(nil), fmt.Sprintf("0X%X", preimageOf(t, transfer(nil))), oneValue("string", `"é😀"`)} {
		saved := []string{"\ufeff" + plain, " \r\n" + strings.ReplaceAll(plain, ",", ",\r\n") + "\r\n\x1a", "\u00a0" + plain}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			marked, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain + "\r\n")
			saved = append(saved, marked)
			wantRefusals(t, map[string]string{"UTF-16 without a byte-order mark": marked[2:]})
		}
		for _, data := range saved {
			if preimageOf(t, data) != preimageOf(t, plain) {
				t.Errorf("%q is read as something else", data)
			}
		}
	}
}

func TestLimitsAndBrokenFiles(t *testing.T) {
	wantRefusals(t, map[string]string{
		"the limit is 1048576":                    transfer(nil) + strings.Repeat(" ", MaxSize),
		"[0][0]: the JSON is nested more than 16": `{"data":` + strings.Repeat("[", 100_000),
		"data[9998]: the JSON has more than":      `{"data":[` + strings.Repeat("1,", 100_000),
		"at most 80":                              transfer(object{"value": strings.Repeat("9", 500_000)}),
		"is empty":                                "\ufeff\r\n",
		"follows the JSON object":                 transfer(nil) + transfer(nil),
		"to: the JSON is cut short":               `{"to":"0x11`,
		"bad JSON on line 3":                      "\n{\"to\":1\n]",
		"line 2: invalid character ','":           "\n{\"to\":1,\n}",
		`message."a/b": the field is given twice`: `{"message":{"a/b":1,"a/b":2}}`,
		"save it as UTF-8":                        "{\"message\":\"caf\xe9\"}",
		"starts as UTF-16":                        "\xff\xfe{\x00\x00\xd8a\x00",
		"neither one JSON object":                 "[" + transfer(nil) + "]",
		"'g', is not hex":                         "0x02g0",
		"message.hex: unknown field":              `{"message":{"raw":"0x00","hex":"0x01"}}`,
		"to: unknown field":                       `{"message":"a","to":"b"}`,
	})
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, data := range []string{transfer(nil), permit("1", nil), preimageOf(t, transfer(nil)), preimageOf(t, legacyTransfer(nil))} {
		for size := range len(data) {
			if _, err := Decode(payload.Request{Data: []byte(data[:size])}, nil); err == nil {
				t.Fatalf("%q was taken", data[:size])
			}
		}
	}
}

func TestForms(t *testing.T) {
	samples := map[string]string{FormTransaction: transfer(nil), FormTypedData: permit("1", nil), "other": `{"message":"a"}`}
	for _, form := range []string{FormTransaction, FormTypedData, FormPersonal, "", "eip1"} {
		for kind, data := range samples {
			p, err := Decode(payload.Request{Data: []byte(data), Params: map[string]string{ParamForm: form}}, testKey)
			if (err == nil) != (form == kind || form == FormPersonal) {
				t.Fatalf("%s as %q: %v", kind, form, err)
			}
			if form == FormPersonal && string(p.Jobs()[0].Message) != fmt.Sprint("\x19Ethereum Signed Message:\n", len(data), data) {
				t.Errorf("%s is not signed as a message", kind)
			}
		}
	}
	for _, exact := range []string{"\ufeffa\r\n", "\xff\xfea\x00", "a\x00"} {
		p, err := Decode(payload.Request{Data: []byte(exact), Params: map[string]string{ParamForm: FormPersonal}}, testKey)
		if err != nil || !strings.HasSuffix(string(p.Jobs()[0].Message), fmt.Sprint("\n", len(exact), exact)) {
			t.Errorf("%q is not signed byte for byte: %v", exact, err)
		}
	}
	if preimageOf(t, `{"message":{"raw":"0x6869"}}`) != preimageOf(t, `{"message":"hi"}`) || !strings.HasSuffix(preimageOf(t, `{"message":"0x6869"}`), "\n60x6869") {
		t.Error("text and raw bytes are mixed up")
	}
	if _, err := Decode(payload.Request{Data: []byte(transfer(nil)), Params: map[string]string{"chain": "5"}}, nil); err == nil {
		t.Error("an unknown parameter was ignored")
	}
}

func TestSenderIsTheKeyAtThePath(t *testing.T) {
	child, _ := testKey.Child(derive.Path{0, 7})
	from, _ := Address(child)
	request := payload.Request{Data: []byte(transfer(object{"from": from})), Path: derive.Path{0, 7}}
	if p, err := Decode(request, testKey); err != nil || p.Jobs()[0].Path.String() != request.Path.String() {
		t.Fatal(err)
	}
	if p, err := Decode(request, nil); err != nil || len(p.Jobs()) > 0 {
		t.Fatal("without a key:", err)
	}
	if _, err := Decode(request, &payload.Key{Algorithm: payload.BIP340, PublicKey: testKey.PublicKey}); err == nil {
		t.Error("a Schnorr key was taken")
	}
	request.Path = derive.Path{0, 8}
	if _, err := Decode(request, testKey); err == nil {
		t.Error("another path was taken")
	}
}

func TestFinishTakesOnlyWhatTheNetworkWould(t *testing.T) {
	p := mustDecode(t, transfer(nil))
	good := signatureFor(p)
	var s btcec.ModNScalar
	s.SetByteSlice(good.Bytes[32:])
	high := s.Negate().Bytes()
	for name, signatures := range map[string][]payload.Signature{
		"none":           nil,
		"two":            {good, good},
		"short":          {{Bytes: good.Bytes[1:]}},
		"other parity":   {{Bytes: good.Bytes, RecoveryID: good.RecoveryID ^ 1}},
		"overflowing r":  {{Bytes: good.Bytes, RecoveryID: good.RecoveryID | 2}},
		"high s":         {{Bytes: append(good.Bytes[:32:32], high[:]...), RecoveryID: good.RecoveryID ^ 1}},
		"another amount": {signatureFor(mustDecode(t, transfer(object{"value": 1})))},
	} {
		if _, err := p.Finish(signatures); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
	if _, err := p.Finish([]payload.Signature{good}); err != nil {
		t.Fatal(err)
	}
}

func TestNothingSharedCanChangeWhatIsSigned(t *testing.T) {
	want := preimageOf(t, transfer(object{"data": "0x01020304"}))
	data := []byte(want)
	p, err := Decode(payload.Request{Data: data}, testKey)
	if err != nil {
		t.Fatal(err)
	}
	s := p.Describe()
	clear(data)
	clear(s.Content)
	clear(p.Jobs()[0].Message)
	s.Effects[1].Amount.SetInt64(1)
	if string(p.Jobs()[0].Message) != want {
		t.Fatal("the transaction changed")
	}
}

func TestChecksumCatchesEveryChangeOfCase(t *testing.T) {
	good, _ := Address(testKey.PublicKey)
	for _, text := range []string{good, strings.ToLower(good), strings.ToUpper(good), " " + good[2:] + "\n"} {
		if got, err := NormalizeAddress(text); got != good {
			t.Errorf("%q: %v", text, err)
		}
	}
	for i := 2; i < len(good); i++ {
		if _, err := NormalizeAddress(good[:i] + string(good[i]^0x20) + good[i+1:]); err == nil {
			t.Errorf("a change at %d was taken", i)
		}
	}
}
