package audit

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

type opened = Log // testing.TB has a Log too

// A site is a folder with a log whose entries have the ids 0, 1, 2 and so on.
type site struct {
	testing.TB
	options
	*opened
	dir   string
	added int
	// before runs ahead of each write, sync and truncation of a file, and can fail it.
	before func(step, name string) error
}

func newSite(t testing.TB, changes ...func(*options)) *site {
	s := &site{TB: t, options: defaults, dir: t.TempDir()}
	s.wrap = func(f *os.File) handle { return hooked{f, s} }
	s.watchEvery = time.Hour
	for _, change := range changes {
		change(&s.options)
	}
	s.start()
	t.Cleanup(func() { _ = s.Close() })
	return s
}

type hooked struct {
	*os.File
	site *site
}

func (h hooked) step(name string) error {
	if h.site.before == nil {
		return nil
	}
	return h.site.before(name, filepath.Base(h.Name()))
}

// Write fails as on a full disk, after most of the bytes.
func (h hooked) Write(p []byte) (int, error) {
	if err := h.step("write"); err != nil {
		n, _ := h.File.Write(p[:len(p)*3/4])
		return n, err
	}
	return h.File.Write(p)
}

func (h hooked) Sync() error { return errors.Join(h.step("sync"), h.File.Sync()) }

func (h hooked) Truncate(size int64) error {
	if err := h.step("truncate"); err != nil {
		return err
	}
	return h.File.Truncate(size)
}

// once does something just before the next such step on the log's file.
func (s *site) once(step string, do func()) {
	s.before = func(now, name string) error {
		if now == step && name == "audit.log" {
			s.before = nil
			do()
		}
		return nil
	}
}

func (s *site) in(name string) string { return filepath.Join(s.dir, name) }

func (s *site) start() {
	s.Helper()
	l, err := s.open(s.in("audit.log"))
	must(s, err)
	s.opened = l
}

// kill stops without the mending of Close.
func (s *site) kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	must(s, s.release())
}

func (s *site) next(count int) (entries []Entry) {
	for range count {
		entries = append(entries, Entry{Event: "signed", ID: fmt.Sprint(s.added)})
		s.added++
	}
	return entries
}

func (s *site) add(count int) {
	s.Helper()
	for _, e := range s.next(count) {
		must(s, s.Append(e))
	}
}

func (s *site) read(name string) []byte {
	s.Helper()
	content, err := os.ReadFile(s.in(name))
	must(s, err)
	return content
}

func (s *site) put(name string, content []byte) { must(s, os.WriteFile(s.in(name), content, 0o600)) }
func (s *site) move(from, to string)            { must(s, os.Rename(s.in(from), s.in(to))) }
func (s *site) remove(name string)              { must(s, os.Remove(s.in(name))) }
func (s *site) copyTo(name string)              { s.put(name, s.read("audit.log")) }
func (s *site) truncate()                       { must(s, os.Truncate(s.in("audit.log"), 0)) }

func pack(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content)
	_ = w.Close()
	return packed.Bytes()
}

func (s *site) compress(name string) {
	s.put(name+".gz", pack(s.read(name)))
	s.remove(name)
}

func (s *site) files() []string {
	paths, err := filepath.Glob(s.in("audit.log*"))
	must(s, err)
	return paths
}

// check requires one chain up to the head, with each id under exactly one number.
// It returns how many lines are repeats.
func (s *site) check(elsewhere ...string) (repeats int) {
	s.Helper()
	report, err := VerifyFiles(append(elsewhere, s.in("audit.log")), s.Head().Hash)
	if err != nil || report.Head != s.Head() || report.First != 1 {
		s.Fatalf("%+v, %v; the head is %v, in %q", report, err, s.Head(), s.files())
	}
	numbers := map[string]uint64{}
	for _, path := range append(s.files(), elsewhere...) {
		if strings.HasSuffix(path, ".backup") {
			continue
		}
		file, err := part{path: path}.open()
		must(s, err)
		content, err := io.ReadAll(file)
		must(s, errors.Join(err, file.Close()))
		for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
			var e Entry
			if must(s, json.Unmarshal(line, &e)); e.Event == eventRotated {
				continue
			}
			if n, seen := numbers[e.ID]; seen && n != e.Number {
				s.Fatalf("the id %s is both entry %d and entry %d", e.ID, n, e.Number)
			} else if seen {
				repeats++
			}
			numbers[e.ID] = e.Number
		}
	}
	if len(numbers) != s.added {
		s.Fatalf("the files have %d of %d ids", len(numbers), s.added)
	}
	return repeats
}

