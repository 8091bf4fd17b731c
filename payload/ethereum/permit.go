package ethereum

import (
	"math/big"
	"regexp"
	"slices"

	"github.com/tutti/tutti/payload"
)

const erc2612Permit = "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"

// permitWord is in the names by which other standards hand over tokens.
var permitWord = regexp.MustCompile(`(?i)permit|spender|authorization`)

// describePowers decodes ERC-2612. Whatever else looks like a permit, or can hold
// call data or its hash, is an unknown call, so that allowing typed data does not allow it too.
func (t *typedData) describePowers(s *summary, contract string) {
	switch spender, amount, isPermit := t.erc2612(); {
	case isPermit:
		s.warn("this is a PERMIT: whoever holds the signature can give %s an allowance of the token %s", spender, contract)
		s.approval(*t.contract, spender, amount)
	case t.resemblesPermit():
		s.warn("this looks like a PERMIT, of an unknown form: whoever holds the signature may be able to take the account's tokens")
		s.effect(payload.Call, contract, "", nil)
	case t.holdsBytes():
		s.warn("it holds bytes that are not decoded: a contract may run them as a call by the account, which could move or approve anything")
		s.effect(payload.Call, contract, "", nil)
	case t.hashBytes >= shortestHash:
		s.warn("it holds what may be the hash of an unknown order or call, by which a contract moves funds")
		s.effect(payload.Call, contract, "", nil)
	}
}

func (t *typedData) erc2612() (spender address, amount *big.Int, ok bool) {
	if t.contract == nil || t.schema.encodeType(t.primaryType) != erc2612Permit {
		return spender, nil, false
	}
	spender, spenderErr := t.message.field("spender").address()
	amount, amountErr := t.message.field("value").unsigned(wordBits)
	return spender, amount, spenderErr == nil && amountErr == nil
}

func (t *typedData) resemblesPermit() bool {
	return slices.ContainsFunc(t.schema.referenced(t.primaryType), func(name string) bool {
		return permitWord.MatchString(name) ||
			slices.ContainsFunc(t.schema[name], func(m structMember) bool { return permitWord.MatchString(m.name) })
	})
}

// holdsBytes finds meta-transactions, and the orders of smart accounts.
func (t *typedData) holdsBytes() bool {
	return slices.ContainsFunc(t.schema.referenced(t.primaryType), func(name string) bool {
		return slices.ContainsFunc(t.schema[name], func(m structMember) bool { return elementOf(m.kind) == "bytes" })
	})
}
