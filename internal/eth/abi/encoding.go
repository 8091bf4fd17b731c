package abi

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// ErrLimit marks data that has more than [MaxValues] or [MaxDepth], and may be right otherwise.
var ErrLimit = fmt.Errorf("it has more than %d values, or is nested more than %d deep", MaxValues, MaxDepth)

var errShort = errors.New("its arguments are cut short")

// Decode reads exactly the bytes that [Encode] makes of a value.
func Decode(t *Type, data []byte) (Value, error) {
	v, rest, err := DecodePrefix(t, data)
	if err == nil && len(rest) > 0 {
		return Value{}, fmt.Errorf("%d more bytes follow its arguments", len(rest))
	}
	return v, err
}

// DecodePrefix is like [Decode], but returns what follows the value.
func DecodePrefix(t *Type, data []byte) (v Value, rest []byte, err error) {
	d := decoder{left: MaxValues}
	v, size, err := d.value(t, data, 0)
	if err != nil {
		return Value{}, nil, err
	}
	return v, data[size:], nil
}

type decoder struct{ left int }

// value also returns how many bytes the value takes.
func (d *decoder) value(t *Type, data []byte, depth int) (v Value, size int, err error) {
	if depth > MaxDepth {
		return v, 0, ErrLimit
	}
	switch v.Type = t; {
	case t.Kind == Tuple:
		v.Items, size, err = d.items(t, len(t.Fields), data, depth)
	case t.Kind == Array && t.Size > 0:
		v.Items, size, err = d.items(t, t.Size, data, depth)
	case len(data) < WordSize:
		err = errShort
	case t.Kind == Array:
		v.Items, size, err = d.items(t, lengthIn(data), data[WordSize:], depth)
		size += WordSize
	case t.Kind == Bytes || t.Kind == String:
		v.Bytes, size, err = paddedBytes(lengthIn(data), data[WordSize:])
		size += WordSize
	default:
		if v.Word, size = [WordSize]byte(data), WordSize; !isClean(t, v.Word) {
			err = fmt.Errorf("a value of the type %s has bits set beyond its size", t)
		}
	}
	return v, size, err
}

// items takes no offset on trust: each must lead to just behind what came before, so no byte is read twice or skipped.
func (d *decoder) items(t *Type, count int, data []byte, depth int) (items []Value, end int, err error) {
	for i := range count {
		if end += t.item(i).headSize; end > len(data) {
			return nil, 0, errShort
		}
	}
	if d.left -= count; d.left < 0 {
		return nil, 0, ErrLimit
	}
	items = make([]Value, count)
	for i, head := 0, data; i < count; i++ {
		item, size := t.item(i), 0
		switch {
		case !item.isDynamic:
			items[i], _, err = d.value(item, head, depth+1)
		case lengthIn(head) != end:
			err = errors.New("an offset is not the one that an encoder writes")
		default:
			items[i], size, err = d.value(item, data[end:], depth+1)
		}
		if err != nil {
			return nil, 0, err
		}
		head, end = head[item.headSize:], end+size
	}
	return items, end, nil
}

// lengthIn reads a word as a length or an offset, which is at most tooLarge.
func lengthIn(data []byte) int {
	if !isAll(data[:WordSize-4], 0) {
		return tooLarge
	}
	return int(min(binary.BigEndian.Uint32(data[WordSize-4:]), tooLarge))
}

func paddedBytes(length int, data []byte) (content []byte, size int, err error) {
	switch size = length + padding(length); {
	case size > len(data):
		return nil, 0, errShort
	case !isAll(data[length:size], 0):
		return nil, 0, errors.New("bytes or a string are not padded with zeros")
	}
	return data[:length:length], size, nil
}

func padding(length int) int { return -length & (WordSize - 1) }

func isAll(data []byte, b byte) bool { return bytes.Count(data, []byte{b}) == len(data) }

func isClean(t *Type, word [WordSize]byte) bool {
	switch spare := WordSize - t.Size/8; {
	case t.Kind == Address:
		return isAll(word[:12], 0)
	case t.Kind == Bool:
		return isAll(word[:WordSize-1], 0) && word[WordSize-1] <= 1
	case t.Kind == FixedBytes:
		return isAll(word[t.Size:], 0)
	case t.Kind == Int && word[spare] >= 0x80:
		return isAll(word[:spare], 0xff)
	default:
		return isAll(word[:spare], 0)
	}
}

// Encode takes a value that fits its type.
func Encode(v Value) []byte {
	switch v.Type.Kind {
	case Bytes, String:
		return slices.Concat(lengthWord(len(v.Bytes)), v.Bytes, make([]byte, padding(len(v.Bytes))))
	case Array, Tuple:
		var length, heads, tails []byte
		if v.Type.Kind == Array && v.Type.Size == 0 {
			length = lengthWord(len(v.Items))
		}
		headSize := 0
		for _, item := range v.Items {
			headSize += item.Type.headSize
		}
		for _, item := range v.Items {
			if item.Type.isDynamic {
				heads, tails = append(heads, lengthWord(headSize+len(tails))...), append(tails, Encode(item)...)
			} else {
				heads = append(heads, Encode(item)...)
			}
		}
		return slices.Concat(length, heads, tails)
	}
	return v.Word[:]
}

func lengthWord(length int) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, WordSize-8, WordSize), uint64(length))
}
