package keyder

import (
	"bytes"
	"encoding/pem"
	"errors"
)

var begin = []byte("-----BEGIN ")

// IsPEM reports whether text has the start of a PEM block.
func IsPEM(text []byte) bool { return bytes.Contains(text, begin) }

// Blocks returns all of a file's PEM blocks, which may be indented, for the caller
// to erase. Package pem alone would pass over a damaged block to the next.
func Blocks(text []byte) (blocks []*pem.Block, err error) {
	plain := make([]byte, 0, len(text)+1)
	defer clear(plain[:cap(plain)])
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			plain = append(append(plain, line...), '\n')
		}
	}
	for block, rest := pem.Decode(plain); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	if len(blocks) != bytes.Count(text, begin) {
		err = errors.New("the PEM file is damaged: a line is missing or altered")
	}
	return blocks, err
}
