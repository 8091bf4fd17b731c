package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

type options struct {
	// maxSize is where a file is rotated.
	maxSize int64
	// The recent copy has at least the entries of the last recentTime, or their last recentSize bytes.
	recentTime time.Duration
	recentSize int64
	// watchEvery is how often, until recentTime after an append, a quiet log looks at its file.
	watchEvery time.Duration
	wrap       func(*os.File) handle
}

var defaults = options{maxSize: 64 << 20, recentTime: 5 * time.Minute, recentSize: 8 << 20, watchEvery: time.Second}

// A Log appends to a file, and goes on in a new one when that is large, or has been moved
// or emptied. It is safe for concurrent use.
type Log struct {
	options
	path   string
	folder *os.Root // follows the folder if that is moved, as open files do
	name   string

	mu       sync.Mutex
	head     Head
	recent   *recent
	file     *lineFile // nil only if mustMend
	mustMend bool
	// unsure is the first entry that was written since the file was last seen in its place, or 0.
	unsure uint64
	// lastRotated is watched too: a copytruncate that began before its rotation will empty it.
	lastRotated fs.FileInfo
	rotateAt    int64
	written     time.Time
	watch       *time.Timer
	closed      bool
}

// Open continues the chain, also if the file was moved or emptied while the log was closed.
// It needs no room on the disk.
func Open(path string) (*Log, error) { return defaults.open(path) }

func (o options) open(path string) (l *Log, err error) {
	target := resolve(path)
	l = &Log{options: o, path: path, name: filepath.Base(target), rotateAt: o.maxSize, mustMend: true}
	if l.folder, err = os.OpenRoot(filepath.Dir(target)); err != nil {
		return nil, err
	}
	if l.recent, err = o.openRecent(path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), l.folder.Close())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err = l.ensure(); err != nil && !errors.Is(err, errUnwritten) {
		return nil, errors.Join(err, l.release())
	}
	l.startWatch()
	return l, nil
}

// Append numbers and chains the entries, and returns once they are on the disk.
// After an error none of them is in the log, and they may be given again.
func (l *Log) Append(entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fmt.Errorf("%s: %w", l.path, fs.ErrClosed)
	}
	err := l.ensure()
	if err == nil && l.file.size >= l.rotateAt {
		err = l.rotate()
	}
	if err == nil {
		err = l.write(nil, entries...)
	}
	if err != nil {
		return err
	}
	l.startWatch()
	if l.ensure() != nil {
		// They are in the chain, so an error would get them appended twice. The next mending writes them again.
		_ = l.recent.sync()
	} else if l.recent.newer.size >= l.recentSize || time.Since(l.recent.turned) >= l.recentTime {
		l.recent.turn()
	}
	return nil
}

// write adds earlier lines to the file, and then new entries: all of them or none.
// The recent copy goes first, so that no rotated file is ever ahead of it.
func (l *Log) write(earlier []byte, entries ...Entry) error {
	lines, head, err := chain(l.head, entries)
	if err != nil {
		return err
	}
	if err = l.recent.newer.append(lines); err == nil {
		err = l.file.append(append(earlier, lines...))
	}
	if err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnwritten, errors.Join(err, l.withdraw()))
	}
	l.recent.newer.keep()
	l.file.keep()
	l.doubt(l.head.Entries + 1)
	l.head = head
	return nil
}

var errUnwritten = errors.New("cannot write the audit log")

func (l *Log) withdraw() error { return errors.Join(l.file.withdraw(), l.recent.newer.withdraw()) }

func (l *Log) doubt(entry uint64) {
	if l.unsure == 0 || entry < l.unsure {
		l.unsure = entry
	}
}

// ensure returns once the file is at its path, and no entry is missing up to the head.
func (l *Log) ensure() error {
	if err := l.withdraw(); err != nil {
		return fmt.Errorf("%w: %w", errUnwritten, err)
	}
	err := errors.New("it is moved or emptied again and again")
	for tries := 0; !l.isInPlace(); tries++ {
		if tries == 3 { // a rotation can also disturb the mending
			return fmt.Errorf("%s: %w", l.path, err)
		}
		if mendErr := l.mend(); errors.Is(mendErr, errUnwritten) {
			return mendErr
		} else if mendErr != nil {
			err = mendErr
		}
	}
	l.unsure = 0
	return nil
}

func (l *Log) isInPlace() bool {
	if l.lastRotated != nil {
		if now, err := l.folder.Stat(l.lastRotated.Name()); err == nil && now.Size() < l.lastRotated.Size() {
			l.lastRotated, l.mustMend = nil, true
		}
	}
	now, err := l.folder.Stat(l.name)
	return !l.mustMend && err == nil && os.SameFile(now, l.file.identity) && now.Size() == l.file.size
}

// rotate goes on in the same file if that cannot be renamed, as on Windows while it has a reader.
func (l *Log) rotate() error {
	if size := l.file.size; l.setAside() != nil {
		l.rotateAt = size + l.maxSize/16
	}
	return l.ensure()
}

// setAside closes the file first, which Windows needs.
func (l *Log) setAside() error {
	l.closeFile()
	name := rotatedName(l.folder.FS(), l.name, time.Now())
	if err := l.folder.Rename(l.name, name); err != nil {
		return err
	}
	l.rotateAt = l.maxSize
	l.lastRotated, _ = l.folder.Stat(name)
	return nil
}

func (l *Log) closeFile() {
	if l.file != nil {
		_ = l.file.Close() // all of it was synced
	}
	l.file, l.mustMend = nil, true
}

// startWatch brings back what a truncation loses even if no other entry follows.
func (l *Log) startWatch() {
	if l.written = time.Now(); l.watch == nil {
		l.watch = time.AfterFunc(l.watchEvery, l.look)
	}
}

func (l *Log) look() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	err := l.ensure() // the next append reports it
	if time.Since(l.written) < l.recentTime {
		l.watch.Reset(l.watchEvery)
		return
	}
	if l.watch = nil; err == nil {
		l.recent.turn()
	}
}

// Head returns the present end of the log.
func (l *Log) Head() Head {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.head
}

// Close closes the files.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fmt.Errorf("%s: %w", l.path, fs.ErrClosed)
	}
	if l.watch != nil {
		l.watch.Stop()
		_ = l.ensure() // or else the next Open does it
	}
	return errors.Join(l.withdraw(), l.release())
}

func (l *Log) release() error {
	l.closed = true
	l.closeFile()
	return errors.Join(l.recent.close(), l.folder.Close())
}
