package descriptor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// A Field says how to show or check a value, or is a group of fields. Those that are never shown are dropped.
type Field struct {
	Label, Separator string
	Source           Operand

	Format string
	// Params are named without the ending Path. Few of them can have more than one operand.
	Params map[string][]Operand
	Enum   data.Table
	// Encrypted, unless it is empty, stands in for a value that cannot be read.
	Encrypted string
	// IfNotIn hides the values in it. MustMatch hides all, and refuses those that are not in it.
	IfNotIn, MustMatch data.Table

	Group   []*Field
	Bundled bool
}

// A scope is where the paths of a field start.
type scope struct {
	root, group data.Path
	excluded    []data.Path
}

func (p *parser) fields(parent object, within scope) (fields []*Field) {
	for _, spec := range p.objects(parent, "fields") {
		if !p.count(1) {
			return nil
		}
		if f := p.field(spec, within); p.err != nil {
			if name := cmp.Or(pathOf(spec), f.Label); name != "" {
				p.err = fmt.Errorf("the field %.64q: %w", name, p.err)
			}
		} else if f.Format != "" || f.MustMatch != nil || len(f.Group) > 0 {
			fields = append(fields, f)
		}
	}
	return fields
}

// field leaves the format empty if there is nothing to show.
func (p *parser) field(spec object, within scope) *Field {
	if reference := p.text(spec, "$ref"); reference != "" {
		definition := typed[object](&p.checker, p.lookUp(reference), reference, "an object")
		if definition.has("fields") || definition.has("$ref") {
			p.fail("%.100s must be a field by itself", reference)
		}
		if p.count(size(definition)) {
			spec = merge(definition, spec)
		}
	}
	f := &Field{Label: p.constant(p.text(spec, "label"), "label"), Separator: p.text(spec, "separator")}
	if !p.visibility(f, spec["visible"]) {
		return f
	}
	if spec.has("fields") {
		p.group(f, spec, within)
		return f
	}
	switch {
	case spec.has("path") == spec.has("value"):
		p.fail("it must have either a path or a value")
	case spec.has("path"):
		f.Source = p.path(p.text(spec, "path"), within)
	default:
		f.Source = p.operand(spec["value"], "value", within)
	}
	if p.err != nil || f.MustMatch != nil || f.Source.Path != nil && slices.ContainsFunc(within.excluded, f.Source.Path.Within) {
		return f
	}
	if encryption := p.object(spec, "encryption"); encryption != nil {
		f.Encrypted = cmp.Or(p.text(encryption, "fallbackLabel"), "[Encrypted]")
	}
	f.Label, f.Format = cmp.Or(f.Label, pathOf(spec)), cmp.Or(p.text(spec, "format"), "raw")
	p.params(f, p.object(spec, "params"), within)
	return f
}

// size counts the members that merging with it copies.
func size(o object) int {
	count := len(o)
	for _, member := range o {
		if inner, is := member.(object); is {
			count += size(inner)
		}
	}
	return count
}

func (p *parser) group(f *Field, spec object, within scope) {
	if spec.has("path") {
		path, err := within.group.Follow(within.root, p.text(spec, "path"))
		p.check(err)
		f.Source.Path, within.group = &path, path
	}
	iteration := p.text(spec, "iteration")
	if f.Bundled = iteration == "bundled"; !f.Bundled && iteration != "" && iteration != "sequential" {
		p.fail("iteration must be sequential or bundled")
	}
	if f.IfNotIn != nil || f.MustMatch != nil {
		p.fail("a group has no value for a rule of visible to test")
	}
	f.Group = p.fields(spec, within)
}

// visibility is false for a field that is neither shown nor checked.
func (p *parser) visibility(f *Field, rule any) bool {
	if rules, is := rule.(object); is && len(rules) == 1 {
		switch name := rules.names()[0]; name {
		case "ifNotIn":
			f.IfNotIn = p.set(rules, name)
			return true
		case "mustMatch":
			f.MustMatch = p.set(rules, name)
			return true
		}
	}
	word, _ := rule.(string)
	if rule != nil && word != "always" && word != "optional" && word != "never" {
		p.fail("visible must be always, optional, never, or one rule of ifNotIn and mustMatch")
	}
	return word != "never"
}

func (p *parser) set(rules object, name string) data.Table {
	set := data.Table{}
	for _, item := range p.list(rules, name) {
		if p.count(1) && item != nil { // No value of a call is null.
			p.check(set.Add(p.constant(item, "each of "+name), ""))
		}
	}
	return set
}
