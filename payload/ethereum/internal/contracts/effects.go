package contracts

import (
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

// unlimited is the amount of an approval that states none.
var unlimited = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 256), big.NewInt(1))

// isUnlimited covers tokens that keep allowances in as few as 96 bits, and
// amounts that stay just short of the maximum to avoid a warning.
func isUnlimited(amount *big.Int) bool {
	return new(big.Int).Add(amount, big.NewInt(1)).BitLen() > 96
}

// A movement is of an owner's tokens, or of the right to take them. A nil owner is a signer who is unknown.
type movement struct {
	owner     *eth.Address
	token, to eth.Address
	amount    *big.Int
	isNFT     bool
}

func (u *use) add(effect payload.Effect) {
	effect.Invocation = u.number
	u.report.Add(effect)
}

// ownerText is empty for the signer.
func (u *use) ownerText(owner *eth.Address) string {
	if owner == nil || u.report.IsSigner(*owner) {
		return ""
	}
	return owner.String()
}

func (u *use) count(action payload.Action, m movement) {
	u.add(payload.Effect{Action: action, To: m.to.String(), Asset: m.token.String(), Amount: m.amount, Owner: u.ownerText(m.owner), NFT: m.isNFT})
}

// countValue takes the one who gets the call's coin, or what it buys.
func (u *use) countValue(to eth.Address) {
	u.add(payload.Effect{Action: payload.Transfer, To: to.String(), Amount: u.value, Owner: u.ownerText(u.payer)})
}

func (u *use) payContract() {
	u.countValue(u.contract)
	u.line("pays", "%s to %s", u.report.Coins(u.value), u.name(u.contract))
	u.warnOfLoss(u.contract, nil)
}

func (u *use) payAnyValue() {
	if u.value.Sign() > 0 {
		u.payContract()
	}
}

func (u *use) transfer(m movement) {
	u.count(payload.Transfer, m)
	u.line("sends", "%s to %s%s", u.tokens(m.amount, m.token), u.name(m.to), u.from(m.owner))
	u.warnOfLoss(m.to, &m.token)
}

// approve takes words that follow the amount, such as when it ends.
func (u *use) approve(m movement, terms string) {
	u.count(payload.Approval, m)
	switch {
	case m.amount.Sign() == 0:
		u.line("approves", "%s to take none of %s%s", u.name(m.to), u.name(m.token), u.from(m.owner))
	case isUnlimited(m.amount):
		u.line("approves", "%s to take an UNLIMITED amount of %s%s%s", u.name(m.to), u.name(m.token), u.from(m.owner), terms)
		u.warn("the approval is UNLIMITED, or so large that it is for most tokens (%s base units): %s can take them, also those that arrive later", m.amount, u.name(m.to))
	default:
		u.line("approves", "%s to take up to %s%s%s", u.name(m.to), u.tokens(m.amount, m.token), u.from(m.owner), terms)
	}
}

func (u *use) tokens(amount *big.Int, token eth.Address) string {
	return u.report.Tokens(amount, token)
}

func (u *use) warnOfLoss(recipient eth.Address, token *eth.Address) {
	switch {
	case recipient.IsZero():
		u.warn("the recipient is the zero address, so the amount is lost for good")
	case token != nil && recipient == *token:
		u.warn("the recipient is the token's own contract, where tokens are usually lost")
	}
}
