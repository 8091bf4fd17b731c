package relay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Synced and network folders give no reliable change events, so the inbox polls.
const (
	shortestPause = 5 * time.Millisecond
	longestPause  = 200 * time.Millisecond
	// rereadAfter covers tools that fill a file without changing its size or time.
	// It grows with the file's size in MiB.
	rereadAfter = 2 * time.Second
	// outageAllowed covers a network folder that remounts.
	outageAllowed = 30 * time.Second
)

var envelopeName = regexp.MustCompile(`^[0-9a-f]{32}\.tutti$`)

type folderInbox struct {
	folder    folder
	dir       string
	pause     time.Duration
	lastSeen  time.Time
	delivered map[string]bool
	broken    map[string]attempt
}

// An attempt remembers a file whose content did not match its name.
type attempt struct {
	size            int64
	modified, retry time.Time
}

func (in *folderInbox) Drain(ctx context.Context, deliver func([]byte)) error {
	files, err := in.unread()
	if err != nil {
		return err
	}
	// Smallest first and within a budget, so that large junk cannot hold up a run.
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return cmp.Compare(a.Size(), b.Size()) })
	for wasted := int64(0); len(files) > 0 && wasted < MaxEnvelopeSize; files = files[1:] {
		if err := ctx.Err(); err != nil {
			return err
		}
		info := files[0]
		envelope, whole := readEnvelope(in.dir, info.Name())
		if !whole {
			wasted += int64(len(envelope))
			in.broken[info.Name()] = attempt{info.Size(), info.ModTime(), time.Now().Add(rereadAfter * time.Duration(1+len(envelope)>>20))}
			continue
		}
		delete(in.broken, info.Name())
		in.delivered[info.Name()] = true
		in.pause = shortestPause
		deliver(envelope)
	}
	return nil
}

// unread lists the files that are worth reading now.
func (in *folderInbox) unread() ([]fs.FileInfo, error) {
	if _, err := os.Stat(in.folder.dir); err == nil {
		in.lastSeen = time.Now()
	} else if time.Since(in.lastSeen) > outageAllowed {
		return nil, err
	}
	if info, err := os.Lstat(in.dir); err != nil || !info.IsDir() {
		return nil, nil
	}
	entries, err := os.ReadDir(in.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if in.delivered[entry.Name()] || !envelopeName.MatchString(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		last := in.broken[entry.Name()]
		if err == nil && (last.size != info.Size() || !last.modified.Equal(info.ModTime()) || !time.Now().Before(last.retry)) {
			files = append(files, info)
		}
	}
	return files, nil
}

// readEnvelope reads a regular file of a lawful size, if it matches its name.
func readEnvelope(dir, name string) (envelope []byte, whole bool) {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxEnvelopeSize {
		return nil, false
	}
	// Without O_NONBLOCK, a pipe swapped in since the check would hang the open.
	file, err := os.OpenFile(path, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	if opened, err := file.Stat(); err != nil || !opened.Mode().IsRegular() {
		return nil, false
	}
	envelope = make([]byte, info.Size())
	if _, err := io.ReadFull(file, envelope); err != nil {
		return nil, false
	}
	return envelope, fileName(envelope) == name
}

func (in *folderInbox) Wait(ctx context.Context) error {
	timer := time.NewTimer(in.pause)
	defer timer.Stop()
	in.pause = min(in.pause+in.pause/4, longestPause)
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
	return ctx.Err()
}

func (in *folderInbox) Close() error { return nil }
