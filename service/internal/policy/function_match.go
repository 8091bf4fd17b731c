package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/internal/policy/condition"
)

// names reports whether the invocation is of this function, whatever its arguments.
func (f *Function) names(call *payload.Invocation) bool {
	c := f.compiled
	switch {
	case c == nil || call.Delegated || call.IsTypedData() != (f.Type != ""):
		return false
	case c.isConstructor():
		return call.Contract == ""
	case call.IsTypedData():
		return call.Function == c.encoded && matches(f.Contracts, call.Contract)
	}
	return call.Contract != "" && bytes.HasPrefix(call.Data, c.selector) && matches(f.Contracts, call.Contract)
}

// input decodes the arguments as strictly as those of a function that is built in.
func (c *compiledFunction) input(account string, call *payload.Invocation) (in condition.Input, err error) {
	if c.isBuiltIn && !call.Known {
		return in, errors.New("it is not in the form that is built in")
	}
	in.Value = call.Value
	in.Account, _ = eth.ParseAddress(account)
	in.Sender, _ = eth.ParseAddress(call.Sender)
	in.Contract, _ = eth.ParseAddress(call.Contract) // zero if there is none
	if c.isConstructor() {
		in.Args = abi.Value{Type: c.args, Items: []abi.Value{{Type: c.args.Fields[0].Type, Word: eth.Keccak(call.Data)}}}
		return in, nil
	}
	in.Args, err = abi.Decode(c.args, call.Data[len(c.selector):])
	return in, err
}

// allow returns what the invocation spends, or why this function does not allow it.
func (c *compiledFunction) allow(account string, call *payload.Invocation, budget *condition.Budget) ([]payload.Effect, error) {
	in, err := c.input(account, call)
	if err != nil {
		return nil, err
	}
	if c.when != nil {
		if holds, err := c.when.Eval(in, budget); err != nil {
			return nil, fmt.Errorf("its condition cannot be decided: %.200s", err.Error())
		} else if !holds {
			return nil, errors.New("its condition does not hold")
		}
	}
	return c.spent(in, budget)
}

func (c *compiledFunction) spent(in condition.Input, budget *condition.Budget) (effects []payload.Effect, _ error) {
	for _, spend := range c.spends {
		effect := payload.Effect{Action: payload.Transfer}
		var amountErr, assetErr, toErr error
		if effect.Amount, amountErr = spend.amount.Eval(in, budget); amountErr == nil && effect.Amount.Sign() < 0 {
			amountErr = errors.New("an amount is negative")
		}
		effect.Asset, assetErr = addressText(spend.asset, in, budget)
		effect.To, toErr = addressText(spend.to, in, budget)
		if err := cmp.Or(amountErr, assetErr, toErr); err != nil {
			return nil, fmt.Errorf("its spends cannot be counted: %.200s", err.Error())
		}
		if in.Sender != in.Account {
			effect.Owner = in.Sender.String()
		}
		effects = append(effects, effect)
	}
	return effects, nil
}

func addressText(e *condition.Expression[eth.Address], in condition.Input, budget *condition.Budget) (string, error) {
	if e == nil {
		return "", nil
	}
	a, err := e.Eval(in, budget)
	return a.String(), err
}
