package miniscript

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Terms reads what the descriptor around a script defines. Each method takes an
// offset into the text, and returns the one after the term.
type Terms interface {
	Key(at int) (end int, err error)
	// Number reads one below 2³¹. field names it in an error.
	Number(at int, field string) (value uint32, end int, err error)
}

type parser struct {
	builder
	terms  Terms
	source string
	// at stays at the first error, and malleableAt is where that flaw is.
	at, malleableAt int
	// written is the text since the last key.
	written strings.Builder
}

// Parse reads one expression from an offset of a text without blanks, and returns
// the offset after it, or that of the error. It refuses what Bitcoin Core does not
// call sane, but for repeated keys: see [Script.MayRepeatKeys]. As a whole script,
// it also takes sortedmulti() and sortedmulti_a().
func Parse(text string, at int, c Context, terms Terms) (s *Script, end int, err error) {
	p := parse(text, at, c, terms)
	if p.err != nil {
		return nil, p.at, p.err
	}
	if err := p.checkWhole(); err != nil {
		if errors.Is(err, p.malleable) {
			at = p.malleableAt
		}
		return nil, at, err
	}
	if err := p.checkSanity(); err != nil {
		return nil, at, err
	}
	return new(p.Script), p.at, nil
}

func parse(text string, at int, c Context, terms Terms) *parser {
	p := &parser{builder: builder{Script: Script{context: c}}, terms: terms, source: text, at: at}
	p.root = p.expression(0)
	p.text = append(p.text, p.written.String())
	return p
}

// Text writes a parsed script as it came, but for the spelling of numbers and hashes.
func (s *Script) Text(key func(place int) string) string {
	var text strings.Builder
	for place, part := range s.text {
		if text.WriteString(part); place < len(s.keys) {
			text.WriteString(key(place))
		}
	}
	return text.String()
}

func (p *parser) takes(mark string) bool {
	seen := p.err == nil && strings.HasPrefix(p.source[p.at:], mark)
	if seen {
		p.at += len(mark)
		p.written.WriteString(mark)
	}
	return seen
}

func (p *parser) expect(mark, verb, name string) {
	switch {
	case p.takes(mark) || p.err != nil:
	case p.at == len(p.source):
		p.fail(fmt.Errorf("the text ends where %q should %s %s()", mark, verb, name))
	default:
		p.fail(fmt.Errorf("found %q where %q should %s %s()", p.source[p.at:p.at+1], mark, verb, name))
	}
}

// word returns the letters and digits ahead, without taking them.
func (p *parser) word() string {
	rest := p.source[p.at:]
	return rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(c rune) bool {
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}))]
}

// expression counts each wrapper as a level.
func (p *parser) expression(depth int) *node {
	if p.err != nil {
		return new(node)
	}
	start, wrappers := p.at, p.word()
	if wrappers == "" || !p.takes(wrappers+":") {
		wrappers = ""
	}
	if depth += len(wrappers); depth >= maxDepth {
		return p.fail(errTooDeep)
	}
	n := p.function(depth)
	for i := len(wrappers) - 1; i >= 0; i-- {
		n = p.blame(start+i, func() *node { return p.wrap(wrappers[i], n) })
	}
	return n
}

// blame puts whatever is wrong with a new node at its start.
func (p *parser) blame(start int, build func() *node) *node {
	if p.err != nil {
		return new(node)
	}
	if p.malleable == nil {
		p.malleableAt = start
	}
	n := build()
	if p.err != nil {
		p.at = start
	}
	return n
}

func (p *parser) wrap(letter byte, n *node) *node {
	switch letter {
	case 't':
		return p.join(andV, n, p.join(always))
	case 'l':
		return p.join(orI, p.join(never), n)
	case 'u':
		return p.join(orI, n, p.join(never))
	}
	if i := slices.Index(names[wrapA:], string(letter)); i >= 0 {
		return p.join(wrapA+fragment(i), n)
	}
	return p.fail(fmt.Errorf("%q is none of the wrappers a, s, c, t, d, v, j, n, l and u", letter))
}

