package savedtext

import (
	"errors"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		saved, want string
		err         error
	}{
		{"", "", nil},
		{"\xff\xfe", "", nil},
		{"a\r\n", "a\r\n", nil},
		{"caf\xe9", "caf\xe9", nil},
		{"\ufeffcaf\xe9 \ufffd", "caf\xe9 \ufffd", nil},
		{"\xff\xfe\xe9\x00\x3d\xd8\x00\xde", "é😀", nil},
		{"\xfe\xff\x00\xe9\xd8\x3d\xde\x00", "é😀", nil},
		{"a\x00b\x00", "a", ErrNUL},
		{"\x3f\x04\x30\x04\n\x00", "?\x040\x04\n", ErrNUL}, // Cyrillic, whose only NUL is in its line end
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", ErrNUL},
		{"\xff\xfea\x00\x00\xd8b\x00", "a\ufffdb", errDamaged},
		{"\xff\xfea\x00b", "a\ufffd", errDamaged},
	} {
		if got, err := Decode([]byte(c.saved)); string(got) != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q: got %q, %v; want %q, %v", c.saved, got, err, c.want, c.err)
		}
	}
}
