// Package archive holds a built lab as one zip file: what the builder writes,
// the cache keeps and a release embeds.
package archive

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"slices"
)

// Files maps slash-separated paths to contents.
type Files map[string][]byte

// Pack returns the same bytes for the same files.
func Pack(files Files) ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := w.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}

// Unpack reads every file, so damage anywhere is an error.
func Unpack(packed []byte) (Files, error) {
	r, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	return Read(r)
}

// Read loads the regular files of fsys, leaving out hidden files and folders.
func Read(fsys fs.FS) (Files, error) {
	files := Files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := entry.Name()[0] == '.'
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && entry.Type().IsRegular() {
			files[name], err = fs.ReadFile(fsys, name)
		}
		return err
	})
	return files, err
}
