package ethereum

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/eth/abi"
)

const (
	maxStructs = 64
	maxMembers = 128
	domainType = "EIP712Domain"
)

// standardDomain is in the order that EIP-712 gives.
var standardDomain = []structMember{
	{"name", "string"}, {"version", "string"}, {"chainId", "uint256"}, {"verifyingContract", "address"}, {"salt", "bytes32"},
}

type structMember struct{ name, kind string }

// A schema holds the members of each struct type.
type schema map[string][]structMember

func schemaFromJSON(types *node, unsigned *unsignedFields) (schema, error) {
	if types.fields == nil {
		return nil, types.mustBe("an object")
	}
	if len(types.names) > maxStructs {
		return nil, types.errorf("there are %d, and the limit is %d", len(types.names), maxStructs)
	}
	for _, name := range types.names {
		if err := checkStructName(name); err != nil {
			return nil, types.field(name).errorf("%w", err)
		}
	}
	s := schema{}
	for _, name := range types.names {
		definition := types.field(name)
		items, err := definition.array()
		switch {
		case err != nil:
			return nil, err
		case len(items) > maxMembers:
			return nil, definition.errorf("it has %d members, and the limit is %d", len(items), maxMembers)
		}
		s[name] = []structMember{}
		for _, item := range items {
			unsigned.takeFrom(item, "name", "type")
			if err := s.addMember(name, item, types); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s schema) addMember(owner string, item, types *node) error {
	name, nameErr := item.field("name").text()
	kind, kindErr := item.field("type").text()
	if err := cmp.Or(item.checkObject("name", "type"), nameErr, kindErr); err != nil {
		return err
	}
	if err := cmp.Or(checkMemberName(name), checkMemberType(kind, types)); err != nil {
		return item.errorf("%w", err)
	}
	sameName := func(m structMember) bool { return m.name == name }
	standard := slices.IndexFunc(standardDomain, sameName)
	switch {
	case slices.ContainsFunc(s[owner], sameName):
		return item.errorf("the member %s is declared twice", shownName(name))
	case owner == domainType && standard >= 0 && kind != standardDomain[standard].kind:
		return item.errorf("a domain's %s must have the type %s", name, standardDomain[standard].kind)
	}
	s[owner] = append(s[owner], structMember{name, kind})
	return nil
}

// elementOf strips all array dimensions.
func elementOf(kind string) string {
	element, _, _ := strings.Cut(kind, "[")
	return element
}

// referenced returns a struct's name, and then those of all that it refers to, sorted.
func (s schema) referenced(name string) []string {
	found := map[string]bool{}
	var visit func(string)
	visit = func(owner string) {
		if members, isStruct := s[owner]; isStruct && !found[owner] {
			found[owner] = true
			for _, m := range members {
				visit(elementOf(m.kind))
			}
		}
	}
	visit(name)
	delete(found, name)
	return append([]string{name}, slices.SortedFunc(maps.Keys(found), abi.CompareNames)...)
}

func (s schema) encodeType(name string) string {
	return s.writeType(name, func(name string) string { return name })
}

// shownType is the encoded type for a person to read.
func (s schema) shownType(name string) string { return s.writeType(name, shownName) }

func (s schema) writeType(name string, write func(name string) string) string {
	var encoded strings.Builder
	for _, each := range s.referenced(name) {
		var members []string
		for _, m := range s[each] {
			element := elementOf(m.kind)
			members = append(members, write(element)+m.kind[len(element):]+" "+write(m.name))
		}
		encoded.WriteString(write(each) + "(" + strings.Join(members, ",") + ")")
	}
	return encoded.String()
}
