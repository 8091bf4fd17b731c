package ethereum

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// The first byte of a string or a list is its offset plus a short length, or
// plus longestShort and the size of a long one.
const (
	stringOffset = 0x80
	listOffset   = 0xc0
	longestShort = 55
)

var (
	errCutShort     = errors.New("the RLP is cut short")
	errNotCanonical = errors.New("the RLP is not canonical")
)

func rlpHeader(offset byte, length int) []byte {
	if length <= longestShort {
		return []byte{offset + byte(length)}
	}
	digits := big.NewInt(int64(length)).Bytes()
	return append([]byte{offset + longestShort + byte(len(digits))}, digits...)
}

func rlpString(content []byte) []byte {
	if len(content) == 1 && content[0] < stringOffset {
		return []byte{content[0]}
	}
	return append(rlpHeader(stringOffset, len(content)), content...)
}

func rlpInteger(value *big.Int) []byte { return rlpString(value.Bytes()) }

func rlpList(items ...[]byte) []byte {
	content := slices.Concat(items...)
	return append(rlpHeader(listOffset, len(content)), content...)
}

// splitRLP takes the first item off data.
func splitRLP(data []byte) (isList bool, content, rest []byte, err error) {
	if len(data) == 0 {
		return false, nil, nil, errors.New("it is missing")
	}
	first, rest := data[0], data[1:]
	if first < stringOffset {
		return false, data[:1], rest, nil
	}
	isList = first >= listOffset
	length := uint64(first-stringOffset) % (listOffset - stringOffset)
	if length > longestShort {
		size := int(length - longestShort)
		if len(rest) < size {
			return false, nil, nil, errCutShort
		}
		if length = new(big.Int).SetBytes(rest[:size]).Uint64(); rest[0] == 0 || length <= longestShort {
			return false, nil, nil, errNotCanonical
		}
		rest = rest[size:]
	}
	switch {
	case length > uint64(len(rest)):
		return false, nil, nil, errCutShort
	case !isList && length == 1 && rest[0] < stringOffset:
		return false, nil, nil, errNotCanonical
	}
	return isList, rest[:length], rest[length:], nil
}

// An rlpReader takes named items off one list. The readers of nested lists
// share the first error, after which they all return zero values.
type rlpReader struct {
	rest []byte
	*rlpProgress
}

type rlpProgress struct {
	values int
	err    error
}

// onlyList opens the list that is all of raw.
func onlyList(name string, raw []byte) (*rlpReader, error) {
	outer := &rlpReader{raw, new(rlpProgress)}
	r := outer.list(name)
	if outer.more() {
		return nil, fmt.Errorf("%d more bytes follow %s", len(outer.rest), name)
	}
	return r, r.err
}

func (r *rlpReader) fail(name string, err error) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (r *rlpReader) more() bool { return r.err == nil && len(r.rest) > 0 }

func (r *rlpReader) next(name string, wantList bool) []byte {
	isList, content, rest, err := splitRLP(r.rest)
	switch r.values++; {
	case err != nil:
		r.fail(name, err)
	case r.values > maxValues:
		r.fail(name, fmt.Errorf("the RLP has more than %d values", maxValues))
	case isList && !wantList:
		r.fail(name, errors.New("it must not be a list"))
	case wantList && !isList:
		r.fail(name, errors.New("it must be a list"))
	}
	if r.err != nil {
		return nil
	}
	r.rest = rest
	return content
}

func (r *rlpReader) list(name string) *rlpReader {
	return &rlpReader{r.next(name, true), r.rlpProgress}
}

func (r *rlpReader) bytes(name string) []byte { return slices.Clone(r.next(name, false)) }

func (r *rlpReader) fixedBytes(name string, size int) []byte {
	content := r.bytes(name)
	if len(content) != size {
		r.fail(name, fmt.Errorf("it has %d bytes, and must have %d", len(content), size))
		return make([]byte, size)
	}
	return content
}

func (r *rlpReader) unsigned(name string, bits int) *big.Int {
	content := r.next(name, false)
	value := new(big.Int).SetBytes(content)
	switch {
	case len(content) > 0 && content[0] == 0:
		r.fail(name, fmt.Errorf("%w: a number starts with a zero byte", errNotCanonical))
	case value.BitLen() > bits:
		r.fail(name, fmt.Errorf("it has more than %d bits", bits))
	}
	return value
}
