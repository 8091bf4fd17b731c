package batchfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

// lineReader yields numbered lines of bounded length.
type lineReader struct {
	r      *bufio.Reader
	number int // of the line last asked for
	line   []byte
}

// next returns a line with its ending, valid until the next call.
func (l *lineReader) next() ([]byte, error) {
	l.number++
	l.line = l.line[:0]
	for {
		part, err := l.r.ReadSlice('\n')
		if len(l.line)+len(part) > MaxRowBytes {
			return nil, &Error{
				Problem: fmt.Sprintf("the line is longer than the limit of %d bytes", MaxRowBytes),
				Fix:     "put each row on its own line, and verify a message this long by itself with --file",
			}
		}
		l.line = append(l.line, part...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && len(l.line) > 0:
			return l.line, nil
		default:
			return l.line, err
		}
	}
}

var (
	remarkStart  = regexp.MustCompile("^(```|//|#( |$))")
	signatureHex = regexp.MustCompile(`[[:xdigit:]]{128}`)
	hexSpacing   = strings.NewReplacer(" ", "", "\u00a0", "")
)

// holdsSignature reports whether skipping line could leave a row unverified.
func holdsSignature(line string) bool {
	return signatureHex.MatchString(hexSpacing.Replace(line))
}

// isRemark recognises an empty line, a comment, or the fence around text that
// was copied from Markdown.
func isRemark(line string) bool {
	line = text.Trim(line)
	return line == "" || (remarkStart.MatchString(line) && !holdsSignature(line))
}

func skipRemarks(head string) string {
	for line := range strings.Lines(head) {
		if !isRemark(line) {
			break
		}
		head = head[len(line):]
	}
	return text.Trim(head)
}