func small(o *options) { o.maxSize, o.recentSize = 2000, 1000 }

func TestALogRotatesItself(t *testing.T) {
	s := newSite(t, small)
	var writers sync.WaitGroup
	for range 4 {
		entries := s.next(40)
		writers.Go(func() {
			for _, e := range entries {
				if err := s.Append(e); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	must(t, s.Close())
	s.start()
	s.add(20)
	if repeats := s.check(); repeats > 0 || len(s.files()) < 10 {
		t.Errorf("%d repeats in %q", repeats, s.files())
	}
	for _, path := range s.files() {
		if size := len(s.read(filepath.Base(path))); size > 2200 {
			t.Errorf("%s has %d bytes", path, size)
		}
	}
	if size := len(s.read(".audit.log.recent-a")) + len(s.read(".audit.log.recent-b")); size < 1000 || size > 2800 {
		t.Errorf("the recent copy has %d bytes", size)
	}
}

func TestNoRotationLosesAnEntry(t *testing.T) {
	// Entries are added between the two steps of a rotation.
	for name, steps := range map[string][2]func(*site){
		"move":            {nil, func(s *site) { s.move("audit.log", "audit.log.1") }},
		"move and create": {nil, func(s *site) { s.move("audit.log", "audit.log-20260102"); s.put("audit.log", nil) }},
		"move and gzip":   {nil, func(s *site) { s.move("audit.log", "audit.log.1"); s.compress("audit.log.1") }},
		"copytruncate":    {func(s *site) { s.copyTo("audit.log.1") }, (*site).truncate},
		"copytruncate and gzip": {
			func(s *site) { s.copyTo("audit.log.1") }, func(s *site) { s.truncate(); s.compress("audit.log.1") },
		},
		"copy of half a line": {
			func(s *site) { all := s.read("audit.log"); s.put("audit.log.1", all[:len(all)-20]) }, (*site).truncate,
		},
		"an earlier file put back": {func(s *site) { s.copyTo("saved") }, func(s *site) { s.move("saved", "audit.log") }},
	} {
		for when, around := range map[string]func(s *site, rotate func()){
			"between appends": func(_ *site, rotate func()) { rotate() },
			"before a write":  func(s *site, rotate func()) { s.once("write", rotate); s.add(1) },
			"after a write":   func(s *site, rotate func()) { s.once("sync", rotate); s.add(1) },
			"before a close":  func(s *site, rotate func()) { rotate(); must(s, s.Close()); s.check(); s.start() },
			"before a kill":   func(s *site, rotate func()) { rotate(); s.kill(); s.start() },
			"while stopped":   func(s *site, rotate func()) { must(s, s.Close()); rotate(); s.start() },
			"as it is killed": func(s *site, rotate func()) {
				s.once("write", rotate)
				must(s, s.write(nil, s.next(1)...))
				s.kill()
				s.start()
			},
		} {
			t.Run(name+" "+when, func(t *testing.T) {
				s := newSite(t)
				if s.add(5); steps[0] != nil {
					steps[0](s)
				}
				s.add(3)
				around(s, func() { steps[1](s) })
				s.add(2)
				if repeats := s.check(); repeats > 1 {
					t.Errorf("%d lines are repeats", repeats)
				}
				for _, path := range s.files()[1:] {
					must(t, os.Remove(path))
				}
				if report, err := VerifyFiles(s.files()); err != nil || report.Head != s.Head() {
					t.Errorf("without the old file: %+v, %v", report, err)
				}
			})
		}
	}
}

func TestAWriteThatGzipMissesIsRepeated(t *testing.T) {
	s := newSite(t)
	s.add(3)
	var packed []byte
	s.once("write", func() { s.move("audit.log", "audit.log.1"); packed = pack(s.read("audit.log.1")) })
	s.add(1)
	s.put("audit.log.1.gz", packed)
	s.remove("audit.log.1")
	s.check()
}

func TestAFileThatLogrotatePushesAsideCountsForNothing(t *testing.T) {
	s := newSite(t)
	s.add(3)
	s.move("audit.log", "audit.log.1")
	s.add(2)
	s.move("audit.log", "audit.log-2026010203.backup")
	s.put("audit.log", nil)
	s.add(1)
	s.check()
}

func TestACopytruncateMayEmptyAFileThatHasRotatedItself(t *testing.T) {
	s := newSite(t, small, func(o *options) { o.recentSize = 1 << 20 })
	s.add(5)
	s.copyTo("audit.log.1")
	for len(s.files()) < 3 {
		s.add(1)
	}
	must(t, os.Truncate(s.files()[1], 0))
	s.add(1)
	s.check()
}

func TestAQuietLogMendsItselfAndForgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, func(o *options) { o.watchEvery = defaults.watchEvery })
		must(t, os.Mkdir(s.in("old"), 0o700))
		var elsewhere []string
		for day := range 5 {
			name := fmt.Sprint("old/", day)
			elsewhere = append(elsewhere, s.in(name))
			s.add(5)
			s.copyTo(name)
			s.add(5)
			time.Sleep(defaults.recentTime - time.Minute)
			s.truncate()
			time.Sleep(2 * defaults.watchEvery)
			s.check(elsewhere...)
			// It cannot see what the rotated file has, so it repeats all that is recent, but not for ever.
			if lines := bytes.Count(s.read("audit.log"), []byte("\n")); lines > 22 {
				t.Fatalf("on day %d, it began with %d lines", day, lines)
			}
			time.Sleep(24 * time.Hour)
		}
	})
}

