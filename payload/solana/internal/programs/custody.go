package programs

import (
	"math/big"
	"slices"

	"github.com/tutti/tutti/payload"
)

// The network has lowered this rate in steps (SIMD-0437), and may return to it (SIMD-0438), so it is an upper bound.
const accountOverhead, rentPerByte = 128, 6_960

func maxRent(size int64) *big.Int { return big.NewInt((accountOverhead + size) * rentPerByte) }

// A creation gives an account to a program, or room for data.
type creation struct {
	account, program string
	hasData          bool
	// isDerived says that a seed gives its address, so that it has no key pair.
	isDerived bool
	// parties pay for it, or sign for its address.
	parties []string
	// holder signs for what the account may hold already. It is empty if the account must be new.
	holder string
}

// An opening says whose an account is from now on. It needs no signature.
type opening struct {
	account string
	roles   []role
	// inherits says that the roles are those of another account, which only the chain shows.
	inherits bool
}

type role struct{ name, holder string }

// followNewAccounts finds who ends up with each. Only the very next step counts
// as its opening: before that, anyone could claim the account, or empty it.
func (r reading) followNewAccounts(steps []Step) {
	madeBy := map[int]*Step{}
	for i := range steps {
		switch s := &steps[i]; {
		case s.creates != nil:
			if next, isOpened := r.openingAfter(steps, i); isOpened {
				madeBy[next] = s
			} else if !isAssignedNext(steps[i:]) {
				r.leaveUnopened(s)
			}
			if r.isKey(s.creates.account) {
				r.handOver(s, s.creates.parties, "this key's own account, with all that is paid to it later,", s.creates.program)
			}
		case s.opens != nil:
			r.open(s, madeBy[i])
		}
	}
}

func (r reading) openingAfter(steps []Step, at int) (next int, found bool) {
	made := steps[at].creates
	for next = at + 1; next < len(steps); next++ {
		if s := steps[next]; s.Kind != fixOwnerKind {
			return next, s.opens != nil && s.opens.account == made.account && r.message.Instructions[next].Program == made.program
		}
	}
	return 0, false
}

// isAssignedNext finds a creation in two steps, of which the second is judged.
func isAssignedNext(steps []Step) bool {
	if len(steps) < 2 || steps[1].creates == nil {
		return false
	}
	first, second := steps[0].creates, steps[1].creates
	return first.program == System && second.program != System && first.account == second.account && first.holder != "" && slices.Equal(first.parties, second.parties)
}

func (r reading) leaveUnopened(s *Step) {
	switch c := s.creates; {
	case r.isKey(c.account), c.program == System && !c.hasData:
	case slices.Contains(assetPrograms, c.program):
		s.Words += "; ANYONE may then claim it, since the next step does not initialise it"
		r.handOver(s, c.parties, "the account "+c.account, "")
	case c.holder != "" && r.mayBeKey([]string{c.holder}):
		r.handOver(s, c.parties, "the account "+c.account, c.program)
	case r.mayBeKey(c.parties):
		s.Effects = append(s.Effects, payload.Effect{Action: payload.Call, To: c.program})
		s.warn("makes an account of the program %s, which alone decides what becomes of its SOL", c.program)
	}
}

// open takes the step that has just made the account, if any.
func (r reading) open(s, made *Step) {
	o, parties := s.opens, []string{r.key}
	if made != nil {
		parties = made.creates.parties
	}
	if o.inherits {
		if made != nil && r.mayBeKey(parties) && r.mayHoldMoreThanRent(made) {
			r.handOver(s, parties, "what "+o.account+" holds before the split", "")
		}
		return
	}
	isKept := true
	for _, role := range o.roles {
		if !r.isKey(role.holder) {
			isKept = false
			r.handOver(s, parties, "the rights of the "+role.name+" of "+o.account, role.holder)
		}
	}
	// The network takes fees from any account of the system program that signs, and a validator keeps them.
	if made != nil && made.creates.program == System && !made.creates.isDerived {
		isKept = false
		s.Words += "; whoever has that account's key pair can spend its SOL on fees"
	}
	// An account that got its data earlier may have been set up in ways that this message does not show.
	if isKept && made != nil && made.creates.hasData {
		made.proves, s.proves = o.account, o.account
	}
}

func (r reading) mayHoldMoreThanRent(made *Step) bool {
	holder := made.creates.holder
	return holder != "" && r.mayBeKey([]string{holder}) || made.Payment != nil && made.Payment.Amount.Cmp(maxRent(stakeAccountSize)) > 0
}

// markDeposits finds the SOL that stays with the key. A proof lasts until a step could close its account.
// It passes over tokens, whose issuer may keep any part of a transfer.
func (r reading) markDeposits(steps []Step) {
	proved := map[string]bool{}
	for i := range steps {
		s := &steps[i]
		if !s.harmless {
			for _, a := range r.message.Instructions[i].Accounts {
				delete(proved, a.Name)
			}
		}
		if s.proves != "" {
			proved[s.proves] = true
		}
		for j, e := range s.Effects {
			if e.Action == payload.Transfer && e.Asset == "" && (proved[e.To] || r.isKey(e.To)) {
				s.Effects[j].Own = true
				s.Words += " (it stays with this key)"
			}
		}
	}
}
