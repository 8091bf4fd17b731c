package payload

import (
	"math/big"
	"strings"
)

// Names is what a signer knows of addresses from its own files, never from a requester.
// A chain is named as in a [Summary].
type Names interface {
	// Contact returns the name that the signer has given to an address.
	Contact(chain, address string) (name string, known bool)
	Token(chain, address string) (token Token, known bool)
}

// A Token is an asset other than the chain's coin.
type Token struct {
	Name, Symbol string
	Decimals     int
}

// Amount writes smallest units for a person, as in "1,020.35 USDC".
func (t Token) Amount(units *big.Int) string {
	whole, fraction, hasFraction := strings.Cut(Decimal(units, t.Decimals), ".")
	for at := len(whole) - 3; at > 0 && whole[at-1] != '-'; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	if hasFraction {
		whole += "." + fraction
	}
	return whole + " " + t.Symbol
}

// An Explainer is a [Payload] that can use a signer's names. They change its words alone: never an effect, nor an override.
type Explainer interface {
	Explain(names Names) Summary
}
