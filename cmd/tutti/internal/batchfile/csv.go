package batchfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

// csvFile reads with strict quoting: under lazy quoting, one stray quote would
// swallow the rows after it without a word.
type csvFile struct {
	header  header
	feed    *recordFeed
	records *csv.Reader
}

func (l Layout) openCSV(head string, lines *lineReader) (format, error) {
	header, err := l.findHeader(head)
	if err != nil {
		return nil, err
	}
	for range header.line - 1 {
		if _, err := lines.next(); err != nil {
			return nil, err
		}
	}
	file := &csvFile{header: header, feed: &recordFeed{lines: lines, delimiter: header.delimiter}}
	file.records = csv.NewReader(file.feed)
	file.records.Comma = rune(header.delimiter)
	file.records.FieldsPerRecord = -1
	file.records.ReuseRecord = true

	// Read the header again in full, since head may have cut it short.
	names, err := file.record()
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Line = header.line
	}
	if err != nil {
		return nil, err
	}
	file.header = l.parseHeader(header.line, header.delimiter, names)
	if len(file.header.missing()) > 0 {
		return nil, &Error{Line: header.line, Problem: "the header cannot be read", Fix: l.headerFix()}
	}
	return file, file.header.checkRepeats()
}

func (f *csvFile) next() (cells, int, error) {
	for {
		record, err := f.record()
		line := f.feed.firstLine
		if err != nil {
			return cells{}, line, err
		}
		if !slices.ContainsFunc(record, isFilled) || (len(record) == 1 && isRemark(record[0])) {
			continue
		}
		if len(record) > f.header.width && slices.ContainsFunc(record[f.header.width:], isFilled) {
			return cells{}, line, &Error{
				Problem: fmt.Sprintf("the row has %d cells but the header has %d", len(record), f.header.width),
				Fix:     fmt.Sprintf("name every column in the header, and put quotes around cells that contain %q", f.header.delimiter),
			}
		}
		var row cells
		for column, places := range f.header.places {
			// Spreadsheets may leave off the empty cells that end a row.
			if places[0] < len(record) {
				row[column] = record[places[0]]
			}
		}
		if !row.repeatsHeader(f.header.layout) {
			return row, line, nil
		}
	}
}

func (f *csvFile) record() ([]string, error) {
	f.feed.size, f.feed.marks = 0, 0
	record, err := f.records.Read()
	if f.feed.fault != nil {
		return nil, f.feed.fault
	}
	if _, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, &Error{
			Problem: fmt.Sprintf("cell %d has a stray or unclosed quote", len(record)+1),
			Fix:     `remove the quote, or quote the whole cell and double the quotes inside it ("")`,
		}
	}
	return record, err
}

func isFilled(cell string) bool { return unwrap(cell) != "" }

// repeatsHeader recognises the header that joining two files leaves mid-file.
func (c cells) repeatsHeader(layout Layout) bool {
	const longestName = 40 // spares real rows the cost of columnNamed
	for column := range columnCount {
		if len(c[column]) > longestName {
			return false
		}
		if named, ok := layout.columnNamed(c[column]); !ok || named != column {
			return false
		}
	}
	return true
}

// recordFeed hands encoding/csv one line at a time, which bounds a record that
// quotes spread over many lines, and tells on which line it began.
type recordFeed struct {
	lines     *lineReader
	delimiter byte
	pending   []byte
	fault     *Error

	firstLine, size, marks int // of the current record
}

func (f *recordFeed) Read(p []byte) (int, error) {
	for len(f.pending) == 0 {
		if err := f.fill(); err != nil {
			f.fault, _ = errors.AsType[*Error](err)
			return 0, err
		}
	}
	n := copy(p, f.pending)
	f.pending = f.pending[n:]
	return n, nil
}

func (f *recordFeed) fill() error {
	line, err := f.lines.next()
	if f.size == 0 {
		f.firstLine = f.lines.number
	}
	if err != nil || (f.size == 0 && string(line) == "\n") {
		return err
	}
	f.size += len(line)
	f.marks += bytes.Count(line, []byte{f.delimiter}) + bytes.Count(line, []byte{'"'})
	if f.size > MaxRowBytes || f.marks > maxMarks {
		return &Error{
			Problem: fmt.Sprintf("the row is beyond the limit of %d bytes or %d delimiters and quotes", MaxRowBytes, maxMarks),
			Fix:     "look for a quote that is never closed, and put each row on its own line",
		}
	}
	f.pending = tidyQuotes(line, f.delimiter)
	return nil
}

// tidyQuotes removes the padding beside quotes and the = of an unquoted ="...",
// which encoding/csv refuses. Neither can be part of a hex value.
func tidyQuotes(line []byte, delimiter byte) []byte {
	if bytes.IndexByte(line, '"') < 0 {
		return line
	}
	isPadding := func(r rune) bool { return r != rune(delimiter) && r != '\n' && text.IsBlank(r) }
	parts := bytes.Split(line, []byte{'"'})
	for i, part := range parts {
		part = bytes.TrimFunc(part, isPadding)
		if before, ok := bytes.CutSuffix(part, []byte{'='}); ok && i < len(parts)-1 {
			before = bytes.TrimRightFunc(before, isPadding)
			if (i == 0 && len(before) == 0) || bytes.HasSuffix(before, []byte{delimiter}) {
				part = before
			}
		}
		parts[i] = part
	}
	return bytes.Join(parts, []byte{'"'})
}
