package programs

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/tutti/tutti/payload"
)

// A Step is what one instruction does.
type Step struct {
	Kind, Words string
	// Effects has only those that the key's signature may allow.
	Effects []payload.Effect
	// Payment is the amount that it states, whoever pays it.
	Payment *payload.Effect
	// Warnings each complete "instruction 1".
	Warnings []string
	// ByOthers says that it has an effect which needs no signature of the key.
	ByOthers bool

	// creates is an account that it gives to a program, and opens one that it gives its first authorities.
	creates *creation
	opens   *opening
	// proves is an account that is the key's alone once the step has run.
	proves string
	// harmless says that it can neither close its accounts nor change whose they are.
	harmless bool
}

func (s *Step) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// callUnknown counts for every signer.
func (s *Step) callUnknown(program string) {
	s.Effects = append(s.Effects, payload.Effect{Action: payload.Call, To: program})
	s.warn("is unknown, wholly or in part: it could do anything that its signers can")
}

// isKey is never true when there is no key, and mayBeKey always.
func (r reading) isKey(address string) bool { return r.key != "" && address == r.key }

func (r reading) mayBeKey(addresses []string) bool {
	return r.key == "" || slices.Contains(addresses, r.key)
}

// add counts an effect if the key is among those whose signatures may allow it.
func (r reading) add(s *Step, authorities []string, effect payload.Effect) (counts bool) {
	if effect.Amount != nil {
		s.Payment = &effect
	}
	if counts = r.mayBeKey(authorities); counts {
		s.Effects = append(s.Effects, effect)
	} else {
		s.ByOthers = true
	}
	return counts
}

// handOver takes an empty recipient for one that the message does not name.
func (r reading) handOver(s *Step, authorities []string, what, to string) {
	if r.add(s, authorities, payload.Effect{Action: payload.Handover, To: to}) {
		recipient := "someone whom it does not name"
		if to != "" {
			recipient = r.Who(to)
		}
		s.warn("HANDS OVER %s to %s; no signer can tell how much that is worth", what, recipient)
	}
}

// changeAuthority loses nothing if the key itself is the new one.
func (r reading) changeAuthority(kind string, authorities []string, role, account, to string) Step {
	what := fmt.Sprintf("the %s of %s", role, account)
	s := Step{Kind: kind, Words: fmt.Sprintf("make %s %s", r.Who(to), what)}
	if !r.isKey(to) {
		s.Words = "HAND OVER: " + s.Words
		r.handOver(&s, authorities, "the rights of "+what, to)
	}
	return s
}

func (r reading) sendLamports(amount *big.Int, from, to string, authorities []string) Step {
	s := Step{Kind: "transfer", Words: fmt.Sprintf("send %s to %s, from %s", SOL(amount), r.Who(to), r.Who(from))}
	r.add(&s, authorities, payload.Effect{Action: payload.Transfer, To: to, Amount: amount})
	return s
}
