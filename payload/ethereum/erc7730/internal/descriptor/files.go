package descriptor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/tutti/tutti/internal/base/savedtext"
)

// The limits of a folder.
const (
	maxFileSize = 4 << 20
	maxEntries  = 50_000
	// maxWork bounds the bytes that are read, and those of descriptors again with all that they include.
	maxWork = 64 << 20
)

var (
	errLink     = errors.New("it is a link or a special file, which is not followed; copy what it stands for into the folder")
	errTooLarge = fmt.Errorf("the folder has more than %d entries or %d MiB of JSON; name the one that holds the descriptors", maxEntries, maxWork>>20)
)

// A file is a JSON file that may be a descriptor or a part of one.
type file struct {
	tree object
	size int
	err  error
	// isSuspect means that err is worth a report, since the file seems meant as a descriptor.
	isSuspect bool
}

type folder struct {
	// names are in the order of the walk, which is sorted.
	names []string
	files map[string]*file
	work  int
}

func readFolder(root fs.FS) (*folder, error) {
	f, entries := &folder{files: map[string]*file{}}, 0
	var buffer bytes.Buffer
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case entries > maxEntries || f.work > maxWork:
			return errTooLarge
		case name == ".":
			return err
		case err != nil:
			f.add(name, &file{err: err, isSuspect: true})
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && isJSON(name):
			f.add(name, readFile(root, name, &buffer))
			f.work += buffer.Len()
		case !entry.IsDir() && (isJSON(name) || leadsToFolder(root, name, entry)):
			f.add(name, &file{err: errLink, isSuspect: true})
		}
		return nil
	})
	return f, err
}

func (f *folder) add(name string, content *file) {
	f.names, f.files[name] = append(f.names, name), content
}

// isJSON leaves out the registry's tests, which are half of its files.
func isJSON(name string) bool {
	return strings.EqualFold(path.Ext(name), ".json") && !strings.HasSuffix(name, ".tests.json")
}

func leadsToFolder(root fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return false
	}
	target, err := fs.Stat(root, name)
	return err == nil && target.IsDir()
}

func readFile(root fs.FS, name string, buffer *bytes.Buffer) *file {
	buffer.Reset()
	opened, err := root.Open(name)
	if err != nil {
		return &file{err: err, isSuspect: true}
	}
	_, err = buffer.ReadFrom(io.LimitReader(opened, maxFileSize+1))
	if err = errors.Join(err, opened.Close()); err != nil {
		return &file{err: err, isSuspect: true}
	}
	text, err := savedtext.Decode(buffer.Bytes())
	f := &file{size: len(text), isSuspect: len(text) == 0 || isNamedAsDescriptor(name) || mentions(text, `"context"`, `"includes"`, `"formats"`)}
	switch {
	case buffer.Len() > maxFileSize:
		f.err = fmt.Errorf("it has more than %d MiB", maxFileSize>>20)
	case err != nil:
		f.err, f.isSuspect = err, true
	case f.isSuspect || mentions(text, `"metadata"`, `"display"`):
		var tree any
		tree, f.err = readTree(text)
		f.tree, _ = tree.(object)
	}
	return f
}

// isNamedAsDescriptor knows the registry's names, for a file that is too damaged to tell by its content.
func isNamedAsDescriptor(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "calldata-") || strings.HasPrefix(base, "eip712-")
}

func mentions(text []byte, keys ...string) bool {
	for _, key := range keys {
		if bytes.Contains(text, []byte(key)) {
			return true
		}
	}
	return false
}
