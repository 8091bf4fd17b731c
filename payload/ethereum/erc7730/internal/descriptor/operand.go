package descriptor

import (
	"errors"
	"strings"

	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// An Operand is a constant, the value at a path, or what a map has for that value.
type Operand struct {
	Constant data.Value
	Path     *data.Path
	Map      data.Table
}

// In returns its value in a call.
func (o Operand) In(call *data.Call, place data.Place) (data.Value, error) {
	if o.Path == nil {
		return o.Constant, nil
	}
	v, err := call.At(*o.Path, place)
	if err != nil || o.Map == nil {
		return v, err
	}
	text, found := o.Map.Find(v)
	if !found {
		return data.Value{}, errors.New("a map of the descriptor has no entry for this call")
	}
	return data.Constant(text), nil
}

// Loops counts the arrays that it goes through.
func (o Operand) Loops() int {
	if o.Path == nil {
		return 0
	}
	return o.Path.Loops()
}

func isReference(text string) bool { return strings.HasPrefix(text, "$.") }

// lookUp follows a path into the merged descriptor.
func (p *parser) lookUp(reference string) any {
	var tree any = p.tree
	for name := range strings.SplitSeq(strings.TrimPrefix(reference, "$."), ".") {
		members, _ := tree.(object)
		if tree = members[name]; tree == nil {
			p.fail("the descriptor has no %.100s", reference)
			break
		}
	}
	return tree
}

func (p *parser) dereference(tree any) any {
	if text, _ := tree.(string); isReference(text) {
		return p.lookUp(text)
	}
	return tree
}

func (p *parser) constant(tree any, name string) string { return p.scalar(p.dereference(tree), name) }

func (p *parser) path(text string, within scope) Operand {
	if isReference(text) {
		return Operand{Constant: data.Constant(p.constant(text, text))}
	}
	path, err := within.group.Follow(within.root, text)
	if p.check(err); err != nil {
		return Operand{}
	}
	return Operand{Path: new(path.Elements())}
}

// operand reads a constant, or a reference to one or to a map.
func (p *parser) operand(tree any, name string, within scope) Operand {
	reference, isMap := tree.(object)
	if !isMap {
		return Operand{Constant: data.Constant(p.constant(tree, name))}
	}
	if !reference.has("map") || !reference.has("keyPath") {
		p.fail("%s must be a constant, or have a map and a keyPath", name)
	}
	o := p.path(p.text(reference, "keyPath"), within)
	if o.Map = p.table(p.text(reference, "map") + ".values"); o.Path == nil {
		p.fail("the keyPath of %s must lead into the call", name)
	}
	return o
}

// table reads an enum, or the values of a map.
func (p *parser) table(reference string) data.Table {
	if table, known := p.tables[reference]; known {
		return table
	}
	table, entries := data.Table{}, typed[object](&p.checker, p.lookUp(reference), reference, "an object, since nothing is fetched")
	if !p.count(len(entries)) {
		return nil
	}
	for _, key := range entries.names() {
		if entries.has(key) {
			p.check(table.Add(key, p.scalar(entries[key], "each of "+reference)))
		}
	}
	if p.err == nil {
		p.tables[reference] = table
	}
	return table
}
