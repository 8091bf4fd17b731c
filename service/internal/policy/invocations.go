package policy

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strings"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/internal/policy/condition"
)

// The calls that every token takes. The last two are also ERC-721's, whose number is an id.
const (
	tokenTransfer     = "transfer(address,uint256)"
	tokenTransferFrom = "transferFrom(address,address,uint256)"
	tokenApprove      = "approve(address,uint256)"
)

// The functions of wrapped ether.
const (
	wrap   = "deposit()"
	unwrap = "withdraw(uint256)"
)

func (r Rule) namesFunctions() bool { return len(r.Functions)+len(r.TypedData) > 0 }

// naming visits the rule's functions that an invocation is of.
func (r *Rule) naming(call *payload.Invocation) iter.Seq[*Function] {
	return func(yield func(*Function) bool) {
		for _, functions := range [][]Function{r.Functions, r.TypedData} {
			for i := range functions {
				if functions[i].names(call) && !yield(&functions[i]) {
					return
				}
			}
		}
	}
}

// judgeInvocations returns the function that allows each, by its number, and adds what those spend to the match.
func (r *Rule) judgeInvocations(f Facts, match *Match) (named map[int]*Function, reason string) {
	if len(f.Invocations) > 0 {
		named = map[int]*Function{}
	}
	budget := new(condition.Budget)
	for i := range f.Invocations {
		call := &f.Invocations[i]
		for function := range r.naming(call) {
			spent, err := function.compiled.allow(f.Account, call, budget)
			if err == nil {
				named[i+1], match.declared, reason = function, append(match.declared, numbered(spent, i+1)...), ""
				break
			}
			reason = cmp.Or(reason, fmt.Sprintf("%s: %v", describe(function.compiled.name, call), err))
		}
		if named[i+1] == nil {
			reason = cmp.Or(reason, r.judgeUnnamed(call))
		}
		if reason != "" {
			return nil, reason
		}
	}
	return named, ""
}

// isRestated holds for a decoded transfer in whose place a function's own account of it stands.
func isRestated(effect payload.Effect, named *Function, declared []payload.Effect) bool {
	return named != nil && (effect.Asset != "" && named.compiled.replacesBuiltIn || isValueOf(declared, effect))
}

// isValueOf holds for the coin that a call pays, if its spends account for all of that.
func isValueOf(declared []payload.Effect, effect payload.Effect) bool {
	if effect.Asset != "" || effect.Amount == nil {
		return false
	}
	coin := new(big.Int)
	for _, spend := range declared {
		if spend.Invocation == effect.Invocation && spend.Asset == "" && spend.Owner == effect.Owner {
			coin.Add(coin, spend.Amount)
		}
	}
	return coin.Sign() > 0 && coin.Cmp(effect.Amount) >= 0
}

func numbered(effects []payload.Effect, invocation int) []payload.Effect {
	for i := range effects {
		effects[i].Invocation = invocation
	}
	return effects
}

// declare returns what the rule's functions say that a request spends, whether or not their conditions hold.
func (r *Rule) declare(f Facts) (declared []payload.Effect) {
	budget := new(condition.Budget)
	for i := range f.Invocations {
		for function := range r.naming(&f.Invocations[i]) {
			if len(function.Spends) == 0 {
				continue
			}
			if in, err := function.compiled.input(f.Account, &f.Invocations[i]); err == nil {
				if spent, _ := function.compiled.spent(in, budget); len(spent) > 0 {
					declared = append(declared, numbered(spent, i+1)...)
					break
				}
			}
		}
	}
	return declared
}

// judgeUnnamed is for the calls whose effects do not name their contract. Unknown calls and typed data have one that does.
func (r *Rule) judgeUnnamed(call *payload.Invocation) string {
	name, _, _ := strings.Cut(call.Function, "(")
	switch isToken := slices.Contains([]string{tokenTransfer, tokenTransferFrom, tokenApprove}, call.Function); {
	case !call.Known || call.IsTypedData() || len(call.Data) == 0, isToken && !r.namesFunctions():
		return ""
	case !r.allows(payload.Call):
		return fmt.Sprintf("it neither names %s, nor allows %q", describe(name, call), payload.Call)
	case !isToken && !matches(r.To, call.Contract):
		return fmt.Sprintf("it does not name %s, and that contract is not among those in to", describe(name, call))
	}
	return ""
}

func describe(name string, call *payload.Invocation) string {
	switch {
	case call.IsTypedData():
		return fmt.Sprintf("the typed data %.64q for %s", name, cmp.Or(call.Contract, "any contract"))
	case call.Contract == "":
		return "the constructor"
	}
	return fmt.Sprintf("the function %s of %s", name, call.Contract)
}
