package freeze

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
)

// maxReportSize is far above any.
const maxReportSize = 64 << 20

// The reasons why a question gets no report.
var (
	ErrStopped = errors.New("the signer is not running")
	ErrSeveral = errors.New("several signers run with this home")
	ErrSilent  = errors.New("the running signer has not answered")
)

// Ask returns the [Signer.Report] of the one that runs with a state folder, or for "" of the only one.
func (s *Site) Ask(ctx context.Context, state string) ([]byte, error) {
	slot, err := s.running(state)
	if err != nil {
		return nil, err
	}
	// It takes none of the spare files, which are for freezes.
	n := newNote(saysQuestion, All)
	if err := atomicfile.WriteShared(slot.path(n.name()), nil, readable); err != nil {
		return nil, err
	}
	report, unwritten := slot.path(n.answered(saysReport).name()), slot.path(n.answered(saysUnwritten).name())
	defer func() {
		for _, path := range []string{slot.path(n.name()), report, unwritten} {
			_ = os.Remove(path) // the signer removes what stays
		}
	}()
	for !exists(report) {
		if exists(unwritten) {
			return nil, fmt.Errorf("the signer cannot write its answer in %s; that disk may be full", slot)
		}
		if held, err := isLocked(slot.path(lockFile)); !held && err == nil {
			return nil, ErrStopped
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", ErrSilent, ctx.Err())
		case <-time.After(answerPoll):
		}
	}
	return []byte(readUpTo(report, maxReportSize)), nil
}

func (s *Site) running(state string) (slot, error) {
	var found []slot
	for slot := range s.slots {
		held, err := isLocked(slot.path(lockFile))
		if err != nil {
			return "", err
		}
		if held && (state == "" || same(read(slot.path(stateFile)), state)) {
			found = append(found, slot)
		}
	}
	switch {
	case len(s.Homes)+len(s.States) == 0:
		return "", ErrUnused
	case len(found) == 0:
		return "", ErrStopped
	case len(found) > 1:
		return "", ErrSeveral
	}
	return found[0], nil
}

// report answers on another goroutine, so that a slow signer delays no freeze. Later questions wait for a later look.
func (a *Attendant) report(notes []note) {
	questions, slot := slices.DeleteFunc(notes, func(n note) bool { return n.saying != saysQuestion }), a.slot
	if len(questions) == 0 || !a.reporting.TryLock() {
		return
	}
	go func() {
		defer a.reporting.Unlock()
		report := a.signer.Report()
		for _, n := range questions {
			switch path := slot.path(n.name()); {
			case !exists(path):
			case atomicfile.WriteShared(slot.path(n.answered(saysReport).name()), report, readable) == nil:
				_ = os.Remove(path) // or it is answered again
			default:
				_ = os.Rename(path, slot.path(n.answered(saysUnwritten).name()))
			}
		}
	}()
}
