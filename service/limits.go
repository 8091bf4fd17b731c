package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tutti/tutti/service/internal/freeze"
)

// usagePatience is how long a report waits for a node that is stuck on its disk.
const usagePatience = 3 * time.Second

var (
	// ErrNotRunning means that a location has had a signer, but has none now.
	ErrNotRunning = freeze.ErrStopped
	// ErrSeveralSigners means that a location needs its State to say which is meant.
	ErrSeveralSigners = freeze.ErrSeveral
	// ErrNoAnswer means that a signer runs, but has not answered in time.
	ErrNoAnswer = freeze.ErrSilent
)

// A Limit is one rolling limit of a rule. Its amounts are decimal, in the asset's smallest unit.
type Limit struct {
	Rule, Asset string
	Per         time.Duration
	// Used is all within the window that has been signed, or may yet be.
	Amount, Used string
}

// A LimitReport is one signer's own count.
type LimitReport struct {
	Limits []Limit
	// CatchingUp means that more may have been used than it says.
	CatchingUp bool
	// Troubles say why the signer is not ready, if it is not.
	Troubles []string
}

type limitsAnswer struct {
	LimitReport
	Failure string
}

// Limits asks the running signer. Like a freeze it goes through the home, and so needs no port, certificate or key.
func (l Location) Limits(ctx context.Context) (LimitReport, error) {
	site, surveyErr := freeze.Survey(l.Home, string(l.State))
	text, err := site.Ask(ctx, string(l.State))
	if surveyErr != nil && (errors.Is(err, ErrNoState) || errors.Is(err, ErrNotRunning)) {
		return LimitReport{}, surveyErr // what could not be read may hide the signer
	}
	var answer limitsAnswer
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	if err == nil && answer.Failure != "" {
		err = errors.New(answer.Failure)
	}
	if err != nil {
		return LimitReport{}, fmt.Errorf("%s: %w", l, err)
	}
	return answer.LimitReport, nil
}

func (s *Service) reportLimits() []byte {
	ctx, cancel := context.WithTimeout(context.Background(), usagePatience)
	defer cancel()
	// Catching up may end just after the count, or a reload begin one just before.
	before := s.node.Status()
	usage, err := s.node.Usage(ctx)
	after := s.node.Status()
	answer := limitsAnswer{LimitReport: LimitReport{CatchingUp: before.IsCatchingUp || after.IsCatchingUp, Troubles: after.Troubles}}
	if err != nil {
		answer.Failure = fmt.Sprintf("the signer cannot count now: %v", err)
	}
	for _, u := range usage {
		answer.Limits = append(answer.Limits, Limit{u.Rule, u.Asset, u.Per, u.Amount.String(), u.Used.String()})
	}
	text, _ := json.Marshal(answer) // it has only texts and numbers
	return text
}
