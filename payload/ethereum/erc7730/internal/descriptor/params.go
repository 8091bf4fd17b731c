package descriptor

import (
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

type param struct {
	name       string
	isRequired bool
	isList     bool
	// check finds a wrong constant when the descriptor is read, and not when it is needed.
	check func(data.Value) error
}

func isAddress(v data.Value) error { _, err := v.Address(); return err }
func isNumber(v data.Value) error  { _, err := v.Number(); return err }
func isBytes(v data.Value) error   { _, err := v.Bytes(); return err }

var (
	chainParam = param{name: "chainId", check: isNumber}
	nameParams = []param{{name: "types", isList: true}, {name: "senderAddress", isList: true, check: isAddress}}

	// formatParams leaves out sources, since the signer's own files are the only one.
	formatParams = map[string][]param{
		"raw": nil, "amount": nil, "duration": nil, "chainId": nil, "enum": nil,
		"addressName": nameParams, "interoperableAddressName": nameParams,
		"tokenTicker": {chainParam},
		"date":        {{name: "encoding", isRequired: true}},
		"nftName":     {{name: "collection", isRequired: true, check: isAddress}},
		"unit":        {{name: "base", isRequired: true}, {name: "decimals", check: isNumber}, {name: "prefix"}},
		"tokenAmount": {
			{name: "token", check: isAddress}, {name: "nativeCurrencyAddress", isList: true, check: isAddress},
			{name: "threshold", check: isNumber}, {name: "message"}, chainParam,
		},
		"calldata": {
			{name: "callee", isRequired: true, check: isAddress}, {name: "selector", check: isBytes},
			{name: "amount", check: isNumber}, {name: "spender", check: isAddress}, chainParam,
		},
	}
)

// params ignores those that it does not know, since a minor version may add some.
func (p *parser) params(f *Field, given object, within scope) {
	params, known := formatParams[f.Format]
	if !known {
		p.fail("%.64q is no format of ERC-7730", f.Format)
	}
	if f.Format == "enum" {
		if !given.has("$ref") {
			p.fail("the format enum needs the parameter $ref")
		}
		f.Enum = p.table(p.text(given, "$ref"))
	}
	f.Params = map[string][]Operand{}
	for _, param := range params {
		operands := p.param(param, given, within)
		if len(operands) == 0 && param.isRequired {
			p.fail("the format %s needs the parameter %s", f.Format, param.name)
		}
		for _, o := range operands {
			if o.Loops() > max(f.Source.Loops(), within.group.Loops()) {
				p.fail("%s leads to several values for each that is shown", param.name)
			}
			if o.Path == nil && param.check != nil && p.err == nil {
				if err := param.check(o.Constant); err != nil {
					p.fail("%s: %w", param.name, err)
				}
			}
			f.Params[param.name] = append(f.Params[param.name], o)
		}
	}
}

func (p *parser) param(param param, given object, within scope) (operands []Operand) {
	name, pathName := param.name, param.name+"Path"
	switch {
	case given.has(name) && given.has(pathName):
		p.fail("it has both %s and %s", name, pathName)
	case given.has(pathName):
		return []Operand{p.path(p.text(given, pathName), within)}
	case given.has(name):
		items, isList := p.dereference(given[name]).([]any)
		if !isList || !param.isList {
			items = []any{given[name]}
		}
		for _, item := range items {
			if p.count(1) {
				operands = append(operands, p.operand(item, name, within))
			}
		}
	}
	return operands
}
