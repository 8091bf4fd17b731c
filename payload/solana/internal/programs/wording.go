package programs

import (
	"math/big"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/internal/named"
)

// Chain is that of every summary.
const Chain = "solana"

const wrappedSOL = "So11111111111111111111111111111111111111112"

// A Wording writes accounts with the signer's own names, if it has any.
type Wording struct{ Names payload.Names }

// Who writes an address with its contact.
func (w Wording) Who(address string) string { return named.Address(w.Names, Chain, address) }

func (w Wording) listed(mint string) (payload.Token, bool) {
	if w.Names == nil {
		return payload.Token{}, false
	}
	return w.Names.Token(Chain, mint)
}

func (w Wording) mint(address string) string {
	if address == wrappedSOL {
		return "wrapped SOL (" + address + ")"
	}
	if token, isListed := w.listed(address); isListed {
		return token.Symbol + " (" + address + ")"
	}
	return address
}

func programName(address string) string {
	name := map[string]string{System: "system ", stakeProgram: "stake ", Token: "token ", Token2022: "Token-2022 "}[address]
	if name == "" {
		return "the program " + address
	}
	return "the " + name + "program"
}

// SOL writes an amount of lamports.
func SOL(lamports *big.Int) string { return payload.Decimal(lamports, 9) + " SOL" }
