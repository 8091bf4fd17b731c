package taghash

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"
)

func TestSumFollowsTheDefinition(t *testing.T) {
	for _, name := range []string{"", "BIP0340/challenge"} {
		tag, prefix := New(name), sha256.Sum256([]byte(name))
		for length := range 200 {
			data := bytes.Repeat([]byte{byte(length), 1, 2}, length)[:length]
			want := sha256.Sum256(slices.Concat(prefix[:], prefix[:], data))
			if got := tag.Sum(data[:length/3], nil, data[length/3:]); got != want {
				t.Fatalf("tag %q, %d bytes: got %x, want %x", name, length, got, want)
			}
		}
	}
}

func TestSumAllocatesNothing(t *testing.T) {
	tag := New("test")
	allocations := testing.AllocsPerRun(10, func() {
		var a, b [32]byte
		tag.Sum(a[:], b[:])
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
