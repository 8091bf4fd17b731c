package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// ErrTooLarge reports input beyond the caller's limit.
var ErrTooLarge = errors.New("too large")

// ReadBytes reads all of r unchanged, unless it holds more than limit bytes.
func ReadBytes(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
	}
	return data, nil
}

// Decode is [NewReader] for text that is already in memory.
func Decode(saved []byte) (string, error) {
	r, err := NewReader(bytes.NewReader(saved))
	if err != nil {
		return "", err
	}
	decoded, err := io.ReadAll(r)
	return string(decoded), err
}

// NewReader returns the text in r without a byte-order mark, with every line
// ending as "\n", and with UTF-16 and UTF-32 turned into UTF-8. The bytes of a
// legacy 8-bit encoding pass unchanged, since nothing says which one it is.
func NewReader(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r = buffered
	if err != nil {
		// A terminal reports the end once, and would wait if asked again.
		r = bytes.NewReader(head)
	}
	if wide := wideEncoding(head); wide != nil {
		r = transform.NewReader(r, wide.NewDecoder())
	} else if bytes.HasPrefix(head, []byte("\ufeff")) {
		if _, err := io.CopyN(io.Discard, r, int64(len("\ufeff"))); err != nil {
			return nil, err
		}
	}
	return &newlineReader{r: r}, nil
}

// wideEncoding recognises UTF-32 by its mark, and UTF-16 by its mark or by the
// zero byte that it puts beside each ASCII character. It is nil for the rest.
func wideEncoding(head []byte) encoding.Encoding {
	marked := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case marked("\xff\xfe\x00\x00"), marked("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)
	case marked("\xff\xfe"), marked("\xfe\xff"):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case zeros[1] > 2*zeros[0]+len(head)/16:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > 2*zeros[1]+len(head)/16:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// newlineReader turns CRLF and lone CR into LF.
type newlineReader struct {
	r       io.Reader
	afterCR bool
}

func (n *newlineReader) Read(p []byte) (int, error) {
	count, err := n.r.Read(p)
	if !n.afterCR && bytes.IndexByte(p[:count], '\r') < 0 {
		return count, err
	}
	out := p[:0]
	for _, b := range p[:count] {
		switch {
		case b == '\r':
			out = append(out, '\n')
		case b != '\n' || !n.afterCR:
			out = append(out, b)
		}
		n.afterCR = b == '\r'
	}
	return len(out), err
}
