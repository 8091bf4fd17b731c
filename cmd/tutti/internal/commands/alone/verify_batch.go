package alone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/cmd/tutti/internal/batchverify"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
)

// explainedRows is how many invalid rows a person is shown, with reasons.
const explainedRows = 20

func verifyBatch(ctx context.Context, u *ui.UI, v verifier, path string, digests bool) error {
	in, err := files.Open(ctx, u, "--batch", path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()

	layout := batchfile.Messages
	if digests {
		layout = batchfile.Digests
	}
	meter := newRowMeter(u, in)
	file, err := ui.Await(ctx, func() (*batchfile.Reader, error) { return batchfile.NewReader(meter, layout) })
	if err != nil {
		return batchFailure(err)
	}
	verdict := batchVerdictEvent{Invalid: []int{}}
	err = batchverify.Job{
		Read:   func() (batchfile.Row, error) { return v.readRow(file, layout) },
		Verify: v.invalidRows,
		Report: func(rows []batchfile.Row, invalid []int) {
			verdict.add(v, rows, invalid)
			meter.show(verdict.Rows, len(verdict.Invalid))
		},
	}.Run(ctx)
	meter.clear()
	if err != nil {
		return batchFailure(err)
	}

	verdict.Valid = len(verdict.Invalid) == 0
	u.Result(verdict)
	if verdict.HighSRows > 0 {
		u.Progress("Note: %d of the valid rows, first row %d, had %s.", verdict.HighSRows, verdict.firstHighS, highSNote)
	}
	if verdict.numericRow > 0 {
		u.Progress("Note: the message of invalid row %d is all digits. If the file went through a spreadsheet, "+
			"that may have dropped leading zeros or rounded it; import the column as Text.", verdict.numericRow)
	}
	if !verdict.Valid {
		return ui.ErrAnsweredNo
	}
	return nil
}

// readRow reads a row whose values have the lengths of v's scheme.
func (v verifier) readRow(file *batchfile.Reader, layout batchfile.Layout) (batchfile.Row, error) {
	row, err := file.Read()
	if err != nil {
		return row, err
	}
	values := [...][]byte{batchfile.PublicKey: row.PublicKey, batchfile.Message: row.Message, batchfile.Signature: row.Signature}
	for i, value := range values {
		column := batchfile.Column(i)
		if err := v.checkLength("the value", column, value); err != nil {
			f := ui.AsFailure(err)
			return row, &batchfile.Error{Row: row.Number, Line: row.Line, Column: layout.Name(column), Problem: f.Message, Fix: f.Hint}
		}
	}
	return row, nil
}

func batchFailure(err error) error {
	if fault, ok := errors.AsType[*batchfile.Error](err); ok {
		return ui.Fail(ui.Usage, "--batch: %w", fault).WithHint("%s", fault.Fix)
	}
	return files.Failure("--batch", err)
}

type batchVerdictEvent struct {
	Valid   bool  `json:"valid"`
	Rows    int   `json:"rows"`
	Invalid []int `json:"invalid"`
	// HighSRows counts the valid rows that --low-s would refuse.
	HighSRows int `json:"high_s_rows,omitempty"`

	firstHighS int
	reasons    []string // for the first invalid rows
	// numericRow is the first invalid row whose message a spreadsheet could have
	// changed without leaving a trace.
	numericRow int
}

func (e *batchVerdictEvent) add(v verifier, rows []batchfile.Row, invalid []int) {
	e.Rows += len(rows)
	for _, i := range invalid {
		row := rows[i]
		e.Invalid = append(e.Invalid, row.Number)
		if len(e.reasons) < explainedRows {
			reason := v.explain(row.PublicKey, row.Message, row.Signature)
			e.reasons = append(e.reasons, fmt.Sprintf("row %d (line %d): %v", row.Number, row.Line, reason))
		}
		if readsAsNumber(row.Message) {
			e.numericRow = cmp.Or(e.numericRow, row.Number)
		}
	}
	if v.hasHighS == nil {
		return
	}
	for i, row := range rows {
		if _, isInvalid := slices.BinarySearch(invalid, i); !isInvalid && v.hasHighS(row.PublicKey, row.Message, row.Signature) {
			e.HighSRows++
			e.firstHighS = cmp.Or(e.firstHighS, row.Number)
		}
	}
}

func readsAsNumber(value []byte) bool {
	return len(value) > 0 && !slices.ContainsFunc(value, func(b byte) bool { return b>>4 > 9 || b&0xf > 9 })
}

func (batchVerdictEvent) Event() string { return "verdict" }

func (e batchVerdictEvent) Human() string {
	if e.Valid {
		return fmt.Sprintf("valid: %d of %d rows", e.Rows, e.Rows)
	}
	lines := append([]string{fmt.Sprintf("invalid: %d of %d rows", len(e.Invalid), e.Rows)}, e.reasons...)
	if more := len(e.Invalid) - len(e.reasons); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --json lists", more))
	}
	return strings.Join(lines, "\n  ")
}

// rowMeter shows how far a batch has come: as a bar on a terminal, and as an
// occasional line elsewhere. Reading the input through it measures the share done.
type rowMeter struct {
	u        *ui.UI
	in       files.Input
	consumed atomic.Int64

	bar      *progressbar.ProgressBar // nil without a terminal
	lastLine time.Time
}

func newRowMeter(u *ui.UI, in files.Input) *rowMeter {
	m := &rowMeter{u: u, in: in, lastLine: time.Now()}
	if in.Size == 0 {
		m.in.Size = -1 // files under /proc claim to be empty
	}
	if ui.IsTerminal(u.Stderr) {
		m.bar = progressbar.NewOptions64(m.in.Size,
			progressbar.OptionSetWriter(u.Stderr),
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
	if m.in.Size > 0 {
		consumed = min(consumed, m.in.Size-1) // reading ends before verifying does
	}
	if m.bar != nil {
		m.bar.Describe(status)
		_ = m.bar.Set64(consumed) // a verdict does not depend on its progress bar
		return
	}
	if time.Since(m.lastLine) < ui.PlainProgressEvery {
		return
	}
	m.lastLine = time.Now()
	if m.in.Size > 0 {
		status += fmt.Sprintf(" (%d%%)", 100*consumed/m.in.Size)
	}
	m.u.Progress("%s", status)
}

func (m *rowMeter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
