package derive

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxDepth is what the depth byte of an xpub can count.
	maxDepth      = 255
	firstHardened = 1 << 31
)

// The reasons for which a path is refused.
var (
	errSyntax   = errors.New("a path is whole numbers between slashes, such as 0/7")
	ErrHardened = errors.New("a hardened step needs the whole secret key, which no member has")
	errDepth    = errors.New("a path has at most 255 steps")
)

// hardenedMarks are BIP-32's and the descriptors' marks, a p for prime, and what
// word processors and keyboards make of an apostrophe.
var hardenedMarks = []string{"'", "h", "H", "_h", "_H", "p", "P", "’", "‘", "′", "ʹ", "ʼ", "`", "´"}

// A Path is the indices that lead from a key to one of its descendants, each
// below 2³¹. The empty path leads to the key itself.
type Path []uint32

// ParsePath reads a path such as 0/7 or m/0/7, with any spaces around its steps.
// Both m and the empty string are the empty path. An empty step is refused,
// since an unset variable in a script would else select another key.
func ParsePath(text string) (Path, error) { return parseSteps(text, false) }

func parseSteps(text string, mayHarden bool) ([]uint32, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var path []uint32
	first := true
	for step := range strings.SplitSeq(text, "/") {
		step = strings.TrimSpace(step)
		root := first && strings.EqualFold(step, "m")
		first = false
		if root {
			continue
		}
		if len(path) == maxDepth {
			return nil, errDepth
		}
		index, err := parseStep(step, mayHarden)
		if err != nil {
			return nil, fmt.Errorf("step %d of the path, %.24q: %w", len(path)+1, step, err)
		}
		path = append(path, index)
	}
	return path, nil
}

func parseStep(step string, mayHarden bool) (uint32, error) {
	unsigned, negative := strings.CutPrefix(step, "-") // some wallets write hardened steps so
	mark := strings.TrimLeft(unsigned, "0123456789")
	digits := strings.TrimSuffix(unsigned, mark)
	hardened := slices.Contains(hardenedMarks, strings.TrimSpace(mark))
	switch {
	case digits == "":
		return 0, errSyntax
	case (negative || hardened) && !mayHarden:
		return 0, ErrHardened
	case negative || mark != "" && !hardened:
		return 0, errSyntax
	}
	index, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case err != nil && mayHarden:
		return 0, errors.New("an index is below 2147483648, with ' after it if it is hardened")
	case err != nil:
		return 0, errLargeIndex
	case hardened:
		index += firstHardened
	}
	return uint32(index), nil
}

var errLargeIndex = fmt.Errorf("indices from %d up are hardened, and %w", uint32(firstHardened), ErrHardened)

// check refuses what [ParsePath] would have, in a path that was built otherwise.
func (p Path) check() error {
	if len(p) > maxDepth {
		return errDepth
	}
	for i, index := range p {
		if index >= firstHardened {
			return fmt.Errorf("step %d of the path, %d: %w", i+1, index, errLargeIndex)
		}
	}
	return nil
}

// String returns the path in the form m/0/7.
func (p Path) String() string {
	text := []byte("m")
	for _, index := range p {
		text = strconv.AppendUint(append(text, '/'), uint64(index), 10)
	}
	return string(text)
}
