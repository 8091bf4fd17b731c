package main

import (
	"errors"
	"testing"

	"github.com/tutti/tutti/service/api"
)

// A call can expire after a signer has sent its partial.
func TestAnExpiredCallMayBeSigned(t *testing.T) {
	err := answerFailure(api.Answer{}, &api.Error{Code: api.CodeExpired})
	if f, ok := errors.AsType[*failure](err); !ok || !f.mayBeSigned {
		t.Fatal(err)
	}
}
