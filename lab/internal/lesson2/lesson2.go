// Package lesson2 gathers the exhibits of "the price of ECDSA".
package lesson2

import (
	"io"
	"maps"

	"github.com/tutti/tutti/lab/internal/bridge"
	"github.com/tutti/tutti/lab/internal/choose"
	"github.com/tutti/tutti/lab/internal/failures"
	"github.com/tutti/tutti/lab/internal/multiply"
	"github.com/tutti/tutti/lab/internal/race"
	"github.com/tutti/tutti/lab/internal/tax"
	"github.com/tutti/tutti/lab/internal/threshold"
)

var exhibits = []func(io.Reader) bridge.Methods{tax.Methods, threshold.Methods, multiply.Methods, race.Methods, failures.Methods, choose.Methods}

// Methods returns the methods of every exhibit. Each is typed in the api.ts of its folder of the page.
func Methods(rand io.Reader) bridge.Methods {
	all := bridge.Methods{}
	for _, methods := range exhibits {
		maps.Copy(all, methods(rand))
	}
	return all
}

// WarmUp builds the curve's tables ahead of the first click, and keeps no result.
// It is brief, since a worker also starts afresh after every cancelled run.
func WarmUp(call bridge.Caller) {
	call("frost.keygen", `{"holders":2,"threshold":2}`)
}
