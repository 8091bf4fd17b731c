package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// A recent is a private copy of the latest entries. It knows the head when the log has been
// taken away, and has what copytruncate loses between its copy and its truncation. Appends do
// not sync it: after a power cut the log itself, or a rotated file, is ahead of it.
//
// It is two files that take turns, so that forgetting needs neither a rename nor room.
type recent struct {
	older, newer *lineFile
	turned       time.Time
}

// openRecent uses hidden names, which the patterns of logrotate do not match.
func (o options) openRecent(log string) (*recent, error) {
	folder, err := os.OpenRoot(filepath.Dir(log))
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	open := func(half string) (*lineFile, uint64, error) {
		file, line, err := o.openLines(folder, fmt.Sprintf(".%s.recent-%s", filepath.Base(log), half))
		if err != nil {
			return nil, 0, err
		}
		last, ok := linkOf(trimBreak(line))
		if !ok && file.size > 0 {
			if err := file.empty(); err != nil {
				return nil, 0, errors.Join(err, file.Close())
			}
		}
		return file, last.head.Entries, nil
	}
	a, endA, err := open("a")
	if err != nil {
		return nil, err
	}
	b, endB, err := open("b")
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if endA > endB {
		a, b = b, a
	}
	return &recent{older: a, newer: b, turned: time.Now()}, nil
}

// turn forgets the older half, but never the head.
func (r *recent) turn() {
	if r.newer.size > 0 && r.older.empty() == nil {
		r.older, r.newer, r.turned = r.newer, r.older, time.Now()
	}
}

func (r *recent) sync() error { return errors.Join(r.older.Sync(), r.newer.Sync()) }

func (r *recent) close() error { return errors.Join(r.sync(), r.older.Close(), r.newer.Close()) }

// read returns the last unbroken stretch of entries.
func (r *recent) read() (s stretch, err error) {
	content, err := io.ReadAll(io.MultiReader(r.older.content(), r.newer.content()))
	for line := range bytes.Lines(content) {
		s.add(trimBreak(line))
	}
	return s, err
}

// A stretch is entries that follow each other.
type stretch struct {
	start, end Head // before the first, and of the last
	lines      [][]byte
}

// add begins anew with an entry that does not follow, and skips what is no entry.
func (s *stretch) add(line []byte) {
	if s.end.leadsTo(line) {
		s.end, s.lines = headOf(s.end.Entries+1, line), append(s.lines, line)
	} else if l, ok := linkOf(line); ok {
		*s = stretch{l.before, l.head, [][]byte{line}}
	}
}

func (s *stretch) passesThrough(h Head) bool {
	n := h.Entries
	return h == s.start || s.start.Entries < n && n <= s.end.Entries && h == headOf(n, s.lines[n-s.start.Entries-1])
}

// after returns the lines that follow the entry n, as far as the stretch has them.
func (s *stretch) after(n uint64) (lines []byte) {
	for _, line := range s.lines[min(max(n, s.start.Entries)-s.start.Entries, uint64(len(s.lines))):] {
		lines = append(append(lines, line...), '\n')
	}
	return lines
}
