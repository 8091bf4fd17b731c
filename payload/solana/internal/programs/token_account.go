package programs

import (
	"fmt"

	"github.com/tutti/tutti/payload"
)

// The token programs' tags that take no amount of a token.
const (
	initializeMint     = 0
	initializeAccount  = 1
	revoke             = 5
	setAuthority       = 6
	closeAccount       = 9
	initializeAccount2 = 16
	syncNative         = 17
	initializeAccount3 = 18
	initializeMint2    = 20
	fixOwner           = 22
	withdrawExcess     = 38
	unwrapLamports     = 45
)

const fixOwnerKind = "fix-token-owner"

// tokenRoles is in the order of SetAuthority's types. All but the first four are Token-2022's.
var tokenRoles = []string{
	"mint authority", "freeze authority", "owner", "close authority", "transfer-fee authority", "collector of withheld fees",
	"mint's close authority", "interest-rate authority", "permanent delegate", "confidential-transfer authority", "transfer-hook authority",
	"confidential-fee authority", "metadata-pointer authority", "group-pointer authority", "member-pointer authority",
	"scaling authority", "pause authority", "burn authority",
}

func (r reading) tokenAccount(c *call, tag byte) (s Step) {
	account := c.account(0)
	opened := func(owner string) Step {
		return r.initialize("initialize-token-account", "an account for the token "+r.mint(c.account(1)), account, role{"owner", owner})
	}
	switch tag {
	case initializeAccount:
		s = opened(c.account(2))
	case initializeAccount2, initializeAccount3:
		s = opened(c.address())
	case initializeMint, initializeMint2:
		what, roles := fmt.Sprintf("a token with %d decimals", c.byte()), []role{{tokenRoles[0], c.address()}}
		if freezer := c.lastAddress(); freezer != "" {
			roles = append(roles, role{tokenRoles[1], freezer})
		}
		s = r.initialize("initialize-mint", what, account, roles...)
	case fixOwner:
		s = Step{Kind: fixOwnerKind, harmless: true, Words: "fix the owner of the new token account " + account + " for good"}
	case syncNative:
		s = Step{Kind: "wrap", harmless: true, Words: "wrap the SOL that the token account " + account + " has been sent"}
	case revoke:
		s = Step{Kind: "token-revocation", harmless: true, Words: "end the approval on the token account " + account}
	case setAuthority:
		s = r.setAuthority(c)
	case closeAccount:
		s = r.sweep(c, "close-token-account", "close the token account "+account+", and send", "its rent and all its wrapped SOL")
	case withdrawExcess:
		s = r.sweep(c, "withdraw-excess", "take from "+account+", and send", "all its SOL above its rent")
	case unwrapLamports:
		s = r.unwrap(c)
	}
	return s
}

func (r reading) setAuthority(c *call) Step {
	const kind = "set-authority"
	which, to := int(c.byte()), c.lastAddress()
	if which >= len(tokenRoles) {
		return Step{}
	}
	if to != "" {
		return r.changeAuthority(kind, c.accountsFrom(1), tokenRoles[which], c.account(0), to)
	}
	// The key may be giving up an account that is someone else's to close, or a mint's supply.
	s := Step{Kind: kind, Words: fmt.Sprintf("GIVE UP: leave %s with no %s", c.account(0), tokenRoles[which])}
	if r.add(&s, c.accountsFrom(1), payload.Effect{Action: payload.Handover}) {
		s.warn("GIVES UP the rights of the %s of %s, which may be for good", tokenRoles[which], c.account(0))
	}
	return s
}

// sweep is for an instruction that moves whatever is there.
func (r reading) sweep(c *call, kind, verb, what string) Step {
	to, authorities := c.account(1), c.accountsFrom(2)
	s := Step{Kind: kind, Words: fmt.Sprintf("%s %s to %s", verb, what, r.Who(to))}
	if !r.isKey(to) {
		r.handOver(&s, authorities, "the SOL in "+c.account(0), to)
	}
	return s
}

func (r reading) unwrap(c *call) Step {
	const kind = "unwrap"
	if !c.has() {
		return r.sweep(c, kind, "unwrap the token account "+c.account(0)+", and send", "all its wrapped SOL")
	}
	amount, to, authorities := c.amount(), c.account(1), c.accountsFrom(2)
	s := Step{Kind: kind, Words: fmt.Sprintf("unwrap %s from the token account %s, and send it to %s", SOL(amount), c.account(0), r.Who(to))}
	if !r.isKey(to) {
		r.add(&s, authorities, payload.Effect{Action: payload.Transfer, To: to, Amount: amount})
	}
	return s
}

// A Token-2022 account grows with its mint's extensions, which are not in the
// message, so its size here is a generous allowance.
var tokenAccountSizes = map[string]int64{Token: 165, Token2022: 512}

// createAssociated counts the rent as a transfer, since the new account's owner can take it out.
func (r reading) createAssociated(c *call) Step {
	if len(c.rest) > 0 {
		c.has() // 1 allows that the account exists, if the wallet still owns it
	}
	payer, account, wallet := c.account(0), c.account(1), c.account(2)
	size, isKnown := tokenAccountSizes[c.account(5)]
	c.require(isKnown)
	s := Step{Kind: "create-token-account", harmless: true, Words: fmt.Sprintf("create the token account %s of the wallet %s for the token %s, with up to %s of rent from %s",
		account, r.Who(wallet), r.mint(c.account(3)), SOL(maxRent(size)), r.Who(payer))}
	r.add(&s, []string{payer}, payload.Effect{Action: payload.Transfer, To: account, Amount: maxRent(size)})
	if r.isKey(wallet) {
		s.proves = account
	}
	return s
}
