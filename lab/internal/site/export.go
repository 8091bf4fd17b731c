package site

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/tutti/tutti/lab/internal/site/archive"
)

// receiptName is the file by which a later export knows this one's files.
const receiptName = ".tutti-lab.json"

// ErrOccupied means that exporting would touch files that no export wrote.
var ErrOccupied = errors.New("the lab is exported only into an empty folder or over an earlier export")

// A receipt lists the sums that each exported file may have: one, or two
// while an export is under way.
type receipt map[string][]string

// Export writes files into dir. It replaces or removes only files that an
// earlier export wrote and nobody has changed since, and checks that first.
func Export(files archive.Files, dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder: %w", dir, ErrOccupied)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	earlier, err := readReceipt(root)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(files))
	during, after := maps.Clone(earlier), receipt{}
	for _, name := range names {
		after[name] = []string{digest(files[name])}
		during[name] = slices.Concat(earlier[name], after[name])
		if _, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) && !during.covers(root, name) {
			return fmt.Errorf("%s in %s is not as an export left it: %w", name, dir, ErrOccupied)
		}
	}
	// With the receipt first, an interrupted export can be run again.
	if err := during.write(root); err != nil {
		return err
	}
	for _, name := range names {
		if err := replace(root, name, files[name]); err != nil {
			return err
		}
	}
	for name := range earlier {
		if after[name] == nil && earlier.covers(root, name) {
			if err := root.Remove(name); err != nil {
				return err
			}
		}
	}
	return after.write(root)
}

func readReceipt(root *os.Root) (receipt, error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil || len(entries) == 0 {
		return receipt{}, err
	}
	var r receipt
	if content, _ := root.ReadFile(receiptName); json.Unmarshal(content, &r) != nil || r == nil {
		return nil, fmt.Errorf("%s holds other files: %w", root.Name(), ErrOccupied)
	}
	return r, nil
}

// covers reports whether name is a plain file with a sum that r lists.
func (r receipt) covers(root *os.Root, name string) bool {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := root.ReadFile(name)
	return err == nil && slices.Contains(r[name], digest(content))
}

func (r receipt) write(root *os.Root) error {
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return replace(root, receiptName, content)
}

// replace never leaves half a file under name.
func replace(root *os.Root, name string, content []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temp := "." + rand.Text() + ".tmp"
	defer func() { _ = root.Remove(temp) }()
	if err := root.WriteFile(temp, content, 0o666); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
