package leanjson

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type sample struct {
	Text   string `json:"t"`
	Number *int
	OK     bool
	Flags  []bool
	Inner  *sample
	Raw    []RawMessage `json:"raw"`
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		` {"t":"a\"\\\/\b\f\n\r\t\u00e9\ud83c\udfbb\ud800x\udc00\ud800\u0041", "NUMBER":-12, "ok":true} `,
		`{"inner":{"flags":[true,null,false],"number":null},"other":[{},[],-0.5E+3],"raw":[1, {"a":2}]}`,
		"{\"t\":\"\xff\xc3\"}", "{\"t\":\"\n\"}", `{"t":"\u12"}`, `{"t":"\x"}`, `{"t":1}`, `{"number":1.0}`, `{"number":01}`,
		`{"ok":"true"}`, `{"flags":{}}`, `{"flags":[true,]}`, `{,}`, `{"a" 1}`, `[]`, `null`, `nul`, `-`, `1.`, `1e`, `{}{}`, ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, "[")+strings.Count(text, "{") > maxDepth {
			t.Skip()
		}
		if _, err := Parse([]byte(text)); (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("Parse says %v", err)
		}
		var got, want sample
		err, wantErr := Unmarshal([]byte(text), &got), json.Unmarshal([]byte(text), &want)
		// Given one list twice, encoding/json lets a null keep the earlier element.
		repeats := strings.Count(text, "[") > 1 && strings.Contains(text, "null") && strings.Count(strings.ToLower(text), "flag") > 1
		if (err == nil) != (wantErr == nil) || err == nil && !repeats && !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v, %v; want %+v, %v", got, err, want, wantErr)
		}
		var back string
		if err := json.Unmarshal(Marshal(text), &back); err != nil || back != string([]rune(text)) {
			t.Fatalf("wrote %s: %v", Marshal(text), err)
		}
	})
}

type shown struct {
	GroupKey [2]byte
	R        [2]int `json:"R"`
	ID       *string
	List     []float64
	hidden   int
}

func TestMarshal(t *testing.T) {
	got := Marshal([]shown{{hidden: 1}, {[2]byte{1, 0xab}, [2]int{-1, 2}, new("é\n"), []float64{0.25, 1e-9}, 1}})
	want := `[{"groupKey":"0000","R":[0,0],"id":null,"list":[]},{"groupKey":"01ab","R":[-1,2],"id":"é\u000a","list":[0.25,1e-09]}]`
	if string(got) != want {
		t.Errorf("%s", got)
	}
}

func TestArraysHaveTheirExactLength(t *testing.T) {
	var got shown
	if err := Unmarshal([]byte(`{"groupKey":"01aB","R":[3,4],"hidden":1}`), &got); err != nil || !reflect.DeepEqual(got, shown{GroupKey: [2]byte{1, 0xab}, R: [2]int{3, 4}}) {
		t.Errorf("%+v, %v", got, err)
	}
	for _, text := range []string{`{"groupKey":"01"}`, `{"groupKey":"010203"}`, `{"groupKey":"01xy"}`, `{"groupKey":[1, 2]}`, `{"R":[1]}`, `{"R":[1,2,3]}`} {
		if Unmarshal([]byte(text), &got) == nil {
			t.Error("accepted", text)
		}
	}
}

func TestDepthIsBounded(t *testing.T) {
	for depth, valid := range map[int]bool{maxDepth: true, 100_000: false} {
		if _, err := Parse([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth))); (err == nil) != valid {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}
