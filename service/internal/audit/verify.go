package audit

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Report says what was checked. With an error, it says how far the chain is whole.
type Report struct {
	Head
	// First is above 1 if older files have been deleted.
	First uint64
	// Files counts those that have entries.
	Files int
}

// Verify checks a chain from its first entry, and that it passes through each pinned hash.
// Without one that was kept elsewhere, it cannot tell if the end was cut or rewritten.
func Verify(r io.Reader, pinned ...string) (Head, error) {
	report, err := verify([]*source{{open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}}, pinned)
	return report.Head, err
}

// VerifyFiles is [Verify] for one chain in the files at some paths, and in those that were
// rotated out of them. Files may overlap, if they agree. The oldest may be missing.
func VerifyFiles(paths []string, pinned ...string) (report Report, err error) {
	var before []part
	// A rotation moves files under the reader, so a verdict holds only if they begin as they did.
	for range 5 {
		parts, surveyErr := survey(paths)
		if surveyErr != nil {
			return Report{}, surveyErr
		}
		if slices.Equal(parts, before) {
			break
		}
		before = parts
		report, err = verify(sourcesOf(parts), pinned)
	}
	return report, err
}

// A part is one of a log's files.
type part struct {
	path  string
	start Head
}

func survey(paths []string) (parts []part, _ error) {
	for _, path := range paths {
		folder, name := filepath.Split(resolve(path))
		rotated, err := listRotated(os.DirFS(cmp.Or(folder, ".")), name)
		if _, statErr := os.Stat(path); statErr == nil {
			parts = append(parts, part{path: path})
		} else if len(rotated) == 0 || !errors.Is(statErr, fs.ErrNotExist) {
			return nil, statErr
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		for _, file := range rotated {
			parts = append(parts, part{path: folder + file.Name()})
		}
	}
	for i, p := range parts {
		if content, err := p.open(); err == nil { // reading it finds the error again
			parts[i].start = firstLink(content).before
			_ = content.Close()
		}
	}
	return parts, nil
}

func (p part) open() (io.ReadCloser, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return nil, err
	}
	content, err := unpack(p.path, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}

// A source reads one part of a chain.
type source struct {
	name  string // empty if it is the only one
	open  func() (io.ReadCloser, error)
	start Head
	// isPacking holds while a compressed file's original is still there, so that it may end early.
	isPacked, isPacking bool

	content io.ReadCloser
	lines   *bufio.Scanner
	line    uint64
	head    Head
	event   string
}

func sourcesOf(parts []part) (sources []*source) {
	for _, p := range parts {
		s := &source{open: p.open, start: p.start, head: p.start}
		if len(parts) > 1 {
			s.name = p.path
		}
		if original, ok := strings.CutSuffix(p.path, ".gz"); ok {
			s.isPacked = true
			s.isPacking = slices.ContainsFunc(parts, func(other part) bool { return other.path == original })
		}
		sources = append(sources, s)
	}
	slices.SortStableFunc(sources, func(a, b *source) int { return cmp.Compare(a.start.Entries, b.start.Entries) })
	return sources
}

func (s *source) broken(line uint64, problem string) error {
	if s.name != "" {
		return fmt.Errorf("%w: line %d of %s %s", ErrBroken, line, s.name, problem)
	}
	return fmt.Errorf("%w: line %d %s", ErrBroken, line, problem)
}

const doesNotFollow = "does not follow from the one before"

// next reports whether there was another entry.
func (s *source) next() (_ bool, err error) {
	if s.content == nil {
		if s.content, err = s.open(); err != nil {
			return false, s.explain(err)
		}
		s.lines = scanLines(s.content)
	}
	if !s.lines.Scan() {
		return false, s.explain(s.lines.Err())
	}
	s.line++
	var e Entry
	if json.Unmarshal(s.lines.Bytes(), &e) != nil {
		return false, s.broken(s.line, "is no entry")
	}
	if e.Number == 0 || e.Number != s.head.Entries+1 || e.Previous != s.head.Hash || e.Number == 1 && e.Previous != "" {
		return false, s.broken(s.line, doesNotFollow)
	}
	s.head, s.event = headOf(e.Number, s.lines.Bytes()), e.Event
	return true, nil
}

// explain tells a damaged file from one that cannot be read.
func (s *source) explain(err error) error {
	switch _, isUnreadable := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, bufio.ErrTooLong):
		return s.broken(s.line+1, "is no entry")
	case err == nil || !s.isPacked || isUnreadable:
		return err
	case s.isPacking:
		return nil
	}
	return s.broken(s.line+1, "cannot be decompressed: "+err.Error())
}

func (s *source) close() {
	if s.content != nil {
		_ = s.content.Close()
	}
	s.content, s.lines = nil, nil
}

// verify reads the sources side by side where they overlap. They are in the order of their starts.
func verify(sources []*source, pinned []string) (report Report, _ error) {
	defer func() {
		for _, s := range sources {
			s.close()
		}
	}()
	var reading []*source
	var oldest *source
	unseen, isRotated := slices.Clone(pinned), false
	for waiting := sources; len(reading)+len(waiting) > 0; {
		for len(waiting) > 0 && (len(reading) == 0 || waiting[0].start.Entries <= reading[0].head.Entries) {
			reading, waiting = append(reading, waiting[0]), waiting[1:]
		}
		var err error
		if reading, err = advance(reading); err != nil {
			return report, err
		}
		if len(reading) == 0 {
			continue
		}
		for _, s := range reading {
			if s.line > 1 {
				continue
			}
			if report.Files++; oldest == nil {
				oldest, report.First, report.Head = s, s.head.Entries, s.start
			} else if err := s.joins(report.Head); err != nil {
				return report, err
			}
		}
		for _, s := range reading[1:] {
			if s.head != reading[0].head {
				return report, s.broken(s.line, fmt.Sprintf("differs from the entry %d in %s", s.head.Entries, reading[0].name))
			}
		}
		report.Head, isRotated = reading[0].head, isRotated || reading[0].event == eventRotated
		unseen = slices.DeleteFunc(unseen, func(hash string) bool { return hash == report.Hash })
	}
	switch {
	case report.First > 1 && !isRotated:
		return Report{}, oldest.broken(1, doesNotFollow)
	case len(unseen) > 0 && report.First > 1:
		return report, fmt.Errorf("%w: no entry has the hash %s, though those before %d are gone", ErrBroken, unseen[0], report.First)
	case len(unseen) > 0:
		return report, fmt.Errorf("%w: no entry has the hash %s", ErrBroken, unseen[0])
	}
	return report, nil
}

// advance reads an entry from each source, and returns those that had one.
func advance(sources []*source) (left []*source, _ error) {
	left = sources[:0]
	for _, s := range sources {
		more, err := s.next()
		if err != nil {
			return nil, err
		}
		if more {
			left = append(left, s)
		} else {
			s.close()
		}
	}
	return left, nil
}

func (s *source) joins(head Head) error {
	if s.start.Entries > head.Entries {
		return fmt.Errorf("%w: the entries %d to %d are missing before %s", ErrBroken, head.Entries+1, s.start.Entries, s.name)
	}
	if s.start != head {
		return s.broken(1, doesNotFollow)
	}
	return nil
}
