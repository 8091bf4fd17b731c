// Package labtest has what the tests of the exhibits share.
package labtest

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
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

// VectorDir returns the folder of official vectors. Without one it skips the
// test, except in CI.
func VectorDir(t testing.TB) string {
	t.Helper()
	dir, err := vectors.Locate()
	if errors.Is(err, vectors.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return dir
}
