// Package refusal makes the errors that a signer gives its callers.
package refusal

import (
	"fmt"
	"net/http"

	"github.com/tutti/tutti/service/api"
)

// New formats the message.
func New(code api.Code, format string, args ...any) *api.Error {
	return &api.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Status returns the HTTP status of a code.
func Status(c api.Code) int {
	switch c {
	case api.CodeBadRequest:
		return http.StatusBadRequest
	case api.CodeUnauthenticated, api.CodeExpired:
		return http.StatusUnauthorized
	case api.CodeDenied:
		return http.StatusForbidden
	case api.CodeNotFound:
		return http.StatusNotFound
	case api.CodeConflict, api.CodeReplayed:
		return http.StatusConflict
	case api.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case api.CodeTooFrequent:
		return http.StatusTooManyRequests
	case api.CodeBusy, api.CodeNoQuorum:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
