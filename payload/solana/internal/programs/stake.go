package programs

import (
	"fmt"

	"github.com/tutti/tutti/payload"
)

// The stake program's tags.
const (
	initializeStake          = 0
	authorize                = 1
	delegate                 = 2
	split                    = 3
	withdraw                 = 4
	deactivate               = 5
	setLockup                = 6
	merge                    = 7
	authorizeWithSeed        = 8
	initializeChecked        = 9
	authorizeChecked         = 10
	authorizeCheckedWithSeed = 11
	setLockupChecked         = 12
	deactivateDelinquent     = 14
	moveStake                = 16
	moveLamports             = 17
)

const stakeAccountSize = 200

// stake takes every account for a possible authority, as the program mostly does.
func (r reading) stake(c *call) (s Step) {
	account := c.account(0)
	manage := func(kind, validator, format string, args ...any) Step {
		s := Step{Kind: kind, Words: fmt.Sprintf(format, args...)}
		r.add(&s, c.accountsFrom(0), payload.Effect{Action: payload.Stake, To: validator})
		return s
	}
	switch tag := c.uint32(); tag {
	case initializeStake, initializeChecked:
		s = r.initializeStake(c, tag == initializeChecked)
	case authorize, authorizeWithSeed, authorizeChecked, authorizeCheckedWithSeed:
		if s = r.authorizeStake(c, tag); len(s.Effects) == 0 && !s.ByOthers {
			s = manage(s.Kind, "", "%s", s.Words)
		}
	case setLockup, setLockupChecked:
		s = r.setLockup(c, tag == setLockupChecked)
	case delegate:
		s = manage("delegate-stake", c.account(1), "delegate the stake in %s to the validator with the vote account %s", account, r.Who(c.account(1)))
	case deactivate:
		s = manage("deactivate-stake", "", "deactivate the stake in %s", account)
	case deactivateDelinquent:
		s = manage("deactivate-stake", "", "deactivate the stake in %s, whose validator has stopped voting", account)
	case split:
		// An account that has no authorities signs for itself, and leaves what is split off to anyone.
		c.require(!r.isKey(account))
		s = manage("split-stake", "", "split %s off the stake in %s into %s, which gets the same authorities and lockup", SOL(c.amount()), account, c.account(1))
		s.opens = &opening{account: c.account(1), inherits: true}
	case merge:
		s = manage("merge-stake", account, "merge the stake account %s into %s, which must have the same authorities", c.account(1), account)
		// Anyone can make the key a gift of stake that is activating, and what is merged into it joins its delegation.
		if !s.ByOthers {
			s.warn("may DELEGATE what %s holds to the validator of %s, which only the chain shows", c.account(1), account)
		}
	case moveStake, moveLamports:
		s = manage("move-stake", "", "move %s from the stake account %s to %s, which must have the same authorities", SOL(c.amount()), account, c.account(1))
	case withdraw:
		amount, to := c.amount(), c.account(1)
		s = manage("withdraw-stake", "", "withdraw %s from the stake account %s to %s", SOL(amount), account, r.Who(to))
		if !r.isKey(to) {
			r.add(&s, c.accountsFrom(0), payload.Effect{Action: payload.Transfer, To: to, Amount: amount})
		}
	}
	return s
}
