package jsonrpc

import (
	"encoding/json"
	"strings"
	"testing"
)

// quantities has "" for what is refused.
var quantities = map[string]string{
	`0`: `"0x0"`, `"010"`: `"0xa"`, `"0x00Ff"`: `"0xff"`, `"0x` + strings.Repeat("f", 64) + `"`: `"0x` + strings.Repeat("f", 64) + `"`,
	`{"type":"BigNumber","hex":"0x10"}`: `"0x10"`, `{"type":"BigNumber","hex":"10"}`: "", `{"hex":"0x10"}`: "", `{"type":"BigNumber","hex":"0x1","more":1}`: "",
	`null`: "", `"0x"`: "", `""`: "", `-1`: "", `1.0`: "", `1e3`: "", `"1_0"`: "", `"0x1` + strings.Repeat("0", 64) + `"`: "", strings.Repeat("9", 78): "",
}

func TestQuantities(t *testing.T) {
	for text, want := range quantities {
		var q Quantity
		var got []byte
		if json.Unmarshal([]byte(text), &q) == nil {
			got, _ = json.Marshal(&q)
		}
		if string(got) != want {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func FuzzQuantity(f *testing.F) {
	for text := range quantities {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var q, again Quantity
		if q.UnmarshalJSON(text) != nil {
			return
		}
		if written, _ := q.MarshalJSON(); again.UnmarshalJSON(written) != nil || again.Int().Cmp(q.Int()) != 0 {
			t.Fatalf("%s is written as %s", text, written)
		}
	})
}
