package ui

import (
	"bytes"
	"io"
	"strings"
	"time"
)

const (
	// WorkPrefix begins each line of a meter, by which the demo knows them.
	WorkPrefix = "Working: "
	// PlainProgressEvery spaces the lines of progress where there is no terminal.
	PlainProgressEvery = 5 * time.Second

	quietFor = 300 * time.Millisecond // keeps short work silent
)

// A Meter shows a long computation: in place on a terminal, and as an occasional line elsewhere.
type Meter struct {
	u   *UI
	due time.Time
}

// NewMeter is for a computation that begins now.
func (u *UI) NewMeter() *Meter { return &Meter{u, time.Now().Add(quietFor)} }

// Due reports whether it is time for another line.
func (m *Meter) Due() bool { return !time.Now().Before(m.due) }

// Show prints a line, which on a terminal ends in spinner.
func (m *Meter) Show(line, spinner string) {
	if IsTerminal(m.u.Stderr) {
		m.due = time.Now().Add(100 * time.Millisecond)
		m.u.Transient(WorkPrefix + line + spinner)
	} else {
		m.due = time.Now().Add(PlainProgressEvery)
		m.u.Progress("%s", WorkPrefix+line)
	}
}

// ProgressWriter prints what is written to it as lines of progress.
func (u *UI) ProgressWriter() io.Writer {
	return &LineWriter{Line: func(line string) {
		u.Progress("%s", strings.ReplaceAll(line, "\t", "    ")) // the compiler indents with tabs
	}}
}

// A LineWriter passes on each whole line that is written to it.
type LineWriter struct {
	Line    func(string)
	partial []byte
}

func (w *LineWriter) Write(p []byte) (int, error) {
	w.partial = append(w.partial, p...)
	for {
		line, rest, whole := bytes.Cut(w.partial, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		w.Line(string(line))
		w.partial = rest
	}
}
