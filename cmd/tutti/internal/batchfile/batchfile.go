// Package batchfile streams signatures from a CSV or JSON-lines file, in memory
// that does not grow with the file. docs/reference/batch-files.md describes the format.
package batchfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/internal/base/savedtext"
)

// These limits bound the memory that one row can take.
const (
	MaxRowBytes = 2 << 20 // as UTF-8, with its line breaks
	maxMarks    = 1 << 16 // delimiters and quotes

	headBytes     = 256 << 10 // the header starts within these
	maxTitleLines = 100
)

// A Row is one signature to verify. It owns its slices.
type Row struct {
	Number int // from 1, without header, title or empty rows
	Line   int // where the row starts in the file, from 1

	PublicKey, Message, Signature []byte
}

// An Error is a fault in the file's content, as opposed to a failure to read.
type Error struct {
	Row, Line int    // 0 where they do not apply
	Column    string // empty where it does not apply
	Problem   string
	Fix       string
}

func (e *Error) Error() string {
	var place []string
	if e.Row > 0 {
		place = append(place, fmt.Sprint("row ", e.Row))
	}
	if e.Line > 0 {
		place = append(place, fmt.Sprint("line ", e.Line))
	}
	if e.Column != "" {
		place = append(place, "column "+e.Column)
	}
	if place == nil {
		return e.Problem
	}
	return strings.Join(place, ", ") + ": " + e.Problem
}

// cells holds one row's text for each Column.
type cells [columnCount]string

// A format yields the rows that are not empty, each with its first line.
type format interface {
	next() (row cells, line int, err error)
}

// A Reader yields the rows of one file.
type Reader struct {
	layout Layout
	format format
	rows   int
}

// NewReader recognises the format of r, and reads its header.
func NewReader(r io.Reader, layout Layout) (*Reader, error) {
	decoded := text.NewReader(r)
	head := make([]byte, headBytes)
	size, err := io.ReadFull(decoded, head)
	switch {
	case err == nil:
		decoded = io.MultiReader(bytes.NewReader(head), decoded)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		decoded = bytes.NewReader(head[:size])
	case errors.Is(err, savedtext.ErrNUL):
		return nil, errNotText(string(head[:size]))
	default:
		return nil, err
	}
	format, err := layout.openFormat(string(head[:size]), &lineReader{r: bufio.NewReaderSize(decoded, 64<<10)})
	if err != nil {
		return nil, err
	}
	return &Reader{layout: layout, format: format}, nil
}

var (
	jsonObjectStart = regexp.MustCompile(`^\{\s*["}]`)
	jsonArrayStart  = regexp.MustCompile(`^\[\s*[{\]]`)
)

// errNotText names a file that has a NUL after head.
func errNotText(head string) error {
	const saveAsCSV = "save the sheet as CSV and give that file"
	switch {
	case strings.HasPrefix(head, "PK\x03\x04"):
		return &Error{Problem: "this is a workbook (.xlsx, .ods) or a zip archive, not text", Fix: saveAsCSV}
	case strings.HasPrefix(head, "\xd0\xcf\x11\xe0"):
		return &Error{Problem: "this is an Excel workbook (.xls), not text", Fix: saveAsCSV}
	case strings.HasPrefix(head, "\x1f\x8b"):
		return &Error{Problem: "this file is compressed with gzip", Fix: "unpack it, or pipe it in with gzip -dc"}
	}
	return &Error{Problem: savedtext.ErrNUL.Error(), Fix: `in a spreadsheet, choose "CSV UTF-8"`}
}

func (l Layout) openFormat(head string, lines *lineReader) (format, error) {
	switch start := skipRemarks(head); {
	case text.Trim(head) == "" && len(head) < headBytes:
		return nil, errNoRows()
	case jsonArrayStart.MatchString(start):
		return nil, &Error{Problem: "this is a JSON array, not JSON lines", Fix: "write one object on each line, as jq -c '.[]' does"}
	case jsonObjectStart.MatchString(start):
		return jsonLines{l, lines}, nil
	}
	return l.openCSV(head, lines)
}

// Read returns the next row, or io.EOF after the last. A file without rows is
// an *Error, so that it can never pass as valid.
func (r *Reader) Read() (Row, error) {
	cells, line, err := r.format.next()
	if errors.Is(err, io.EOF) && r.rows == 0 {
		return Row{}, errNoRows()
	}
	if errors.Is(err, savedtext.ErrNUL) {
		err = errNotText("")
	}
	var values [columnCount][]byte
	for column := Column(0); column < columnCount && err == nil; column++ {
		values[column], err = r.layout.parseCell(column, cells[column])
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Row, fault.Line = r.rows+1, line
	}
	if err != nil {
		return Row{}, err
	}
	r.rows++
	return Row{Number: r.rows, Line: line, PublicKey: values[PublicKey], Message: values[Message], Signature: values[Signature]}, nil
}

func errNoRows() error {
	return &Error{Problem: "the file has no rows to verify", Fix: "check that it is the right file, and that the export finished"}
}
