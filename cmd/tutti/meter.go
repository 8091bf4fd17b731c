package main

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const plainProgressEvery = 5 * time.Second

// rowMeter shows how far a batch has come: as a bar on a terminal, and as an
// occasional line elsewhere. Reading the input through it measures the share done.
type rowMeter struct {
	out      *printer
	in       input
	consumed atomic.Int64

	bar      *progressbar.ProgressBar // nil without a terminal
	lastLine time.Time
}

func newRowMeter(out *printer, in input) *rowMeter {
	m := &rowMeter{out: out, in: in, lastLine: time.Now()}
	if in.size == 0 {
		m.in.size = -1 // files under /proc claim to be empty
	}
	if isTerminal(out.stderr) {
		m.bar = progressbar.NewOptions64(m.in.size,
			progressbar.OptionSetWriter(out.stderr),
			progressbar.OptionSetWidth(24),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that draws after clear
			progressbar.OptionClearOnFinish(),
		)
	}
	return m
}

func (m *rowMeter) Read(p []byte) (int, error) {
	n, err := m.in.Read(p)
	m.consumed.Add(int64(n))
	return n, err
}

func (m *rowMeter) show(rows, invalid int) {
	status := fmt.Sprintf("%d rows checked, %d invalid", rows, invalid)
	consumed := m.consumed.Load()
	if m.in.size > 0 {
		consumed = min(consumed, m.in.size-1) // reading ends before verifying does
	}
	if m.bar != nil {
		m.bar.Describe(status)
		_ = m.bar.Set64(consumed) // a verdict does not depend on its progress bar
		return
	}
	if time.Since(m.lastLine) < plainProgressEvery {
		return
	}
	m.lastLine = time.Now()
	if m.in.size > 0 {
		status += fmt.Sprintf(" (%d%%)", 100*consumed/m.in.size)
	}
	m.out.progress("%s", status)
}

func (m *rowMeter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
