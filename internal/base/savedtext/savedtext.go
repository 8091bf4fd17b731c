// Package savedtext turns a file's bytes into UTF-8. A byte-order mark selects
// UTF-16, and is dropped. Without one the bytes pass unchanged: nothing is guessed.
package savedtext

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNUL refuses the encodings that would otherwise be misread. No text has that character.
var ErrNUL = errors.New("it has NUL bytes, so it is binary, UTF-32, or UTF-16 without a byte-order mark; save text as UTF-8")

var errDamaged = errors.New("it starts as UTF-16 but has a damaged character, or the U+FFFD that stands for one; save it as UTF-8")

// NewReader returns the text in r. It stops with [ErrNUL] at the first NUL.
func NewReader(r io.Reader) io.Reader {
	return &reader{decoded: NewSecretReader(r)}
}

// NewSecretReader lets NULs pass, for a passphrase that may be random bytes.
func NewSecretReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode reads all of saved, and also refuses damaged UTF-16, which would change
// what is signed. Like [io.ReadAll], it returns what it has read even with an error.
func Decode(saved []byte) ([]byte, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(saved)))
	if converted := !bytes.HasSuffix(saved, text); err == nil && converted && bytes.Contains(text, []byte("\ufffd")) {
		err = errDamaged
	}
	return text, err
}

type reader struct {
	decoded io.Reader
	sawNUL  bool
}

func (r *reader) Read(p []byte) (int, error) {
	if r.sawNUL {
		return 0, ErrNUL
	}
	n, err := r.decoded.Read(p)
	if i := bytes.IndexByte(p[:n], 0); i >= 0 {
		r.sawNUL = true
		return i, ErrNUL
	}
	return n, err
}
