package batchverify

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
)

// source yields count rows, then end.
func source(read *atomic.Int64, count int, message []byte, end error) func() (batchfile.Row, error) {
	return func() (batchfile.Row, error) {
		if int(read.Load()) == count {
			return batchfile.Row{}, end
		}
		return batchfile.Row{Number: int(read.Add(1)), Message: message}, nil
	}
}

func everySeventh(rows []batchfile.Row) (invalid []int) {
	for i, row := range rows {
		if row.Number%7 == 0 {
			invalid = append(invalid, i)
		}
	}
	return invalid
}

func TestEveryRowIsReportedOnceInOrder(t *testing.T) {
	for _, count := range []int{1, chunkRows - 1, chunkRows, chunkRows + 1, 300 * chunkRows} {
		seen, bad := 0, 0
		err := Job{
			Read:   source(new(atomic.Int64), count, nil, io.EOF),
			Verify: everySeventh,
			Report: func(rows []batchfile.Row, invalid []int) {
				for _, row := range rows {
					if seen++; row.Number != seen {
						t.Fatalf("row %d came in place %d", row.Number, seen)
					}
				}
				for _, i := range invalid {
					if bad++; rows[i].Number != 7*bad {
						t.Fatalf("row %d was reported as invalid, not %d", rows[i].Number, 7*bad)
					}
				}
			},
		}.Run(t.Context())
		if err != nil || seen != count || bad != count/7 {
			t.Errorf("%d rows: saw %d, %d invalid, %v", count, seen, bad, err)
		}
	}
}

func TestAReadErrorEndsTheRun(t *testing.T) {
	broken := errors.New("broken")
	job := Job{source(new(atomic.Int64), 3*chunkRows, nil, broken), everySeventh, func([]batchfile.Row, []int) {}}
	if err := job.Run(t.Context()); !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
}

func TestReadingStopsAtTheByteBoundOnManyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(128))
	synctest.Test(t, func(t *testing.T) {
		const size = batchfile.MaxRowBytes / 2
		ctx, cancel := context.WithCancel(t.Context())
		var read atomic.Int64
		stalled := func([]batchfile.Row) []int { <-ctx.Done(); return nil }
		done := make(chan error)
		go func() {
			done <- Job{source(&read, 1000, make([]byte, size), io.EOF), stalled, func([]batchfile.Row, []int) {}}.Run(ctx)
		}()
		synctest.Wait()
		if held := read.Load() * size; held < heldBytes/2 || held > heldBytes+chunkBytes+size {
			t.Errorf("%d bytes were read ahead, for a bound of %d", held, heldBytes)
		}
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
