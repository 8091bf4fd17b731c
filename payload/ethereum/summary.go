package ethereum

import (
	"math/big"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

type summary struct{ *report.Report }

func newSummary(title string, chainID *big.Int, viewer report.Viewer) *summary {
	return &summary{report.New(title, chainID, viewer)}
}

func (s *summary) line(label, format string, args ...any) { s.Line(label, format, args...) }

func (s *summary) warn(format string, args ...any) { s.Warn(format, args...) }

func (s *summary) require(override, format string, args ...any) { s.Require(override, format, args...) }

func (s *summary) effect(action payload.Action, to, asset string, amount *big.Int) {
	s.Add(payload.Effect{Action: action, To: to, Asset: asset, Amount: amount})
}