func TestTheChainGoesOnWithoutAGoodRecentCopy(t *testing.T) {
	const half = ".audit.log.recent-b"
	for name, damage := range map[string]func(*site){
		"none":  func(s *site) { s.remove(half) },
		"stale": func(s *site) { s.put(half, s.read(half)[:400]) },
		"holed": func(s *site) { all := s.read(half); clear(all[200:500]); s.put(half, all) },
		"junk":  func(s *site) { s.put(half, []byte("junk\n")) },
	} {
		for _, isMoved := range []bool{false, true} {
			t.Run(fmt.Sprint(name, isMoved), func(t *testing.T) {
				s := newSite(t)
				s.add(5)
				s.move("audit.log", "audit.log.2")
				s.add(5)
				s.kill()
				if damage(s); isMoved {
					s.move("audit.log", "audit.log.1")
					s.compress("audit.log.1")
				}
				s.start()
				s.add(2)
				s.check()
			})
		}
	}
}

func TestLostEntriesShowAsAGap(t *testing.T) {
	s := newSite(t, func(o *options) { o.recentSize = 500 })
	s.add(2)
	s.copyTo("saved")
	s.add(20)
	must(t, s.Close())
	head := s.Head()
	s.move("saved", "audit.log")
	s.start()
	s.add(1)
	if _, err := VerifyFiles(s.files()[:1]); !errors.Is(err, ErrBroken) || !strings.Contains(err.Error(), "the entries 3 to") || s.Head().Entries <= head.Entries {
		t.Errorf("at %v: %v", s.Head(), err)
	}
}

func TestAFailedAppendCanBeRepeated(t *testing.T) {
	for _, failing := range []string{
		"write audit.log", "sync audit.log", "write .audit.log.recent-b",
		"write audit.log, truncate audit.log", "sync audit.log, truncate .audit.log.recent-b",
	} {
		for _, then := range []string{"retry", "another entry", "restart", "move"} {
			t.Run(failing+" then "+then, func(t *testing.T) {
				s := newSite(t)
				s.add(2)
				head, entries := s.Head(), s.next(4)
				s.before = func(step, name string) error {
					if strings.Contains(failing, step+" "+name) {
						return syscall.ENOSPC
					}
					return nil
				}
				for range 2 {
					if err := s.Append(entries...); !errors.Is(err, syscall.ENOSPC) || s.Head() != head {
						t.Fatal(s.Head(), err)
					}
				}
				switch s.before = nil; then {
				case "another entry":
					s.add(1)
				case "restart":
					must(t, s.Close())
					s.start()
				case "move":
					s.move("audit.log", "audit.log.1")
				}
				must(t, s.Append(entries...))
				if repeats := s.check(); repeats > 0 {
					t.Errorf("%d lines are repeats", repeats)
				}
			})
		}
	}
}

