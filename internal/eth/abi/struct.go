package abi

import (
	"fmt"
	"strings"
)

// maxStructs bounds how deep types can refer to one another.
const maxStructs = 256

// ParseStruct reads what EIP-712 calls an encoded type, as in "Mail(Person to,string text)Person(address wallet)",
// and returns its first struct as a tuple. A member's name is all that follows its type and one blank.
func ParseStruct(encoded string) (*Type, error) {
	t, err := parseStructs(encoded)
	if err != nil {
		return nil, fmt.Errorf("%.100q is no EIP-712 type such as Mail(address to,string text): %w", encoded, err)
	}
	t.measure()
	return t, nil
}

func parseStructs(encoded string) (first *Type, _ error) {
	definitions := strings.SplitAfterN(encoded, ")", maxStructs+1)
	if last := len(definitions) - 1; len(encoded) > maxTypeText || last == 0 || definitions[last] != "" {
		return nil, fmt.Errorf("it must end with ), and have at most %d structs and %d bytes", maxStructs, maxTypeText)
	}
	structs, bodies := map[string]*Type{}, []string{}
	var ordered []*Type
	for _, definition := range definitions[:len(definitions)-1] {
		name, body, opens := strings.Cut(strings.TrimSuffix(definition, ")"), "(")
		if !opens || name == "" || structs[name] != nil || Elementary(name) != nil {
			return nil, fmt.Errorf("%.64q is no struct with a name of its own", definition)
		}
		structs[name] = &Type{Kind: Tuple, Name: name}
		ordered, bodies = append(ordered, structs[name]), append(bodies, body)
	}
	for i, t := range ordered {
		if bodies[i] == "" {
			continue
		}
		for member := range strings.SplitSeq(bodies[i], ",") {
			field, err := parseMember(member, structs)
			if err != nil {
				return nil, err
			}
			t.Fields = append(t.Fields, field)
		}
	}
	return ordered[0], nil
}

func parseMember(member string, structs map[string]*Type) (f Field, err error) {
	kind, name, named := strings.Cut(member, " ")
	element, _, _ := strings.Cut(kind, "[")
	if f.Name, f.Type = name, structs[element]; f.Type == nil {
		f.Type = Elementary(element)
	}
	if !named || f.Type == nil {
		return f, fmt.Errorf("%.64q is not a known type, one blank and a name", member)
	}
	p := &parser{rest: kind[len(element):]}
	if f.Type, err = p.dimensions(f.Type); err == nil && p.rest != "" {
		err = p.expected("an array's length")
	}
	return f, err
}
