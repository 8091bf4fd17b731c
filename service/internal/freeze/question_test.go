package freeze

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (h *host) ask(state, want string, wantErr error) {
	h.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if got, err := h.site(h.home, "").Ask(ctx, state); string(got) != want || !errors.Is(err, wantErr) {
		h.Errorf("got %.40q and %v, want %.40q and %v", got, err, want, wantErr)
	}
}

func TestAQuestionReachesTheSignerThatIsMeant(t *testing.T) {
	withHost(t, func(h *host) {
		h.ask("", "", ErrUnused)
		long, first := strings.Repeat("long", maxFileSize), h.state
		h.report = func() []byte { return []byte(long) }
		a, stop := h.start()
		h.ask("", long, nil)
		h.state, h.report = filepath.Join(h.TempDir(), "other"), func() []byte { return []byte("other") }
		h.start()
		h.ask("", "", ErrSeveral)
		h.ask(first, long, nil)
		h.ask(h.state, "other", nil)
		stop()
		h.ask(first, "", ErrStopped)
		if left := a.slot.notes(); len(left) > 0 {
			h.Errorf("the slot holds %v", left)
		}
	})
}

func TestASlowReportDelaysNoFreeze(t *testing.T) {
	withHost(t, func(h *host) {
		done := make(chan []byte)
		defer close(done)
		h.report = func() []byte { return <-done }
		h.start()
		h.ask("", "", ErrSilent)
		h.freeze("hot", 1, nil)
	})
}
