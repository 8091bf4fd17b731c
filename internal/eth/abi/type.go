// Package abi reads and writes Solidity's contract ABI. It decodes only the one canonical
// encoding of a value, so that what it shows is what any contract reads.
package abi

import (
	"regexp"
	"strconv"
	"strings"
)

// The limits of types and values.
const (
	MaxDepth  = 32
	MaxValues = 1 << 16
	// WordSize is the bytes of one slot of an encoding.
	WordSize = 32

	maxTypeText = 1 << 20
	// tooLarge is beyond any data, and its products with a length do not overflow.
	tooLarge = 1 << 30
)

// A Kind is a family of types.
type Kind int

// The kinds. Solidity's fixed-point numbers and function pointers are not among them.
const (
	Address Kind = iota + 1
	Bool
	Uint
	Int
	FixedBytes
	Bytes
	String
	Array
	Tuple
)

// A Type does not change once it is parsed. One from [ParseStruct] may contain itself.
type Type struct {
	Kind Kind
	// Size is the bits of an integer, the bytes of FixedBytes, or an array's length, which is 0 if it varies.
	Size int
	Elem *Type
	// Name is that of an EIP-712 struct.
	Name   string
	Fields []Field

	isDynamic bool
	// headSize is what it takes in a tuple or an array. It is 0 until the type is measured.
	headSize int
}

// A Field is a member of a tuple. Its name may be empty.
type Field struct {
	Name string
	Type *Type
}

var sizedType = regexp.MustCompile(`^(bytes|u?int)([1-9][0-9]{0,2})$`)

// Elementary returns a type such as address or uint64, or nil for any other name.
func Elementary(name string) *Type {
	t := &Type{Kind: map[string]Kind{"address": Address, "bool": Bool, "bytes": Bytes, "string": String}[name]}
	if match := sizedType.FindStringSubmatch(name); match != nil {
		t.Size, _ = strconv.Atoi(match[2])
		if match[1] == "bytes" && t.Size <= WordSize {
			t.Kind = FixedBytes
		} else if t.Size <= 8*WordSize && t.Size%8 == 0 {
			t.Kind = map[string]Kind{"uint": Uint, "int": Int}[match[1]]
		}
	}
	if t.Kind == 0 {
		return nil
	}
	t.measure()
	return t
}

// measure takes a type that contains itself as dynamic, as it is if it has any finite value.
func (t *Type) measure() {
	if t.headSize > 0 {
		return
	}
	t.isDynamic, t.headSize = true, WordSize
	isDynamic, size := t.Kind == Bytes || t.Kind == String, int64(WordSize)
	switch t.Kind {
	case Array:
		t.Elem.measure()
		isDynamic, size = t.Size == 0 || t.Elem.isDynamic, int64(t.Size)*int64(t.Elem.headSize)
	case Tuple:
		// A struct without members takes a word, so that no value is free to decode.
		isDynamic, size = len(t.Fields) == 0, 0
		for _, field := range t.Fields {
			field.Type.measure()
			isDynamic, size = isDynamic || field.Type.isDynamic, size+int64(field.Type.headSize)
		}
	}
	if t.isDynamic = isDynamic; !isDynamic {
		t.headSize = int(min(size, tooLarge))
	}
}

// String is the canonical form, as a selector hashes it. A struct is written by its name.
func (t *Type) String() string {
	switch t.Kind {
	case Uint:
		return "uint" + strconv.Itoa(t.Size)
	case Int:
		return "int" + strconv.Itoa(t.Size)
	case FixedBytes:
		return "bytes" + strconv.Itoa(t.Size)
	case Array:
		if t.Size == 0 {
			return t.Elem.String() + "[]"
		}
		return t.Elem.String() + "[" + strconv.Itoa(t.Size) + "]"
	case Tuple:
		if t.Name != "" {
			return t.Name
		}
		members := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			members[i] = field.Type.String()
		}
		return "(" + strings.Join(members, ",") + ")"
	}
	return [...]string{Address: "address", Bool: "bool", Bytes: "bytes", String: "string"}[t.Kind]
}

// item returns the type of a tuple's or an array's item.
func (t *Type) item(i int) *Type {
	if t.Kind == Array {
		return t.Elem
	}
	return t.Fields[i].Type
}
