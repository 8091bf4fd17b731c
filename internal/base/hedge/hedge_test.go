package hedge

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEveryInputChangesTheStream(t *testing.T) {
	first := func(fresh byte, tag string, context ...string) string {
		var items [][]byte
		for _, item := range context {
			items = append(items, []byte(item))
		}
		stream, err := New(bytes.NewReader(bytes.Repeat([]byte{fresh}, 32)), tag, items...)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if _, err := io.CopyN(&out, stream, 32); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	seen := map[string]bool{}
	for _, out := range []string{
		first(0, "a", "x", "y"), first(0, "a", "x", "y"),
		first(1, "a", "x", "y"), first(0, "b", "x", "y"), first(0, "a", "z", "y"), first(0, "a", "x", "z"), first(0, "a", "xy"),
	} {
		seen[out] = true
	}
	if len(seen) != 6 {
		t.Fatalf("%d distinct streams, want 6", len(seen))
	}
}

func TestFailures(t *testing.T) {
	if _, err := New(iotest.ErrReader(io.ErrNoProgress), "a"); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("a broken generator: %v", err)
	}
	stream, _ := New(bytes.NewReader(make([]byte, 32)), "a")
	stream.Erase()
	if n, err := stream.Read(make([]byte, 1)); n != 0 || err == nil {
		t.Error("an erased stream still reads")
	}
}
