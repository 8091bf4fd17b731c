// Package refusal makes the errors that a signer gives its callers.
package refusal

import (
	"fmt"

	"github.com/tutti/tutti/service/api"
)

// New formats the message.
func New(code api.Code, format string, args ...any) *api.Error {
	return &api.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
