package leanjson

import (
	"bytes"
	"fmt"
	"iter"
)

// maxDepth bounds the stack. Browsers give WebAssembly little of it.
const maxDepth = 200

// RawMessage is one well-formed value that has not been decoded yet.
type RawMessage []byte

// UnmarshalJSON keeps data without copying it.
func (m *RawMessage) UnmarshalJSON(data []byte) error {
	*m = data
	return nil
}

// Parse checks that data is exactly one value, and strips the space around it.
func Parse(data []byte) (RawMessage, error) {
	s := scanner{data: data}
	value, ok := s.value(0)
	if s.skipSpace(); ok && s.at == len(data) {
		return value, nil
	}
	if s.at == len(data) {
		return nil, fmt.Errorf("the JSON ends early, after %d bytes", s.at)
	}
	return nil, fmt.Errorf("invalid JSON at byte %d", s.at+1)
}

// Members yields the names and values of an object, and nothing for any other
// kind of value.
func (m RawMessage) Members() iter.Seq2[string, RawMessage] {
	return func(yield func(string, RawMessage) bool) {
		s := scanner{data: m}
		if s.skipSpace(); s.take("{") {
			s.items("}", 0, func(name, value RawMessage) bool { return yield(string(unquote(name)), value) })
		}
	}
}

func (m RawMessage) elements() (elements []RawMessage) {
	s := scanner{data: m, at: 1}
	s.items("]", 0, func(_, value RawMessage) bool {
		elements = append(elements, value)
		return true
	})
	return elements
}

// A scanner follows the grammar of RFC 8259. On failure it stays at the fault.
type scanner struct {
	data []byte
	at   int
}

// take consumes the next byte if it is in set.
func (s *scanner) take(set string) bool {
	for i := 0; i < len(set) && s.at < len(s.data); i++ {
		if set[i] == s.data[s.at] {
			s.at++
			return true
		}
	}
	return false
}

func (s *scanner) takeAll(set string) bool {
	start := s.at
	for more := true; more; {
		more = s.take(set)
	}
	return s.at > start
}

func (s *scanner) takeWord(word string) bool {
	found := bytes.HasPrefix(s.data[s.at:], []byte(word))
	if found {
		s.at += len(word)
	}
	return found
}

func (s *scanner) skipSpace() {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'
	for s.at < len(s.data) && spaces>>s.data[s.at]&1 == 1 {
		s.at++
	}
}

func (s *scanner) value(depth int) (value RawMessage, ok bool) {
	s.skipSpace()
	start := s.at
	switch {
	case depth > maxDepth:
	case s.take(`"`):
		ok = s.restOfString()
	case s.take("{"):
		ok = s.items("}", depth+1, nil)
	case s.take("["):
		ok = s.items("]", depth+1, nil)
	default:
		ok = s.takeWord("true") || s.takeWord("false") || s.takeWord("null") || s.number()
	}
	return s.data[start:s.at:s.at], ok
}

// items scans the rest of an object or list, while visit, if any, wants more.
func (s *scanner) items(closer string, depth int, visit func(name, value RawMessage) bool) bool {
	if s.skipSpace(); s.take(closer) {
		return true
	}
	for {
		var name RawMessage
		if closer == "}" {
			s.skipSpace()
			start := s.at
			if !s.take(`"`) || !s.restOfString() {
				return false
			}
			name = s.data[start:s.at]
			if s.skipSpace(); !s.take(":") {
				return false
			}
		}
		if value, ok := s.value(depth); !ok || visit != nil && !visit(name, value) {
			return false
		}
		if s.skipSpace(); !s.take(",") {
			return s.take(closer)
		}
	}
}

func (s *scanner) restOfString() bool {
	for {
		data, at := s.data, s.at
		for at < len(data) && data[at] >= ' ' && data[at] != '"' && data[at] != '\\' {
			at++
		}
		if s.at = at; !s.take(`\`) {
			return s.take(`"`)
		}
		if !s.restOfEscape() {
			return false
		}
	}
}

func (s *scanner) restOfEscape() bool {
	if !s.take("u") {
		return s.take(escapes)
	}
	for range 4 {
		if !s.take("0123456789abcdefABCDEF") {
			return false
		}
	}
	return true
}

func (s *scanner) number() bool {
	const digits = "0123456789"
	s.take("-")
	if !s.take("0") && !s.takeAll(digits) || s.take(".") && !s.takeAll(digits) {
		return false
	}
	if s.take("eE") {
		s.take("+-")
		return s.takeAll(digits)
	}
	return true
}
