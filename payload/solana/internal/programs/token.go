package programs

import (
	"fmt"

	"github.com/tutti/tutti/payload"
)

// A tokenForm is an instruction whose tag is followed by an amount.
type tokenForm struct {
	kind string
	// checked says that the mint's decimals follow, which the program holds it to.
	checked bool
	// These are places among the accounts. After the authority come its signers, if it is a multisig account.
	mint, target, authority int
}

const (
	tokenTransfer = "token-transfer"
	tokenApproval = "token-approval"
	tokenMint     = "token-mint"
	tokenBurn     = "token-burn"

	unnamed = -1
	// The extension for transfer fees has tags of its own. Its fee is a part of the amount.
	feeExtension, transferWithFee = 26, 1
)

var tokenForms = map[byte]tokenForm{
	3:            {tokenTransfer, false, unnamed, 1, 2},
	12:           {tokenTransfer, true, 1, 2, 3},
	feeExtension: {tokenTransfer, true, 1, 2, 3},
	4:            {tokenApproval, false, unnamed, 1, 2},
	13:           {tokenApproval, true, 1, 2, 3},
	7:            {tokenMint, false, 0, 1, 2},
	14:           {tokenMint, true, 0, 1, 2},
	8:            {tokenBurn, false, 1, 1, 2},
	15:           {tokenBurn, true, 1, 1, 2},
}

func (r reading) token(c *call) Step {
	tag := c.byte()
	form, hasAmount := tokenForms[tag]
	if !hasAmount {
		return r.tokenAccount(c, tag)
	}
	c.require(tag != feeExtension || c.byte() == transferWithFee)
	s, source, authorities := Step{Kind: form.kind, harmless: true}, c.account(0), c.accountsFrom(form.authority)
	// An empty asset would stand for SOL.
	effect := payload.Effect{Action: payload.Transfer, To: c.account(form.target), Asset: "unknown-mint:" + source, Amount: c.amount()}
	what := fmt.Sprintf("%s smallest units of an UNNAMED token", effect.Amount)
	if form.mint == unnamed {
		s.warn("does not name its token: it is whichever %s holds", source)
	} else {
		effect.Asset = c.account(form.mint)
		what = r.tokenAmount(&s, c, effect, form.checked, tag == feeExtension)
	}
	to, by := r.Who(effect.To), "on the authority of "+r.Who(authorities[0])
	isCall := true // for a mint or a burn, so that allowing payments does not allow it too
	switch form.kind {
	case tokenApproval:
		effect.Action, isCall = payload.Approval, false
		s.Words = fmt.Sprintf("APPROVE: let %s take up to %s at any later time, from the token account %s, %s", to, what, source, by)
	case tokenMint:
		s.Words = fmt.Sprintf("MINT %s into the token account %s, %s", what, to, by)
	case tokenBurn:
		s.Words = fmt.Sprintf("BURN %s, from the token account %s, %s", what, source, by)
	default:
		isCall = false
		s.Words = fmt.Sprintf("send %s to the token account %s (not a wallet address), from the token account %s, %s", what, to, source, by)
	}
	r.add(&s, authorities, effect)
	if isCall {
		s.Effects = append(s.Effects, payload.Effect{Action: payload.Call, To: c.Program})
	} else if form.kind == tokenTransfer && c.Program == Token2022 && len(authorities) > 1 {
		s.Words += "; its further accounts may run an UNKNOWN transfer hook"
		s.callUnknown(c.Program)
	}
	return s
}

// tokenAmount reads what follows the amount: nothing, the decimals, or those and a fee.
func (r reading) tokenAmount(s *Step, c *call, effect payload.Effect, hasDecimals, hasFee bool) (words string) {
	token, isListed := r.listed(effect.Asset)
	stated := token.Decimals
	if hasDecimals {
		stated = int(c.byte())
	}
	switch {
	case isListed:
		words = fmt.Sprintf("%s (the token %s)", token.Amount(effect.Amount), effect.Asset)
	case !hasDecimals:
		words = fmt.Sprintf("%s smallest units of the token %s", effect.Amount, effect.Asset)
	default:
		token.Decimals = stated
		words = fmt.Sprintf("%s of the token %s", payload.Decimal(effect.Amount, stated), effect.Asset)
	}
	if stated != token.Decimals {
		s.warn("gives its token %d decimals, and your token list gives it %d: either the transaction fails, or the list and the amount shown are wrong", stated, token.Decimals)
	}
	if hasFee {
		words += fmt.Sprintf(" (of which its issuer keeps %s)", payload.Decimal(c.amount(), token.Decimals))
	}
	return words
}
