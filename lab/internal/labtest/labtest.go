// Package labtest has what the tests of the exhibits share.
package labtest

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
)

// Seeded returns repeatable randomness.
func Seeded(seed int) io.Reader { return rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}) }

// Must returns value, or panics with err.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// WantFault requires an error about field whose message has phrase.
func WantFault(t testing.TB, err error, field, phrase string) {
	t.Helper()
	if got, ok := errors.AsType[*fault.Error](err); !ok || got.Field != field || !strings.Contains(got.Message, phrase) {
		t.Errorf("got %#v, want a fault in %q that says %q", err, field, phrase)
	}
}

// BtcecAccepts returns the independent verdict on a signature.
func BtcecAccepts(signed exhibit.Signed) bool {
	valid, _ := independent.VerifyBIP340(signed.PublicKey[:], signed.Digest[:], signed.Signature[:])
	return valid
}
