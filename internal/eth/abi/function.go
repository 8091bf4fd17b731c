package abi

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/eth"
)

// SelectorSize is the bytes at the start of a call that choose the function.
const SelectorSize = 4

// A Function is a contract's.
type Function struct {
	Name string
	// Inputs is a tuple.
	Inputs *Type
	// Signature is canonical, as in "transfer(address,uint256)".
	Signature string
	Selector  [SelectorSize]byte
}

// ParseFunction reads a signature as Solidity and ethers write it, with or without the names of
// its arguments, as in "transfer(address to, uint256 amount)". Modifiers and results are passed over.
func ParseFunction(text string) (*Function, error) {
	if len(text) > maxTypeText {
		return nil, fmt.Errorf("a function's signature may have %d bytes", maxTypeText)
	}
	p := &parser{rest: text}
	f := &Function{Name: p.word()}
	if f.Name == "function" {
		f.Name = p.word()
	}
	var err error
	if f.Name == "" {
		err = p.expected("the function's name")
	} else if f.Inputs, err = p.tuple(0); err == nil && !modifiers.MatchString(p.rest) {
		err = p.expected("the end")
	}
	if err != nil {
		return nil, fmt.Errorf("%.100q is no signature such as transfer(address to, uint256 amount): %w", text, err)
	}
	f.Inputs.measure()
	f.Signature = f.Name + f.Inputs.String()
	hash := eth.Keccak([]byte(f.Signature))
	f.Selector = [SelectorSize]byte(hash[:])
	return f, nil
}

// Decode reads a call's data, selector included.
func (f *Function) Decode(data []byte) (Value, error) {
	arguments, found := bytes.CutPrefix(data, f.Selector[:])
	if !found {
		return Value{}, fmt.Errorf("it lacks the selector of %s", f.Signature)
	}
	return Decode(f.Inputs, arguments)
}

var (
	leadingWord = regexp.MustCompile(`^\s*([A-Za-z_$][A-Za-z0-9_$]*)`)
	dimension   = regexp.MustCompile(`^\s*\[\s*([1-9][0-9]{0,4})?\s*\]`)
	payable     = regexp.MustCompile(`^\s+payable\b`)
	modifiers   = regexp.MustCompile(`(?s)^(\s*\b(external|public|payable|nonpayable|view|pure|virtual|override)\b)*(\s*returns\s*\(.*\))?[\s;]*$`)

	errTooDeep = fmt.Errorf("it is nested more than %d deep", MaxDepth)
)

type parser struct{ rest string }

func (p *parser) expected(what string) error {
	if rest := strings.TrimSpace(p.rest); rest != "" {
		return fmt.Errorf("%.24q stands in place of %s", rest, what)
	}
	return fmt.Errorf("it ends before %s", what)
}

func (p *parser) word() string {
	match := leadingWord.FindStringSubmatch(p.rest)
	if match == nil {
		return ""
	}
	p.rest = p.rest[len(match[0]):]
	return match[1]
}

func (p *parser) isAt(punctuation string) bool {
	return strings.HasPrefix(strings.TrimLeft(p.rest, " \t\r\n"), punctuation)
}

func (p *parser) take(punctuation string) (found bool) {
	if found = p.isAt(punctuation); found {
		_, p.rest, _ = strings.Cut(p.rest, punctuation)
	}
	return found
}

func (p *parser) tuple(depth int) (*Type, error) {
	if !p.take("(") {
		return nil, p.expected("(")
	}
	t, names := &Type{Kind: Tuple}, map[string]bool{}
	for !p.take(")") {
		if len(t.Fields) > 0 && !p.take(",") {
			return nil, p.expected(", or )")
		}
		field, err := p.field(depth + 1)
		if err != nil {
			return nil, err
		}
		if field.Name != "" && names[field.Name] {
			return nil, fmt.Errorf("two arguments are named %.64s", field.Name)
		}
		t.Fields, names[field.Name] = append(t.Fields, field), true
	}
	if len(t.Fields) == 0 && depth > 0 {
		return nil, errors.New("a tuple needs a member")
	}
	return t, nil
}

func (p *parser) field(depth int) (f Field, err error) {
	if depth > MaxDepth {
		return f, errTooDeep
	}
	switch name := p.word(); {
	case name == "" && !p.isAt("("):
		err = p.expected("a type")
	case name == "" || name == "tuple":
		f.Type, err = p.tuple(depth)
	case name == "address":
		f.Type, p.rest = Elementary(name), p.rest[len(payable.FindString(p.rest)):]
	case name == "uint" || name == "int":
		f.Type = Elementary(name + "256")
	default:
		if f.Type = Elementary(name); f.Type == nil {
			err = fmt.Errorf("%.64s is no type of the ABI; write a struct as its members in brackets, and an enum as uint8", name)
		}
	}
	if err == nil {
		f.Type, err = p.dimensions(f.Type)
	}
	if f.Name = p.word(); f.Name == "memory" || f.Name == "calldata" {
		f.Name = p.word()
	}
	return f, err
}

func (p *parser) dimensions(t *Type) (*Type, error) {
	for range MaxDepth {
		match := dimension.FindStringSubmatch(p.rest)
		if match == nil && p.isAt("[") {
			return nil, p.expected("an array's length from 1 to 99999")
		} else if match == nil {
			return t, nil
		}
		p.rest, t = p.rest[len(match[0]):], &Type{Kind: Array, Elem: t}
		t.Size, _ = strconv.Atoi(match[1]) // 0 if there is none
	}
	return nil, errTooDeep
}