var shorthands = map[string]fragment{"pk": pkK, "pkh": pkH, "and_n": andOr, "sortedmulti": multi, "sortedmulti_a": multiA}

func (p *parser) function(depth int) *node {
	start, name := p.at, p.word()
	f, isShorthand := shorthands[name]
	if i := slices.Index(names[:wrapA], name); i >= 0 {
		f = fragment(i)
	} else if !isShorthand {
		return p.fail(errUnknown(name))
	}
	if strings.HasPrefix(name, "sorted") {
		if p.sorted = true; depth > 0 {
			return p.fail(fmt.Errorf("%s() must be the whole script; inside another, write %v", name, f))
		}
	}
	n := &node{fragment: f}
	if p.takes(name); f > always {
		p.expect("(", "open", name)
		p.arguments(n, name, depth)
		p.expect(")", "close", name)
	}
	return p.blame(start, func() *node {
		if name == "pk" || name == "pkh" {
			return p.join(wrapC, p.add(n))
		}
		return p.add(n)
	})
}

// errUnknown quotes no long word, which could be a private key.
func errUnknown(name string) error {
	const longestName = 16
	if name == "" || len(name) > longestName {
		return errors.New("a script must start here, such as pk(KEY)")
	}
	if name == "musig" {
		return errors.New("musig() is a key and no script, and is allowed only in tr() and rawtr()")
	}
	return fmt.Errorf("%s() is no fragment of miniscript", name)
}

func (p *parser) arguments(n *node, name string, depth int) {
	switch n.fragment {
	case pkK, pkH:
		p.key(n)
	case older, after:
		p.lock(n, name)
	case multi, multiA:
		for n.number = p.number("the threshold"); p.takes(","); {
			p.key(n)
		}
	case thresh:
		for n.number = p.number("the threshold"); p.takes(","); {
			n.subs = append(n.subs, p.expression(depth+1))
		}
	case sha256Of, hash256Of, ripemd160Of, hash160Of:
		p.digest(n)
	default:
		n.subs = []*node{p.expression(depth + 1)}
		for len(n.subs) < len(requirements[n.fragment]) {
			if name == "and_n" && len(n.subs) == 2 {
				n.subs = append(n.subs, p.join(never))
				break
			}
			p.expect(",", "part the arguments of", name)
			n.subs = append(n.subs, p.expression(depth+1))
		}
	}
}

func (p *parser) key(n *node) {
	if p.err != nil {
		return
	}
	if n.keyCount() == 0 {
		n.firstKey = len(p.keys)
	}
	p.at, p.err = p.terms.Key(p.at)
	p.keys, p.text = append(p.keys, nil), append(p.text, p.written.String())
	p.written.Reset()
	n.endKey = len(p.keys)
}

func (p *parser) number(field string) (value uint32) {
	if p.err == nil {
		value, p.at, p.err = p.terms.Number(p.at, field)
		p.written.WriteString(strconv.Itoa(int(value)))
	}
	return value
}

func (p *parser) lock(n *node, name string) {
	start := p.at
	n.number = p.number("the lock of " + name + "()")
	if delay := n.number &^ delayInSeconds; p.err == nil && n.fragment == older && (delay == 0 || delay > maxDelay) {
		p.at = start
		p.fail(fmt.Errorf("older(%d) would not wait that long: the network counts only delays from 1 to %d", n.number, maxDelay))
	}
}

func (p *parser) digest(n *node) {
	word, size := p.word(), hashes[n.fragment].size
	digest, err := hex.DecodeString(word)
	if err != nil || len(digest) != size || p.err != nil {
		p.fail(fmt.Errorf("%v takes %d hex digits", n.fragment, 2*size))
		return
	}
	n.digest, p.at = digest, p.at+len(word)
	p.written.WriteString(strings.ToLower(word))
}
