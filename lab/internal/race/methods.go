// Package race runs the signing schemes side by side, and measures them.
package race

import (
	"io"

	"github.com/tutti/tutti/internal/selfcheck/compare"
	"github.com/tutti/tutti/lab/internal/bridge"
)

// Methods returns what the exhibit offers the page. Its runs draw on the system's randomness.
func Methods(_ io.Reader) bridge.Methods {
	return bridge.Methods{
		"race": bridge.Reporting(nil, func(_ io.Reader, entry Entry, report bridge.Report) (Outcome, error) {
			return Run(entry, func(p compare.Progress) { report(p) })
		}),
	}
}
