package programs

import (
	"fmt"
)

// The system program's tags.
const (
	createAccount    = 0
	assign           = 1
	transfer         = 2
	createWithSeed   = 3
	withdrawNonce    = 5
	initializeNonce  = 6
	authorizeNonce   = 7
	allocate         = 8
	allocateWithSeed = 9
	assignWithSeed   = 10
	transferWithSeed = 11
	createPrefunded  = 13
)

func (r reading) system(c *call) (s Step) {
	switch tag := c.uint32(); tag {
	case transfer:
		s = r.sendLamports(c.amount(), c.account(0), c.account(1), []string{c.account(0)})
		s.harmless = true
	case transferWithSeed:
		s = r.sendLamports(c.amount(), c.account(0), c.account(2), []string{c.account(1)})
		c.skipSeed()
		c.address()
	case createAccount, createWithSeed, createPrefunded:
		s = r.create(c, tag)
	case assign, assignWithSeed, allocate, allocateWithSeed:
		s = r.assign(c, tag)
	// For a nonce, the network takes any signer among the accounts as the authority.
	case withdrawNonce:
		s = r.sendLamports(c.amount(), c.account(0), c.account(1), c.accountsFrom(0))
	case authorizeNonce:
		s = r.changeAuthority("authorize-nonce", c.accountsFrom(0), "nonce authority", c.account(0), c.address())
	case initializeNonce:
		s = r.initialize("initialize-nonce", "a nonce account", c.account(0), role{"authority", c.address()})
	}
	return s
}

// signer reads who signs for the account: itself, or the base from which a seed derives it.
func (made *creation) signer(c *call) string {
	if !made.isDerived {
		return made.account
	}
	base := c.address()
	c.skipSeed()
	return base
}

func (r reading) create(c *call, tag uint32) Step {
	made, payer := &creation{isDerived: tag == createWithSeed}, ""
	if tag == createPrefunded { // SIMD-0312, in which the payer comes second, if there is one
		made.account, payer = c.account(0), c.account(max(0, min(1, len(c.Accounts)-1)))
		made.holder = made.account
	} else {
		payer, made.account = c.account(0), c.account(1)
	}
	made.parties = []string{payer, made.account, made.signer(c)}
	s := r.sendLamports(c.amount(), payer, made.account, []string{payer})
	made.hasData, made.program = c.uint64() > 0, c.address()
	s.Kind, s.creates = "create-account", made
	s.Words += ", and make it an account of " + programName(made.program)
	return s
}

func (r reading) assign(c *call, tag uint32) Step {
	made := &creation{account: c.account(0), program: System, isDerived: tag == assignWithSeed || tag == allocateWithSeed}
	made.holder = made.signer(c)
	made.parties = []string{made.holder}
	room := ""
	if tag == allocate || tag == allocateWithSeed {
		size := c.amount()
		made.hasData, room = size.Sign() > 0, fmt.Sprintf(", with %s bytes of data", size)
	}
	if tag != allocate {
		made.program = c.address()
	}
	return Step{Kind: "assign-account", creates: made, Words: fmt.Sprintf("make %s an account of %s%s", r.Who(made.account), programName(made.program), room)}
}

func (r reading) initialize(kind, what, account string, roles ...role) Step {
	s := Step{Kind: kind, Words: fmt.Sprintf("initialise %s as %s", account, what), opens: &opening{account: account, roles: roles}}
	for _, role := range roles {
		s.Words += fmt.Sprintf(", whose %s is %s", role.name, r.Who(role.holder))
	}
	return s
}
