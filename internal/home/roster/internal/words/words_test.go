package words

import (
	"strings"
	"testing"
)

func TestEveryByteHasItsOwnWord(t *testing.T) {
	seen := map[string]string{}
	for _, word := range strings.Fields(list) {
		start := word[:min(4, len(word))]
		if other, ok := seen[start]; ok {
			t.Errorf("%s and %s start alike", other, word)
		}
		seen[start] = word
	}
	if len(seen) != 256 {
		t.Fatalf("%d words", len(seen))
	}
	if got := Encode([]byte{0, 17, 255}); got != "acorn badger zipper" {
		t.Fatal(got)
	}
}