func TestARotationOnAFullDiskWaitsForRoom(t *testing.T) {
	s := newSite(t)
	s.add(2)
	s.copyTo("audit.log.1")
	s.add(2)
	s.once("sync", func() {
		s.truncate()
		s.before = func(step, _ string) error { return map[string]error{"write": syscall.ENOSPC}[step] }
	})
	s.add(1) // it is in the chain, and so must not fail
	head, entries := s.Head(), s.next(1)
	must(t, s.Close())
	s.start()
	if err := s.Append(entries...); !errors.Is(err, syscall.ENOSPC) || s.Head() != head {
		t.Fatal(s.Head(), err)
	}
	s.before = nil
	must(t, s.Append(entries...))
	s.check()
}

func TestAnAppendSyncsOnce(t *testing.T) {
	s, syncs := newSite(t, func(o *options) { o.recentSize = 500 }), 0
	s.before = func(step, _ string) error {
		if step == "sync" {
			syncs++
		}
		return nil
	}
	if s.add(20); syncs != 20 {
		t.Errorf("20 appends took %d syncs", syncs)
	}
}

func TestAFileThatCannotBeRenamedGrows(t *testing.T) {
	s := newSite(t, small)
	if runtime.GOOS == "windows" {
		reader, err := os.Open(s.in("audit.log"))
		must(t, err)
		defer func() { must(t, reader.Close()) }()
	} else {
		must(t, s.Close())
		long := strings.Repeat("x", 250) // leaves no room for a date
		s.move("audit.log", long)
		must(t, os.Symlink(long, s.in("audit.log")))
		s.start()
	}
	s.add(40)
	if s.check(); len(s.files()) != 1 || len(s.read("audit.log")) < 4000 {
		t.Error(s.files())
	}
}

func TestALogFollowsItsLinkAndItsFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and open folders cannot move")
	}
	s := newSite(t, small)
	must(t, s.Close())
	must(t, os.Mkdir(s.in("var"), 0o700))
	s.move("audit.log", "var/signer.log")
	must(t, os.Symlink("var/signer.log", s.in("audit.log")))
	s.start()
	s.add(30)
	must(t, os.Rename(s.dir, s.dir+"-moved"))
	s.add(30)
	must(t, os.Rename(s.dir+"-moved", s.dir))
	rotated, err := filepath.Glob(s.in("var/signer.log-*"))
	if must(t, err); len(rotated) < 3 || s.check(rotated...) > 0 {
		t.Error(rotated)
	}
	if report, err := VerifyFiles(s.files()); err != nil || report.First != 1 {
		t.Error(report, err)
	}
	must(t, os.RemoveAll(s.in("var")))
	if s.Append(s.next(1)...) == nil {
		t.Error("an entry went into a folder that is gone")
	}
}

func FuzzAnyFolderOpensOrIsBroken(f *testing.F) {
	content, _ := sample(f)
	lines := bytes.SplitAfter(content, []byte("\n"))
	f.Add([]byte{}, content, pack(lines[0]))
	f.Add(lines[3], content, pack(content)[:50])
	f.Add(lines[0], lines[3], pack(content))
	f.Fuzz(func(t *testing.T, log, recent, rotated []byte) {
		s := &site{TB: t, dir: t.TempDir()}
		s.put("audit.log", log)
		s.put(".audit.log.recent-a", recent)
		s.put("audit.log.1.gz", rotated)
		if _, err := VerifyFiles([]string{s.in("audit.log")}); err != nil && !errors.Is(err, ErrBroken) {
			t.Fatal(err)
		}
		l, err := Open(s.in("audit.log"))
		if errors.Is(err, ErrBroken) {
			return
		}
		must(t, err)
		must(t, l.Append(Entry{Event: "signed"}))
		must(t, l.Close())
		if !bytes.Contains(s.read("audit.log"), []byte(`"event":"signed"`)) {
			t.Fatal("the entry is not in the file")
		}
	})
}
