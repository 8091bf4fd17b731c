package data

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/eth/abi"
)

const maxPathSize = 1024

// A Path leads from a call's arguments or its container to a value, or to several if it loops over arrays.
// It is checked against their types, so only lengths can make it fail.
type Path struct {
	inContainer bool
	steps       []step
	// leadsTo is the type of the values.
	leadsTo *abi.Type
}

type step struct {
	kind stepKind
	// from is also the index of a member or an element. Negative ones count from the end.
	from, to int
}

type stepKind int

const (
	member stepKind = iota
	element
	loop
	byteSlice
	length
)

const toEnd = math.MaxInt32

var (
	containerType = &abi.Type{Kind: abi.Tuple, Fields: []abi.Field{
		{Name: "from", Type: addressType}, {Name: "to", Type: addressType},
		{Name: "value", Type: numberType}, {Name: "chainId", Type: numberType},
	}}
	selector = regexp.MustCompile(`^\[(-?[0-9]{1,9})?(?:(:)(-?[0-9]{1,9})?)?\]$`)
)

// Root is the path of the arguments themselves.
func Root(arguments *abi.Type) Path { return Path{leadsTo: arguments} }

// Follow reads a path that starts with "#." at root, one with "@." at the container, and any other at p.
func (p Path) Follow(root Path, text string) (Path, error) {
	if len(text) > maxPathSize {
		return Path{}, fmt.Errorf("a path may have %d bytes", maxPathSize)
	}
	parts := strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, ".[", "["), "[", ".["), ".")
	switch parts[0] {
	case "#":
		p, parts = root, parts[1:]
	case "@":
		p, parts = Path{inContainer: true, leadsTo: containerType}, parts[1:]
	case "":
		parts = parts[1:]
	}
	p.steps = slices.Clone(p.steps)
	for _, part := range parts {
		if err := p.take(part); err != nil {
			return Path{}, fmt.Errorf("the path %.100q: %w", text, err)
		}
	}
	return p, nil
}

// Elements loops over the array that a path ends at, if any.
func (p Path) Elements() Path {
	for p.steps = slices.Clip(p.steps); p.leadsTo.Kind == abi.Array; {
		p.add(step{loop, 0, toEnd}, p.leadsTo.Elem)
	}
	return p
}

func (p *Path) add(s step, leadsTo *abi.Type) { p.steps, p.leadsTo = append(p.steps, s), leadsTo }

func (p *Path) take(part string) error {
	t := p.leadsTo
	if strings.HasPrefix(part, "[") {
		return p.takeSelector(part)
	}
	if i := slices.IndexFunc(t.Fields, func(f abi.Field) bool { return f.Name == part }); i >= 0 && part != "" {
		p.add(step{kind: member, from: i}, t.Fields[i].Type)
		return nil
	}
	if part == "length" && t.Kind == abi.Array {
		p.add(step{kind: length}, numberType)
		return nil
	}
	return fmt.Errorf("%.100s has no member named %.64q", t, part)
}

func (p *Path) takeSelector(part string) error {
	match, t := selector.FindStringSubmatch(part), p.leadsTo
	if match == nil {
		return fmt.Errorf("%.64q is no selector such as [], [0] or [-20:]", part)
	}
	from, _ := strconv.Atoi(match[1]) // 0 if there is none
	to, isIndex := toEnd, match[1] != "" && match[2] == ""
	if match[3] != "" {
		to, _ = strconv.Atoi(match[3])
	} else if isIndex && from != -1 {
		to = from + 1
	}
	switch {
	case t.Kind == abi.Tuple:
		return fmt.Errorf("%.100s is no array", t)
	case t.Kind == abi.Array && isIndex:
		p.add(step{kind: element, from: from}, t.Elem)
	case t.Kind == abi.Array:
		p.add(step{loop, from, to}, t.Elem)
	case t.Kind == abi.String:
		p.add(step{byteSlice, from, to}, stringType)
	default:
		p.add(step{byteSlice, from, to}, bytesType)
	}
	return nil
}

// Loops counts the arrays that it goes through element by element.
func (p Path) Loops() (count int) {
	for _, s := range p.steps {
		if s.kind == loop {
			count++
		}
	}
	return count
}

// IsSender reports whether it is @.from.
func (p Path) IsSender() bool { return p.inContainer && slices.Equal(p.steps, []step{{kind: member}}) }

// Within reports whether it leads to the same values as outer, or to parts of them.
func (p Path) Within(outer Path) bool {
	return p.inContainer == outer.inContainer && len(p.steps) >= len(outer.steps) && slices.Equal(p.steps[:len(outer.steps)], outer.steps)
}

// Equal reports whether both lead to the same values.
func (p Path) Equal(other Path) bool { return len(p.steps) == len(other.steps) && p.Within(other) }
