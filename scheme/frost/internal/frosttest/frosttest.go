// Package frosttest contains what the tests of the FROST packages share.
package frosttest

import (
	"crypto/rand"
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost/internal/core"
	"github.com/tutti/tutti/share"
)

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Scalar returns a random encoded scalar of a curve.
func Scalar(c curve.Name) []byte {
	b := make([]byte, 32)
	if c == curve.Ed448 {
		b = make([]byte, 57)
	}
	Must(rand.Read(b[1:31])) // in range in either byte order
	return b
}

// Deal returns the shares of a new key.
func Deal(c curve.Name, threshold, holders int) []*share.Share {
	return Must(share.Deal(rand.Reader, Must(share.FromSecret(c, Scalar(c), [32]byte{})), holders, threshold))
}

// Refuses returns a check that a call failed for this cause, and blamed exactly
// these signers.
func Refuses(t *testing.T, cause error, culprits ...int) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		var blamed []int
		if fault, ok := errors.AsType[*core.ContributionError](err); ok {
			blamed = fault.Signers
		}
		if !errors.Is(err, cause) || !slices.Equal(blamed, culprits) {
			t.Errorf("got %v, want %v from %v", err, cause, culprits)
		}
	}
}
