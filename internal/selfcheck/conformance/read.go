package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"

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

// unmarshal says what is wrong with a file in words that need no knowledge of Go.
func unmarshal(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.HasPrefix(bad.Error(), "unexpected end") {
			return fmt.Errorf("the JSON ends early, after %d bytes", bad.Offset)
		}
		return fmt.Errorf("invalid JSON at byte %d: %w", bad.Offset, err)
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := "another type"
		if misfit.Type.Kind() == reflect.Struct {
			wanted = "an object"
		}
		return fmt.Errorf("%s: wanted %s, found a JSON %s", cmp.Or(misfit.Field, "the JSON"), wanted, misfit.Value)
	}
	return err
}
