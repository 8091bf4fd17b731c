// Package batchverify verifies a stream of rows on all cores while it is still
// being read, holding a bounded number of bytes however long the stream is.
package batchverify

import (
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
)

const (
	chunkRows  = 1024 // enough for batch verification to pay off
	chunkBytes = 1 << 20
	// heldBytes bounds all chunks together, whatever the number of cores. It
	// must exceed chunkBytes plus the largest row.
	heldBytes = 24 << 20
	// rowOverhead stands for a row's own size, besides its three values.
	rowOverhead = 96
)

// A Job says where rows come from, how to verify them and whom to tell.
type Job struct {
	// Read returns the next row, or io.EOF after the last.
	Read func() (batchfile.Row, error)
	// Verify returns the ascending indices of the invalid rows. It is called
	// from many goroutines.
	Verify func([]batchfile.Row) []int
	// Report receives each chunk with Verify's answer, in the order read, on
	// the goroutine that called Run.
	Report func(rows []batchfile.Row, invalid []int)
}

type chunk struct {
	rows    []batchfile.Row
	size    int64
	invalid chan []int
}

// Run verifies every row, or stops with the first error of Read or of ctx. It
// does not wait for a Read that is blocked when ctx ends.
func (j Job) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	workers := runtime.GOMAXPROCS(0)
	work := make(chan *chunk)
	inOrder := make(chan *chunk, 4*workers)
	held := semaphore.NewWeighted(heldBytes)
	for range workers {
		go func() {
			for c := range work {
				c.invalid <- j.Verify(c.rows)
			}
		}()
	}
	var readErr error // set before inOrder is closed
	go func() {
		readErr = j.dispatch(ctx, held, inOrder, work)
		close(work)
		close(inOrder)
	}()

	for {
		c, err := receive(ctx, inOrder)
		if err != nil {
			return err
		}
		if c == nil {
			return readErr
		}
		invalid, err := receive(ctx, c.invalid)
		if err != nil {
			return err
		}
		j.Report(c.rows, invalid)
		held.Release(c.size)
	}
}

// dispatch reads chunks and sends each to every queue.
func (j Job) dispatch(ctx context.Context, held *semaphore.Weighted, queues ...chan<- *chunk) error {
	for last := false; !last; {
		c, err := j.readChunk()
		last = errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		if len(c.rows) == 0 {
			break
		}
		if err := held.Acquire(ctx, c.size); err != nil {
			return err
		}
		for _, queue := range queues {
			select {
			case queue <- c:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

func (j Job) readChunk() (*chunk, error) {
	c := &chunk{invalid: make(chan []int, 1)}
	for len(c.rows) < chunkRows && c.size < chunkBytes {
		row, err := j.Read()
		if err != nil {
			return c, err
		}
		c.rows = append(c.rows, row)
		c.size += int64(rowOverhead + cap(row.PublicKey) + cap(row.Message) + cap(row.Signature))
	}
	return c, nil
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
