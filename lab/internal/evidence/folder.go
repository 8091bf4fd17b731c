package evidence

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"time"
)

// folder is a vector set in memory. A file with a bare name stands in whichever
// suite asks for that name, so only the runners need to know the names.
type folder struct {
	contents map[string][]byte
	asked    map[string]bool
}

func newFolder() folder { return folder{map[string][]byte{}, map[string]bool{}} }

func (f folder) Open(name string) (fs.File, error) {
	if slices.Contains(suiteNames, name) {
		return &entry{name: name, mode: fs.ModeDir}, nil
	}
	bare := path.Base(name)
	f.asked[name], f.asked[bare] = true, true
	for _, candidate := range []string{name, bare} {
		if content, ok := f.contents[candidate]; ok {
			return &entry{name: bare, content: *bytes.NewReader(content)}, nil
		}
	}
	return nil, fs.ErrNotExist
}

// entry is an open file and its own description.
type entry struct {
	name    string
	mode    fs.FileMode
	content bytes.Reader
}

func (e *entry) Read(into []byte) (int, error) { return e.content.Read(into) }
func (e *entry) Stat() (fs.FileInfo, error)    { return e, nil }
func (e *entry) Close() error                  { return nil }
func (e *entry) Name() string                  { return e.name }
func (e *entry) Size() int64                   { return e.content.Size() }
func (e *entry) Mode() fs.FileMode             { return e.mode }
func (e *entry) ModTime() time.Time            { return time.Time{} }
func (e *entry) IsDir() bool                   { return e.mode.IsDir() }
func (e *entry) Sys() any                      { return nil }
