// Package jsonrpc has what both sides of the port speak: errors and quantities.
package jsonrpc

import "fmt"

// The error codes, as geth uses them.
const (
	CodeReverted = 3
	CodeParse    = -32700
	CodeRequest  = -32600
	CodeMethod   = -32601
	CodeParams   = -32602
	CodeInternal = -32603
	CodeServer   = -32000
	CodeLimit    = -32005
)

// An Error is given to the tool as it is.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf formats the message.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
