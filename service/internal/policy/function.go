package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/service/internal/policy/condition"
)

// constructor is the signature by which a rule names the creation of a contract.
const constructor = "constructor"

// A Function is one that a rule allows on some contracts. Typed data is named in the same way, by its Type.
type Function struct {
	Contracts []string `toml:"contracts"`
	Signature string   `toml:"signature"`
	Type      string   `toml:"type"`
	// When is a condition in CEL.
	When string `toml:"when"`
	// Spends says what a function moves, if it is not built in.
	Spends []Spend `toml:"spends"`
	// Uncounted lets it be signed unattended, although no limit counts what it does.
	Uncounted bool `toml:"uncounted"`

	// compiled is set by [Policy.Check].
	compiled *compiledFunction
}

// A Spend is a transfer, in three expressions. Asset may be [Coin], and To is by default the contract.
type Spend struct {
	Asset  string `toml:"asset"`
	Amount string `toml:"amount"`
	To     string `toml:"to"`
}

type compiledFunction struct {
	// name is for messages, and encoded is a canonical signature or an encoded type.
	name, encoded string
	selector      []byte
	args          *abi.Type
	isBuiltIn     bool
	// replacesBuiltIn is for wrapped ether's two functions, whose names vaults use too.
	replacesBuiltIn bool
	when            *condition.Expression[bool]
	spends          []compiledSpend
}

func (c *compiledFunction) isConstructor() bool { return c.encoded == "" }

type compiledSpend struct {
	asset, to *condition.Expression[eth.Address] // either may be nil
	amount    *condition.Expression[*big.Int]
}

// compile returns the setting at fault, if it can tell.
func (f *Function) compile(isTypedData bool) (setting string, err error) {
	c := new(compiledFunction)
	switch {
	case isTypedData && (f.Type == "" || f.Signature != ""):
		return "", errors.New("typed data is named by its type, and has no signature")
	case isTypedData:
		setting, err = "type", c.setType(strings.TrimSpace(f.Type))
	case f.Signature == "" || f.Type != "":
		return "", errors.New("a function is named by its signature, and has no type")
	default:
		setting, err = "signature", c.setSignature(strings.TrimSpace(f.Signature))
	}
	if err != nil {
		return setting, err
	}
	if (c.encoded == wrap || c.encoded == unwrap) && (f.Uncounted || len(f.Spends) > 0) {
		c.isBuiltIn, c.replacesBuiltIn = false, true
	}
	if err := f.checkContracts(c); err != nil {
		return "contracts", err
	}
	switch {
	case len(f.Spends) > 0 && c.isBuiltIn:
		return "spends", fmt.Errorf("%s is built in, so what it spends is counted already", c.name)
	case len(f.Spends) > 0 && f.Uncounted:
		return "uncounted", errors.New("its spends say how to count it, so it is not uncounted")
	case f.When != "" || len(f.Spends) > 0:
		setting, err = c.setExpressions(f)
	}
	f.compiled = c
	return setting, err
}

func (f *Function) checkContracts(c *compiledFunction) error {
	switch {
	case c.isConstructor() && len(f.Contracts) > 0:
		return errors.New("a constructor has no contract yet")
	case !c.isConstructor() && len(f.Contracts) == 0:
		return errors.New(`it needs contracts: their addresses, or "*"`)
	}
	for _, contract := range f.Contracts {
		normal, err := ethereum.NormalizeAddress(contract)
		switch {
		case contract == "*" && (len(f.Spends) > 0 || c.isBuiltIn && strings.HasPrefix(c.name, "swap")):
			return errors.New("what it spends, and for whom, is known only of contracts that you trust, so list them")
		case contract != "*" && !sameName(normal, contract):
			return cmp.Or(err, fmt.Errorf("write %q as %s", contract, normal))
		}
	}
	return nil
}

func (c *compiledFunction) setSignature(text string) (err error) {
	if text == constructor {
		c.name, c.args = constructor, &abi.Type{Kind: abi.Tuple, Fields: []abi.Field{{Name: "codeHash", Type: abi.Elementary("bytes32")}}}
		return nil
	}
	if !strings.Contains(text, "(") {
		if text, err = theOnly(text, ethereum.KnownFunctions(text), "signature, such as deposit(uint256 assets, address receiver)"); err != nil {
			return err
		}
	}
	function, err := abi.ParseFunction(text)
	if err != nil {
		return err
	}
	known := ethereum.KnownFunctions(function.Signature)
	if c.isBuiltIn = len(known) > 0; c.isBuiltIn && !slices.ContainsFunc(function.Inputs.Fields, func(f abi.Field) bool { return f.Name != "" }) {
		function, err = abi.ParseFunction(known[0]) // for the arguments' names
	}
	c.name, c.encoded, c.selector, c.args = function.Name, function.Signature, function.Selector[:], function.Inputs
	return err
}

func (c *compiledFunction) setType(text string) (err error) {
	if !strings.Contains(text, "(") {
		if text, err = theOnly(text, ethereum.KnownTypes(text), "encoded type, as tutti inspect shows it"); err != nil {
			return err
		}
	}
	text = quotedName.ReplaceAllStringFunc(text, func(quoted string) string {
		name, _ := strconv.Unquote(quoted)
		return name
	})
	if c.args, err = abi.ParseStruct(text); err != nil {
		return err
	}
	if c.encoded = abi.EncodeStruct(c.args); len(c.encoded) != len(text) {
		return fmt.Errorf("it has structs that its first does not use, so no typed data has it; put the primary type first, or write %.300s", c.encoded)
	}
	c.name, c.isBuiltIn = c.args.Name, len(ethereum.KnownTypes(c.encoded)) > 0
	return nil
}

// quotedName is how a summary shows one that is no identifier.
var quotedName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func theOnly(name string, known []string, whole string) (string, error) {
	switch len(known) {
	case 0:
		return "", fmt.Errorf("%.64q is not built in, so give its whole %s", name, whole)
	case 1:
		return known[0], nil
	}
	return "", fmt.Errorf("several have the name %s, so give one of %q", name, known)
}

func (c *compiledFunction) setExpressions(f *Function) (setting string, _ error) {
	scope, err := condition.NewScope(c.args, f.Type == "")
	if err == nil && f.When != "" {
		c.when, err = scope.Bool(f.When)
	}
	if err != nil {
		return "when", err
	}
	for i, spend := range f.Spends {
		var s compiledSpend
		if spend.Asset == "" || spend.Amount == "" {
			return "spends", fmt.Errorf("spend %d needs an asset and an amount", i+1)
		}
		part := "amount"
		if s.amount, err = scope.Int(spend.Amount); err == nil && spend.Asset != Coin {
			part = "asset"
			s.asset, err = scope.Address(asExpression(spend.Asset))
		}
		if err == nil && spend.To != "" {
			part = "to"
			s.to, err = scope.Address(asExpression(spend.To))
		}
		if err != nil {
			return "spends", fmt.Errorf("the %s of spend %d: %w", part, i+1, err)
		}
		c.spends = append(c.spends, s)
	}
	return "", nil
}

// asExpression lets an address be written as everywhere else in a rule.
func asExpression(text string) string {
	if strings.HasPrefix(text, "0x") {
		return fmt.Sprintf("address(%q)", text)
	}
	return text
}
