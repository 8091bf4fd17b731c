// Package report writes the summary of an Ethereum payload, in the names that its signer knows.
package report

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

// A Viewer is whom a summary is for. Each field is nil if it is unknown.
type Viewer struct {
	Signer *eth.Address
	Names  payload.Names
}

// A Report is a [payload.Summary] being written.
type Report struct {
	payload.Summary
	Viewer
}

// New takes nil or zero for a document that names no chain.
func New(title string, chainID *big.Int, viewer Viewer) *Report {
	r := &Report{payload.Summary{Title: title + " for any chain", Chain: "eip155"}, viewer}
	if chainID != nil && chainID.Sign() != 0 {
		r.Title, r.Chain = title+" on chain "+chainID.String(), "eip155:"+chainID.String()
	}
	return r
}

// Line adds a fact.
func (r *Report) Line(label, format string, args ...any) {
	r.Lines = append(r.Lines, payload.Line{Label: label, Text: fmt.Sprintf(format, args...)})
}

// Warn adds a warning that stops nobody.
func (r *Report) Warn(format string, args ...any) { r.Require("", format, args...) }

// Require adds a warning that stops every signer who has not allowed it.
func (r *Report) Require(override, format string, args ...any) {
	r.Warnings = append(r.Warnings, payload.Warning{Text: fmt.Sprintf(format, args...), Override: override})
}

// Add copies the effect's amount.
func (r *Report) Add(effect payload.Effect) {
	if effect.Amount != nil {
		effect.Amount = new(big.Int).Set(effect.Amount)
	}
	r.Effects = append(r.Effects, effect)
}

// Finish gives each note only once, since a batch repeats them.
func (r *Report) Finish() payload.Summary {
	noted := map[string]bool{}
	r.Lines = slices.DeleteFunc(r.Lines, func(line payload.Line) bool {
		if line.Label != "note" {
			return false
		}
		isRepeat := noted[line.Text]
		noted[line.Text] = true
		return isRepeat
	})
	return r.Summary
}
