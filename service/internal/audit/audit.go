// Package audit is a log of JSON lines, each of which holds the hash of the one before.
// The chain runs on across files, whether the log rotates itself or logrotate does.
package audit

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"time"
)

// maxLine is far above any entry.
const maxLine = 1 << 20

// eventRotated is recorded in each file but the first, and so lets a chain begin late.
const eventRotated = "rotated"

// ErrBroken marks a log that has been changed.
var ErrBroken = errors.New("the audit log is broken")

// An Entry is one event. It holds no secret.
type Entry struct {
	Number uint64    `json:"n"`
	Time   time.Time `json:"time"`
	Event  string    `json:"event"`

	Caller  string   `json:"caller,omitempty"`
	ID      string   `json:"id,omitempty"`
	Key     string   `json:"key,omitempty"`
	Content string   `json:"content,omitempty"` // the request's hash
	Chain   string   `json:"chain,omitempty"`
	Effects []string `json:"effects,omitempty"`
	Rule    string   `json:"rule,omitempty"`
	Signers []string `json:"signers,omitempty"`
	Detail  string   `json:"detail,omitempty"`

	// Previous is the SHA-256 of the line before, without its line break.
	Previous string `json:"previous"`
}

// A Head pins all of a log up to one entry.
type Head struct {
	Entries uint64 `json:"entries"`
	Hash    string `json:"hash"`
}

func headOf(number uint64, line []byte) Head {
	sum := sha256.Sum256(line)
	return Head{number, hex.EncodeToString(sum[:])}
}

func trimBreak(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
}

// A link is an entry's place in a chain.
type link struct{ before, head Head }

// linkOf reports whether a line is an entry.
func linkOf(line []byte) (link, bool) {
	var e Entry
	if json.Unmarshal(line, &e) != nil || e.Number == 0 {
		return link{}, false
	}
	return link{Head{e.Number - 1, e.Previous}, headOf(e.Number, line)}, true
}

// leadsTo reports whether a line that this package wrote is the next. It saves parsing
// megabytes while appends wait. NULs are what a power cut leaves.
func (h Head) leadsTo(line []byte) bool {
	var buffer [32]byte
	start := append(strconv.AppendUint(append(buffer[:0], `{"n":`...), h.Entries+1, 10), ',')
	return bytes.HasPrefix(line, start) && bytes.HasSuffix(line, []byte(`"previous":"`+h.Hash+`"}`)) && bytes.IndexByte(line, 0) < 0
}

// chain numbers and links entries, and returns their lines.
func chain(head Head, entries []Entry) (lines []byte, _ Head, _ error) {
	for _, e := range entries {
		e.Number, e.Previous, e.Time = head.Entries+1, head.Hash, e.Time.UTC()
		line, err := json.Marshal(e)
		if err != nil {
			return nil, head, err
		}
		if len(line) >= maxLine {
			return nil, head, errors.New("an entry is too long for the audit log")
		}
		head, lines = headOf(e.Number, line), append(append(lines, line...), '\n')
	}
	return lines, head, nil
}

// scanLines leaves out a last line that is still being written, or was cut by a crash or a copy.
func scanLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
			return end, trimBreak(data[:end]), nil
		}
		return 0, nil, nil
	})
	return lines
}
