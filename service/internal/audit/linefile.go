package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
)

// A handle is an [os.File], or in tests one that fails.
type handle interface {
	io.ReaderAt
	io.WriteSeeker
	io.Closer
	Stat() (fs.FileInfo, error)
	Sync() error
	Truncate(size int64) error
}

// A lineFile holds whole lines. Others may move or empty it at any time, but do not write to it.
type lineFile struct {
	handle
	identity fs.FileInfo
	size     int64 // unless someone has emptied it
	excess   int64 // what a failed append has left, and is yet to be withdrawn
}

// openLines drops a last line that a crash has cut short, since nothing was done on the
// strength of it. It returns the last whole line, with its break.
func (o options) openLines(folder *os.Root, name string) (f *lineFile, last []byte, err error) {
	flags := os.O_RDWR | os.O_CREATE | os.O_APPEND
	if runtime.GOOS == "windows" {
		flags &^= os.O_APPEND // such a handle cannot truncate
	}
	file, err := folder.OpenFile(name, flags, 0o600)
	if err != nil {
		return nil, nil, err
	}
	if f = (&lineFile{handle: file}); o.wrap != nil {
		f.handle = o.wrap(file)
	}
	if last, err = f.findEnd(); err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, last, nil
}

var errNoLastEntry = fmt.Errorf("%w: its last line is no entry", ErrBroken)

func (f *lineFile) findEnd() (last []byte, err error) {
	if f.identity, err = f.Stat(); err != nil {
		return nil, err
	}
	end := make([]byte, min(f.identity.Size(), 2*maxLine))
	start := f.identity.Size() - int64(len(end))
	if _, err := f.ReadAt(end, start); err != nil {
		return nil, err
	}
	whole := end[:bytes.LastIndexByte(end, '\n')+1]
	if f.size = start + int64(len(whole)); len(whole) == 0 && start > 0 {
		f.size = f.identity.Size()
		return []byte("\n"), nil // too long to be an entry, whole or not
	}
	if len(whole) < len(end) {
		err = f.Truncate(f.size)
	}
	return whole[bytes.LastIndexByte(trimBreak(whole), '\n')+1:], err
}

// append leaves what it wrote as excess until keep or withdraw.
func (f *lineFile) append(lines []byte) error {
	if _, err := f.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	n, err := f.Write(lines)
	f.excess += int64(n)
	return err
}

func (f *lineFile) keep() { f.size, f.excess = f.size+f.excess, 0 }

func (f *lineFile) withdraw() error {
	if f == nil || f.excess == 0 {
		return nil
	}
	// Cutting to the former size would pad a file that has just been emptied.
	info, err := f.Stat()
	if err == nil {
		err = f.Truncate(max(0, info.Size()-f.excess))
	}
	if err == nil {
		f.excess = 0
	}
	return err
}

func (f *lineFile) empty() error {
	err := f.Truncate(0)
	if err == nil {
		f.size = 0
	}
	return err
}

func (f *lineFile) content() io.Reader { return io.NewSectionReader(f, 0, f.size) }
