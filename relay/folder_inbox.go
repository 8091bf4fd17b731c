package relay

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// Synced and network folders give no reliable change events, so the inbox polls.
const (
	shortestPause = 5 * time.Millisecond
	longestPause  = 200 * time.Millisecond
	// rereadAfter covers tools that fill a file without changing its size or time.
	rereadAfter = 2 * time.Second
)

var envelopeName = regexp.MustCompile(`^[0-9a-f]{32}\.tutti$`)

type folderInbox struct {
	folder    folder
	dir       string
	pause     time.Duration
	delivered map[string]bool
	broken    map[string]attempt
}

// An attempt remembers a file whose content did not match its name.
type attempt struct {
	size         int64
	modified, at time.Time
}

func (in *folderInbox) Drain(ctx context.Context, deliver func([]byte)) error {
	if info, err := os.Lstat(in.dir); err != nil || !info.IsDir() {
		return in.folder.check()
	}
	entries, err := os.ReadDir(in.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if in.delivered[name] || !envelopeName.MatchString(name) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			continue
		}
		last, tried := in.broken[name]
		if tried && last.size == info.Size() && last.modified.Equal(info.ModTime()) && time.Since(last.at) < rereadAfter {
			continue
		}
		envelope, whole := readEnvelope(in.dir, name)
		if !whole {
			in.broken[name] = attempt{info.Size(), info.ModTime(), time.Now()}
			continue
		}
		delete(in.broken, name)
		in.delivered[name] = true
		in.pause = shortestPause
		deliver(envelope)
	}
	return nil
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
