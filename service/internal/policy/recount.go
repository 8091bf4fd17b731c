package policy

import (
	"math/big"
	"slices"

	"github.com/tutti/tutti/payload"
)

// Declare adds which rule allows a request, and what the rules' functions say that it spends.
// Facts that are stored with those still count after the policy has changed.
func (p Policy) Declare(f Facts) Facts {
	if match, _ := p.Judge(f); match != nil {
		f.Rule, f.Declared = match.Rule.Name, match.declared
		return f
	}
	for i := 0; i < len(p) && len(f.Declared) == 0; i++ {
		if p[i].Covers(f.Caller, f.Key) && p[i].onChain(f) {
			f.Declared = p[i].declare(f)
		}
	}
	return f
}

// Recount is for a [Meter] alone. It charges stored facts to the rule that allows them now,
// and to the one that did before, so that tightening a rule frees no limit. It is nil if none does now.
func (p Policy) Recount(f Facts) *Match {
	match, _ := p.Judge(f)
	if match == nil {
		return nil
	}
	match.charge(match.Rule, f, undeclared(f.Declared, match.declared))
	if i := slices.IndexFunc(p, func(r Rule) bool { return r.Name == f.Rule }); i >= 0 && &p[i] != match.Rule && matches(p[i].Keys, f.Key) && p[i].onChain(f) {
		match.chargeAll(&p[i], f)
	}
	return match
}

// hasRival reports whether another rule is for the same key and chain. Only then does the name of a rule matter to [Policy.Recount].
func (p Policy) hasRival(i int) bool {
	for j := range p {
		if j != i && overlap(p[i].Keys, p[j].Keys) && p[i].reaches(p[j].Chains...) {
			return true
		}
	}
	return false
}

// Legacy is for a [Meter] alone. It charges a request that only an earlier policy
// allowed to every rule for its key and chain.
func (p Policy) Legacy(f Facts) *Match {
	match := &Match{amounts: map[*Asset]*big.Int{}}
	for i := range p {
		if rule := &p[i]; matches(rule.Keys, f.Key) && rule.onChain(f) {
			match.chargeAll(rule, f)
		}
	}
	return match
}

func (p *Match) chargeAll(r *Rule, f Facts) {
	declared := slices.Concat(f.Declared, undeclared(r.declare(f), f.Declared))
	decoded := slices.DeleteFunc(slices.Clone(f.Effects), func(e payload.Effect) bool { return isValueOf(declared, e) })
	p.charge(r, f, slices.Concat(decoded, declared, []payload.Effect{{Amount: f.Fee}}))
}

// undeclared returns the spends of those invocations that have none among the others.
func undeclared(spends, others []payload.Effect) []payload.Effect {
	has := map[int]bool{}
	for _, spend := range others {
		has[spend.Invocation] = true
	}
	return slices.DeleteFunc(slices.Clone(spends), func(spend payload.Effect) bool { return has[spend.Invocation] })
}
