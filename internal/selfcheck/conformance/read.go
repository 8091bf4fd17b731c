package conformance

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf16"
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
	if data = toUTF8(data); len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("the file is empty")
	}
	return data, nil
}

func toUTF8(data []byte) []byte {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 2 && len(data)%2 == 0 && order.Uint16(data) == 0xfeff {
			units := make([]uint16, len(data)/2)
			for i := range units {
				units[i] = order.Uint16(data[2*i:])
			}
			return []byte(string(utf16.Decode(units[1:])))
		}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}
