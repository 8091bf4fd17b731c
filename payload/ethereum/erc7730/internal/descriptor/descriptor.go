package descriptor

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// A Descriptor is a file merged with those that it includes.
type Descriptor struct {
	File     string
	Includes []string
	Context
	// Formats are found by a function's selector, or by the encoded type of typed data.
	Formats map[string]*Format
}

// A Format is all that decides how one function or one type of typed data is shown.
type Format struct {
	// Name is the function's or the type's.
	Name      string
	Arguments *abi.Type
	Owner     string
	// Token is the contract itself, if the descriptor says that it is one.
	Token  *payload.Token
	Intent string
	// Sentence is the interpolated intent, or nil if there is none that can be filled in.
	Sentence []Phrase
	Fields   []*Field
}

// parse returns no descriptor and no fault for an interface, which is there to be included.
// A faulty format is left out alone.
func parse(tree object, known signatures) (*Descriptor, []error) {
	p := &parser{tree: tree, signatures: known, tables: map[string]data.Table{}}
	context, isBound := p.context()
	metadata, formats := p.object(tree, "metadata"), p.object(p.object(tree, "display"), "formats")
	owner, token := p.text(metadata, "owner"), p.token(metadata)
	if isBound && len(formats) == 0 {
		p.fail("it has no display.formats")
	}
	if p.err != nil {
		return nil, []error{p.err}
	}
	if !isBound {
		return nil, nil
	}
	d, keys := &Descriptor{Context: context, Formats: map[string]*Format{}}, map[string]string{}
	var faults []error
	for _, key := range formats.names() {
		p.err = nil
		if s := p.signature(key, context.IsTypedData); p.err == nil {
			if other, taken := keys[s.id]; taken {
				return nil, []error{fmt.Errorf("%.100q and %.100q describe the same call", other, key)}
			}
			keys[s.id] = key
			if f := p.format(s, p.object(formats, key)); p.err == nil {
				f.Owner, f.Token, d.Formats[s.id] = owner, token, f
			}
		}
		if errors.Is(p.err, errTooManyParts) {
			return nil, []error{p.err}
		}
		if p.err != nil {
			faults = append(faults, fmt.Errorf("the format %.60q: %w", key, p.err))
		}
	}
	return d, faults
}

// maxParts bounds what references can multiply: the fields of a descriptor, and their parameters.
const maxParts = 50_000

var errTooManyParts = fmt.Errorf("it has more than %d fields and parameters", maxParts)

type parser struct {
	checker
	tree       object
	signatures signatures
	// legacy holds the signatures from a version 1 context, by each key that can stand for them.
	legacy map[string]signature
	tables map[string]data.Table
	parts  int
}

// count reports whether there is room for so many more parts.
func (p *parser) count(parts int) bool {
	if p.parts += parts; p.parts > maxParts {
		p.err = errTooManyParts
	}
	return p.err == nil
}

func (p *parser) token(metadata object) *payload.Token {
	token := p.object(metadata, "token")
	if token == nil {
		return nil
	}
	decimals, err := strconv.ParseUint(p.scalar(token["decimals"], "the token's decimals"), 10, 8)
	if err != nil || p.text(token, "ticker") == "" {
		p.fail("metadata.token needs a ticker, and decimals from 0 to 255")
	}
	return &payload.Token{Name: p.text(token, "name"), Symbol: p.text(token, "ticker"), Decimals: int(decimals)}
}

func (p *parser) format(s signature, format object) *Format {
	root := data.Root(s.arguments)
	within := scope{root: root, group: root}
	for _, item := range p.list(format, "excluded") {
		// A path that leads nowhere excludes nothing.
		if path, err := root.Follow(root, p.scalar(item, "each of excluded")); err == nil && p.count(1) {
			within.excluded = append(within.excluded, path)
		}
	}
	f := &Format{Name: s.name, Arguments: s.arguments, Intent: p.intent(format, s.name), Fields: p.fields(format, within)}
	f.Sentence = p.sentence(p.text(format, "interpolatedIntent"), root, f.Fields)
	return f
}
