package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/tutti/tutti/internal/base/savedtext"
)

// maxFileSize bounds memory and work. The official files are under 90 KiB.
const maxFileSize = 256 << 10

var errMissing = errors.New("the file is missing")

// readFile stops once it has enough to tell that a file is too large.
func readFile(files fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errMissing
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe could block forever
		return nil, errors.New("not a regular file")
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	return data, errors.Join(err, file.Close())
}

// toText returns a file's content as UTF-8 without a byte-order mark.
func toText(data []byte) ([]byte, error) {
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file is larger than %d KiB", maxFileSize>>10)
	}
	text, err := savedtext.Decode(data)
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		err = errors.New("the file is empty")
	}
	return text, err
}
