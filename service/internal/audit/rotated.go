package audit

import (
	"cmp"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// rotatedEnding is a number or a date. It leaves out the ".backup" that logrotate makes of a
// file that was created before its own: it overwrites those, so they count for nothing.
var rotatedEnding = regexp.MustCompile(`^[-._]\d[-._:T\d]*(\.gz)?$`)

// rotatedName is what logrotate would choose with "dateformat -%Y%m%d-%H%M%S", in local time
// as it does. With that setting it compresses and deletes these files in line with its own.
func rotatedName(folder fs.FS, log string, now time.Time) string {
	for ; ; now = now.Add(time.Second) {
		if name := log + now.Format("-20060102-150405"); !exists(folder, name) && !exists(folder, name+".gz") {
			return name
		}
	}
}

func exists(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return err == nil
}

// resolve follows a log that is a symbolic link, also to a file that has been moved away.
func resolve(path string) string {
	for range 8 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}

// listRotated returns the files that were rotated out of a log. Their names say nothing of their order.
func listRotated(folder fs.FS, log string) (files []fs.FileInfo, err error) {
	all, err := fs.ReadDir(folder, ".")
	for _, file := range all {
		if ending, ok := strings.CutPrefix(file.Name(), log); ok && rotatedEnding.MatchString(ending) {
			if info, err := fs.Stat(folder, file.Name()); err == nil && info.Mode().IsRegular() {
				files = append(files, info)
			}
		}
	}
	return files, err
}

// unpack goes by the file's name.
func unpack(name string, file io.Reader) (io.Reader, error) {
	if strings.HasSuffix(name, ".gz") {
		return gzip.NewReader(file)
	}
	return file, nil
}

// firstLink is zero unless the content begins with an entry.
func firstLink(content io.Reader) (first link) {
	if lines := scanLines(content); lines.Scan() {
		first, _ = linkOf(lines.Bytes())
	}
	return first
}

// followRotated returns how far the rotated files carry the chain from the start of a stretch,
// and that entry's line. Without a stretch, it returns the end of the newest. A file that
// cannot be read is left out, which only makes the log repeat more.
func followRotated(folder fs.FS, log string, s stretch) (reached Head, line []byte) {
	read := func(name string, use func(io.Reader)) {
		if file, err := folder.Open(name); err == nil {
			if content, err := unpack(name, file); err == nil {
				use(content)
			}
			_ = file.Close()
		}
	}
	type rotated struct {
		fs.FileInfo
		start Head
	}
	var files []rotated
	all, _ := listRotated(folder, log)
	for _, file := range all {
		read(file.Name(), func(content io.Reader) {
			if first := firstLink(content); first != (link{}) {
				files = append(files, rotated{file, first.before})
			}
		})
	}
	slices.SortFunc(files, func(a, b rotated) int { return cmp.Compare(a.start.Entries, b.start.Entries) })
	if reached = s.start; len(s.lines) == 0 && len(files) > 0 {
		reached = slices.MaxFunc(files, func(a, b rotated) int {
			return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(a.start.Entries, b.start.Entries))
		}).start
	}
	var from uint64 // the files that begin earlier are history, which may be long
	for _, file := range files {
		if file.start.Entries <= reached.Entries {
			from = file.start.Entries
		}
	}
	for _, file := range files {
		if file.start.Entries < from || file.start.Entries > reached.Entries {
			continue
		}
		read(file.Name(), func(content io.Reader) {
			for lines := scanLines(content); lines.Scan(); {
				if reached.leadsTo(lines.Bytes()) {
					line = append(line[:0], lines.Bytes()...)
					reached = headOf(reached.Entries+1, line)
				}
			}
		})
	}
	if line == nil {
		return s.start, nil
	}
	return reached, line
}
