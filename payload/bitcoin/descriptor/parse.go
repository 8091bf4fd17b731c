package descriptor

import (
	"fmt"

	"github.com/tutti/tutti/internal/btc/miniscript"
)

type parser struct {
	*scanner
	Descriptor
	keys int
}

// Parse reads a descriptor. Its checksum is optional, and checked if present.
// Blanks, line breaks and a byte-order mark are left out, and a hardened step may
// be marked with h or an apostrophe.
//
// A descriptor has at most [MaxSize] bytes, 1,000 keys, 16 branches, a tree 128
// deep, scripts 400 deep, and 32 steps in each origin and after each key.
func Parse(text string) (*Descriptor, error) {
	s, err := newScanner(text)
	if err != nil {
		return nil, fmt.Errorf("the descriptor: %w", err)
	}
	p := &parser{scanner: s}
	switch p.kind = Type(p.function()); p.kind {
	case WPKH, RawTaproot, Taproot:
		p.key = p.keyExpression()
	case WSH:
		p.script = p.scriptExpression(miniscript.WSH)
	case NestedWSH:
		if !p.takes("wsh(") {
			p.failAt(0, "sh() is not supported, except around wsh()")
		}
		p.script = p.scriptExpression(miniscript.WSH)
		p.expect(")", "close wsh()")
	case "":
		p.failAt(0, "it must start with tr(, rawtr(, wpkh(, wsh( or sh(wsh(")
	default:
		p.failAt(0, "%s() is not supported; tr(), rawtr(), wpkh(), wsh() and sh(wsh()) are", p.kind)
	}
	if p.kind == Taproot && p.takes(",") {
		p.tree = p.subtree(0)
	}
	p.expect(")", "close "+string(p.kind)+"()")
	if p.expectEnd(); p.err != nil {
		return nil, fmt.Errorf("the descriptor, %w", p.err)
	}
	d := p.Descriptor
	d.branches = max(d.branches, 1)
	if len(d.String()) > MaxSize {
		return nil, fmt.Errorf("the descriptor: with its checksum it is longer than %d KiB", MaxSize>>10)
	}
	return &d, nil
}

// parseRecovery makes a leaf of a key expression or multi_a() that stands alone.
func parseRecovery(spender string, blocks uint32) (*scriptExpression, error) {
	s, err := newScanner(spender)
	if err != nil {
		return nil, err
	}
	p, check := &parser{scanner: s, Descriptor: Descriptor{kind: Taproot}}, s.text
	if p.sees("multi_a(") {
		p.scriptExpression(miniscript.Tapscript)
	} else {
		p.keyExpression()
		check = "pk(" + check + ")"
	}
	if p.expectEnd(); p.err != nil {
		return nil, p.err
	}
	p = &parser{scanner: &scanner{text: fmt.Sprintf("and_v(v:%s,older(%d))", check, blocks)}, Descriptor: Descriptor{kind: Taproot}}
	leaf := p.scriptExpression(miniscript.Tapscript)
	return leaf, p.err
}

func (p *parser) subtree(depth int) *tree {
	if depth > maxDepth {
		p.failAt(p.at, "the script tree is more than %d deep", maxDepth)
	}
	if !p.takes("{") {
		return &tree{leaf: p.scriptExpression(miniscript.Tapscript)}
	}
	t := &tree{left: p.subtree(depth + 1)}
	p.expect(",", "part the two halves of {}")
	t.right = p.subtree(depth + 1)
	p.expect("}", "follow the two halves of {}")
	return t
}
