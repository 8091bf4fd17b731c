package descriptor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

const maxNesting = 64

// Descriptors are merged and refer to their own parts, so they are read as trees before they get types.
// A tree is an object, a []any, a string, a number, a bool or nil, and never changes.
type (
	object map[string]any
	// A number keeps its digits, which a float would round.
	number string
)

func readTree(text []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	tree, err := readValue(decoder)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	}
	if err == nil {
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return tree, nil
		}
		err = errors.New("more follows its end")
	}
	offset := decoder.InputOffset()
	if syntax, is := errors.AsType[*jsontext.SyntacticError](err); is {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	line := 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n"))
	return nil, fmt.Errorf("it is not valid JSON: line %d: %w", line, err)
}

func readValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > maxNesting {
		return nil, fmt.Errorf("it is nested more than %d deep", maxNesting)
	}
	switch token.Kind() {
	case '{':
		return readObject(decoder)
	case '[':
		return readList(decoder)
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String()), nil
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func readObject(decoder *jsontext.Decoder) (object, error) {
	for members := (object{}); ; {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		name := token.String()
		if members[name], err = readValue(decoder); err != nil {
			return nil, err
		}
	}
}

func readList(decoder *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for decoder.PeekKind() != ']' {
		item, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return items, err
}

func (o object) has(name string) bool { return o[name] != nil }

func (o object) names() []string { return slices.Sorted(maps.Keys(o)) }

// A checker keeps the first error, so that a run of members is read without a test after each.
type checker struct{ err error }

func (c *checker) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *checker) check(err error) {
	if c.err == nil {
		c.err = err
	}
}

// typed takes a missing value for an empty one.
func typed[T any](c *checker, tree any, name, kind string) T {
	value, is := tree.(T)
	if !is && tree != nil {
		c.fail("%.64s must be %s", name, kind)
	}
	return value
}

func (c *checker) object(o object, name string) object {
	return typed[object](c, o[name], name, "an object")
}

func (c *checker) text(o object, name string) string {
	return typed[string](c, o[name], name, "a string")
}

func (c *checker) list(o object, name string) []any { return typed[[]any](c, o[name], name, "a list") }

func (c *checker) objects(o object, name string) (objects []object) {
	for _, item := range c.list(o, name) {
		objects = append(objects, typed[object](c, item, "each of "+name, "an object"))
	}
	return objects
}

// scalar spells a string, a number or a bool.
func (c *checker) scalar(tree any, name string) string {
	switch value := tree.(type) {
	case string:
		return value
	case number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	}
	c.fail("%.64s must be a string, a number or a boolean", name)
	return ""
}
