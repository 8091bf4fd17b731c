package wire

import (
	"bytes"
	"testing"
)

func FuzzViewAgreesWithACopy(f *testing.F) {
	for _, size := range []int{0, 23, 24, 256, 1 << 16} {
		f.Add(Marshal([][]byte{make([]byte, size), {1}}))
	}
	for _, other := range []any{nil, "text", 7, []int{1}} {
		f.Add(Marshal([]any{other}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var copies [][]byte
		var views []View
		want, got := Unmarshal(data, &copies), Unmarshal(data, &views)
		if (want == nil) != (got == nil) || got == nil && !bytes.Equal(Marshal(views), Marshal(copies)) {
			t.Fatalf("%x: %v, but a copy gives %v", data, got, want)
		}
	})
}
