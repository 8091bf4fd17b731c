package cggmp

import (
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/zk"
)

func TestASkippedStepDoesNotCountAsPassed(t *testing.T) {
	lazy := ceremony.Session{Spread: func(_ string, _ int, do func(int)) error { do(0); return nil }}
	if err := spread(lazy, "checking", 2, func(int) {}); !errors.Is(err, zk.ErrInterrupted) {
		t.Fatal(err)
	}
}
