// Package race runs the signing schemes side by side, and measures them.
package race

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tutti/tutti/internal/selfcheck/compare"
	"github.com/tutti/tutti/lab/internal/bridge"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/lab/internal/recorded"
)

// Methods returns what the exhibit offers the page. Its runs draw on the system's randomness.
func Methods(_ io.Reader) bridge.Methods {
	return bridge.Methods{
		"race": bridge.Reporting(nil, func(_ io.Reader, entry Entry, report bridge.Report) (Outcome, error) {
			return Run(entry, func(p compare.Progress) { report(p) })
		}),
	}
}

const maxMembers = 3

// An Entry asks for one scheme's runs.
type Entry struct {
	Scheme    string `json:"scheme"`
	Threshold int    `json:"threshold"`
	Members   int    `json:"members"`
	// FreshSetup runs a Paillier setup here, in place of the recorded one.
	FreshSetup bool `json:"freshSetup"`
}

// An Outcome has results, or else the reason why the scheme cannot run at this size.
type Outcome struct {
	Results       []compare.Result `json:"results"`
	Unfit         string           `json:"unfit"`
	RecordedSetup bool             `json:"recordedSetup"`
}

// Run makes the very runs that tutti bench makes.
func Run(entry Entry, progress func(compare.Progress)) (Outcome, error) {
	runs, err := recorded.Load()
	if err = cmp.Or(err, fault.UnlessBetween("members", entry.Members, 2, maxMembers)); err != nil {
		return Outcome{}, err
	}
	options := compare.Options{Threshold: entry.Threshold, Members: entry.Members, Progress: progress}
	if !entry.FreshSetup {
		options.Key = runs.Key(entry.Scheme, entry.Threshold, entry.Members)
	}
	results, err := compare.Run(context.Background(), entry.Scheme, options)
	if unfit, ok := errors.AsType[*compare.UnfitError](err); ok {
		return Outcome{Unfit: unfit.Reason}, nil
	}
	return Outcome{Results: results, RecordedSetup: options.Key != nil}, err
}
