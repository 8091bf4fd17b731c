package transcript

import (
	"crypto/sha256"
	"testing"
)

func TestLayout(t *testing.T) {
	const seven = "\x00\x00\x00\x00\x00\x00\x00"
	want := sha256.Sum256([]byte(seven + "\x03tag" + seven + "\x02" + seven + "\x01a" + seven + "\x00"))
	if got := Sum("tag", []byte("a"), nil); got != want {
		t.Fatalf("got %x, want %x", got, want)
	}
}

func TestNeighboursDiffer(t *testing.T) {
	seen := map[[32]byte]int{}
	for i, sum := range [][32]byte{
		Sum("t", []byte("a$"), []byte("b")),
		Sum("t", []byte("a"), []byte("$b")),
		Sum("t", []byte("a$b")),
		Sum("ta", []byte("$b")),
		Sum("t"),
		Sum("t", nil),
		Sum("t", nil, nil),
		Sum("t", Int(5)),
		Sum("t", Int(-5)),
	} {
		if j, repeated := seen[sum]; repeated {
			t.Errorf("inputs %d and %d collide", j, i)
		}
		seen[sum] = i
	}
}
