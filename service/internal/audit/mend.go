package audit

import (
	"bytes"
	"fmt"
	"time"
)

// mend opens whatever is at the log's path, finds the head, and writes what no file has.
// It goes by the files alone, so it is the same after a start as after a rotation.
func (l *Log) mend() error {
	kept, err := l.recent.read()
	if err != nil {
		return err
	}
	last, lastLine, err := l.reopen()
	if err == nil && lastLine != nil && last.Entries <= kept.end.Entries && !kept.passesThrough(last) {
		// This file cannot be continued. It is kept for verification to find.
		if err = l.setAside(); err == nil {
			last, lastLine, err = l.reopen()
		}
	}
	if err != nil {
		return err
	}
	if l.head = kept.end; last.Entries > kept.end.Entries {
		err = l.adopt(last, lastLine)
	} else {
		err = l.restore(kept, last)
	}
	l.mustMend = err != nil
	return err
}

// reopen returns the file's last entry, if it has any.
func (l *Log) reopen() (last Head, line []byte, err error) {
	l.closeFile()
	if l.file, line, err = l.openLines(l.folder, l.name); err != nil {
		return last, nil, err
	}
	// This keeps a new file through a power cut, on systems that can.
	if folder, err := l.folder.Open("."); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	if len(line) == 0 {
		return last, nil, nil
	}
	end, ok := linkOf(trimBreak(line))
	if !ok {
		return last, nil, errNoLastEntry
	}
	return end.head, trimBreak(line), nil
}

// adopt takes a head that the recent copy lacks, as after a power cut.
func (l *Log) adopt(head Head, line []byte) error {
	l.head = head
	if err := l.recent.newer.append(append(bytes.Clone(line), '\n')); err != nil {
		return fmt.Errorf("%w: %w", errUnwritten, err)
	}
	l.recent.newer.keep()
	return nil
}

// restore completes a file that is empty, or whose last entry is one of the recent ones.
func (l *Log) restore(kept stretch, last Head) error {
	first := firstLink(l.file.content())
	if l.file.size > 0 && first.before.Entries <= kept.start.Entries {
		return l.writeAgain(kept, last.Entries, false)
	}
	// The file is new, so the rotated ones must have all that comes before it.
	reached, line := followRotated(l.folder.FS(), l.name, kept)
	if l.file.size == 0 && reached.Entries > kept.end.Entries {
		if err := l.adopt(reached, line); err != nil {
			return err
		}
	}
	safe := reached.Entries
	if l.unsure > 0 {
		safe = min(safe, l.unsure-1) // they may have come after gzip had read a file that is about to be deleted
	}
	if l.file.size > 0 && safe >= first.before.Entries {
		isMarked := bytes.Contains(kept.after(first.before.Entries), []byte(`"event":"`+eventRotated+`"`))
		return l.writeAgain(kept, last.Entries, !isMarked)
	}
	if l.file.size > 0 {
		// What is missing belongs before what is there, all of which is recent.
		err := l.recent.sync()
		if err == nil {
			err = l.file.empty()
		}
		if err != nil {
			return fmt.Errorf("%w: %w", errUnwritten, err)
		}
	}
	return l.writeAgain(kept, safe, l.head.Entries > 0)
}

// writeAgain writes the recent lines that follow an entry, and may record the rotation.
func (l *Log) writeAgain(kept stretch, after uint64, isRotated bool) error {
	var entries []Entry
	if isRotated {
		entries = []Entry{{Time: time.Now(), Event: eventRotated}}
	}
	lines := kept.after(after)
	if len(lines)+len(entries) == 0 {
		return nil
	}
	l.doubt(after + 1)
	l.recent.turned, l.written = time.Now(), time.Now() // they can be lost once more
	return l.write(lines, entries...)
}
