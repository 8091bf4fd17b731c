package solana

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"

	"github.com/tutti/tutti/payload"
)

// A tokenForm is an instruction whose tag is followed by an amount.
type tokenForm struct {
	tag  []byte
	kind string
	// after counts the bytes that follow the amount. The first, if any, is the
	// mint's decimals, which the program holds it to.
	after int
	// These are places among the accounts. After the authority come its signers, if it is a multisig account.
	mint, target, authority int
}

const (
	tokenTransfer = "token-transfer"
	tokenApproval = "token-approval"
	tokenMint     = "token-mint"
	tokenBurn     = "token-burn"

	unnamed = -1
)

var tokenForms = []tokenForm{
	{[]byte{3}, tokenTransfer, 0, unnamed, 1, 2},
	{[]byte{12}, tokenTransfer, 1, 1, 2, 3},
	{[]byte{26, 1}, tokenTransfer, 1 + amountSize, 1, 2, 3}, // its fee is a part of the amount
	{[]byte{4}, tokenApproval, 0, unnamed, 1, 2},
	{[]byte{13}, tokenApproval, 1, 1, 2, 3},
	{[]byte{7}, tokenMint, 0, 0, 1, 2},
	{[]byte{14}, tokenMint, 1, 0, 1, 2},
	{[]byte{8}, tokenBurn, 0, 1, 1, 2},
	{[]byte{15}, tokenBurn, 1, 1, 1, 2},
}

// idleTokenTags are InitializeAccount in its three forms, Revoke, SyncNative and InitializeImmutableOwner.
var idleTokenTags = []byte{1, 16, 18, 5, 17, 22}

func (w wording) tokenStep(in instruction) step {
	at := slices.IndexFunc(tokenForms, func(f tokenForm) bool {
		return bytes.HasPrefix(in.data, f.tag) && len(in.data) == len(f.tag)+amountSize+f.after && len(in.accounts) > f.authority
	})
	if at < 0 {
		return step{}
	}
	form, source := tokenForms[at], in.accounts[0].name
	arguments := in.data[len(form.tag):]
	// An empty asset would stand for SOL.
	effect := &payload.Effect{Action: payload.Transfer, To: in.accounts[form.target].name, Asset: "unknown-mint:" + source, Amount: amountOf(arguments)}
	s := step{kind: form.kind, effect: effect, authorities: in.accounts[form.authority:]}
	what := fmt.Sprintf("%s smallest units of an UNNAMED token", effect.Amount)
	if form.mint == unnamed {
		s.warning = "does not name its token: it is whichever " + source + " holds"
	} else {
		effect.Asset = in.accounts[form.mint].name
		what, s.warning = w.tokenAmount(effect, arguments[amountSize:])
	}
	by := "on the authority of " + w.who(s.authorities[0].name)
	switch form.kind {
	case tokenApproval:
		effect.Action = payload.Approval
		s.words = fmt.Sprintf("APPROVE: let %s take up to %s at any later time, from the token account %s, %s", w.who(effect.To), what, source, by)
	case tokenMint: // opaque, like a burn, so that allowing payments does not allow it too
		s.words, s.opaque = fmt.Sprintf("MINT %s into the token account %s, %s", what, w.who(effect.To), by), true
	case tokenBurn:
		s.words, s.opaque = fmt.Sprintf("BURN %s, from the token account %s, %s", what, source, by), true
	default:
		s.words = fmt.Sprintf("send %s to the token account %s (not a wallet address), from the token account %s, %s", what, w.who(effect.To), source, by)
		if s.opaque = in.program == token2022Program && len(s.authorities) > 1; s.opaque {
			s.words += "; its further accounts may run an UNKNOWN transfer hook"
		}
	}
	return s
}

// tokenAmount takes what follows the amount: nothing, the decimals, or those and a fee.
func (w wording) tokenAmount(effect *payload.Effect, after []byte) (words, warning string) {
	token, isListed := w.token(effect.Asset)
	switch {
	case isListed:
		words = fmt.Sprintf("%s (the token %s)", token.Amount(effect.Amount), effect.Asset)
	case len(after) == 0:
		words = fmt.Sprintf("%s smallest units of the token %s", effect.Amount, effect.Asset)
	default:
		token.Decimals = int(after[0])
		words = fmt.Sprintf("%s of the token %s", payload.Decimal(effect.Amount, token.Decimals), effect.Asset)
	}
	if len(after) > 0 && int(after[0]) != token.Decimals {
		warning = fmt.Sprintf("gives its token %d decimals, and your token list gives it %d: either the transaction fails, or the list and the amount shown are wrong", after[0], token.Decimals)
	}
	if len(after) > 1 {
		words += fmt.Sprintf(" (of which its issuer keeps %s)", payload.Decimal(amountOf(after[1:]), token.Decimals))
	}
	return words, warning
}

const accountOverhead, rentPerByte = 128, 6_960

// A Token-2022 account grows with its mint's extensions, which are not in the
// message, so its size here is a generous allowance.
var tokenAccountSizes = map[string]int64{tokenProgram: 165, token2022Program: 512}

// createTokenAccount counts the rent as a transfer, since the new account's owner can take it out.
func (w wording) createTokenAccount(in instruction) step {
	creates := len(in.data) == 0 || len(in.data) == 1 && in.data[0] <= 1 // 1 allows that it exists
	if !creates || len(in.accounts) < 6 {
		return step{}
	}
	size, known := tokenAccountSizes[in.accounts[5].name]
	if !known {
		return step{}
	}
	effect := &payload.Effect{Action: payload.Transfer, To: in.accounts[1].name, Amount: big.NewInt((accountOverhead + size) * rentPerByte)}
	return step{
		kind: "create-token-account", effect: effect, authorities: in.accounts[:1],
		words: fmt.Sprintf("create the token account %s of the wallet %s for the token %s, with up to %s of rent from %s",
			effect.To, w.who(in.accounts[2].name), w.mint(in.accounts[3].name), sol(effect.Amount), w.who(in.accounts[0].name)),
	}
}
