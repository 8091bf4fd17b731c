package ethereum

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A node is a JSON value that knows where it stands, so that every refusal can name its field.
type node struct {
	parent    *node
	step      string // as in ".name" or "[0]"
	shownPath string
	// token is a string, number or bool, the jsontext.Kind that opens a container, or nil for null or absent.
	token  any
	items  []*node
	names  []string // in the order written
	fields map[string]*node
}

// A number is kept as written, since no float holds an amount.
type number string

// path leaves out the middle of a long one, since every value below it repeats it.
func (n *node) path() string {
	const head, tail = 60, 140
	if n.parent == nil || n.shownPath != "" {
		return n.shownPath
	}
	n.shownPath = strings.TrimPrefix(n.parent.path()+n.step, ".")
	if len(n.shownPath) > head+tail {
		n.shownPath = strings.ToValidUTF8(n.shownPath[:head]+"…"+n.shownPath[len(n.shownPath)-tail:], "")
	}
	return n.shownPath
}

func (n *node) errorf(format string, args ...any) error {
	if n.parent == nil {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", n.path(), fmt.Errorf(format, args...))
}

func (n *node) isGiven() bool { return n.token != nil }

func (n *node) has(name string) bool { return n.fields[name] != nil }

// field is never nil: an absent field is like a null one.
func (n *node) field(name string) *node {
	if n.has(name) {
		return n.fields[name]
	}
	if !identifier.MatchString(name) {
		name = fmt.Sprintf("%.64q", name)
	}
	return &node{parent: n, step: "." + name}
}

func (n *node) mustBe(what string) error {
	if !n.isGiven() {
		return n.errorf("it is missing or null, and must be %s", what)
	}
	return n.errorf("it must be %s", what)
}

// checkObject refuses all but an object that has no field beside the known ones.
func (n *node) checkObject(known ...string) error {
	if n.fields == nil {
		return n.mustBe("an object")
	}
	for _, name := range n.names {
		if slices.Contains(known, name) {
			continue
		}
		if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, strings.ReplaceAll(name, "_", "")) }); i >= 0 {
			return n.fields[name].errorf("unknown field; did you mean %s?", known[i])
		}
		return n.fields[name].errorf("unknown field, which the signature would not cover")
	}
	return nil
}

func (n *node) array() ([]*node, error) {
	if n.token != jsontext.KindBeginArray {
		return nil, n.mustBe("an array")
	}
	return n.items, nil
}

func (n *node) optionalArray() ([]*node, error) {
	if !n.isGiven() {
		return nil, nil
	}
	return n.array()
}

// parseJSON relies on jsontext to refuse what readers disagree on: a repeated
// field and half a surrogate pair.
func parseJSON(text string) (*node, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the JSON is not UTF-8 or UTF-16; save it as UTF-8")
	}
	p := jsonParser{text: text, decoder: jsontext.NewDecoder(strings.NewReader(text))}
	root := new(node)
	if err := p.fill(root); err != nil {
		return nil, err
	}
	if rest := strings.TrimSpace(text[p.decoder.InputOffset():]); rest != "" {
		return nil, fmt.Errorf("%.16q follows the JSON object, and a request has only one", rest)
	}
	return root, nil
}

type jsonParser struct {
	text    string
	decoder *jsontext.Decoder
	values  int
}

var surrogate = regexp.MustCompile(`^\\u[dD][89a-fA-F][[:xdigit:]]{2}`)

func (p *jsonParser) next(within *node) (jsontext.Token, error) {
	token, err := p.decoder.ReadToken()
	bad, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return token, within.errorf("the JSON is cut short")
	case !isSyntax:
		return token, err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return token, within.field(bad.JSONPointer.LastToken()).errorf("the field is given twice")
	}
	if half := surrogate.FindString(p.text[bad.ByteOffset:]); half != "" {
		return token, within.errorf("%s is half a surrogate pair, which has no UTF-8 form", half)
	}
	return token, within.errorf("bad JSON on line %d: %w", 1+strings.Count(p.text[:bad.ByteOffset], "\n"), bad.Err)
}

func (p *jsonParser) fill(n *node) error {
	if p.values++; p.values > maxValues {
		return n.errorf("the JSON has more than %d values", maxValues)
	}
	token, err := p.next(n)
	if err != nil {
		return err
	}
	switch token.Kind() {
	case jsontext.KindString:
		n.token = token.String()
	case jsontext.KindNumber:
		n.token = number(token.String())
	case jsontext.KindTrue, jsontext.KindFalse:
		n.token = token.Bool()
	case jsontext.KindBeginObject:
		n.token, n.fields = token.Kind(), map[string]*node{}
		return p.fillChildren(n, jsontext.KindEndObject)
	case jsontext.KindBeginArray:
		n.token = token.Kind()
		return p.fillChildren(n, jsontext.KindEndArray)
	}
	return nil
}

func (p *jsonParser) fillChildren(n *node, end jsontext.Kind) error {
	if p.decoder.StackDepth() > maxDepth {
		return n.errorf("the JSON is nested more than %d deep", maxDepth)
	}
	for p.decoder.PeekKind() != end {
		child := &node{parent: n, step: fmt.Sprintf("[%d]", len(n.items))}
		if n.fields == nil {
			n.items = append(n.items, child)
		} else {
			token, err := p.next(n)
			if err != nil {
				return err
			}
			name := token.String()
			child = n.field(name)
			n.names, n.fields[name] = append(n.names, name), child
		}
		if err := p.fill(child); err != nil {
			return err
		}
	}
	_, err := p.next(n)
	return err
}
