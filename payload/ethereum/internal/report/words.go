package report

import (
	"fmt"
	"math/big"
	"time"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

// IsSigner is false while the signer is unknown.
func (r *Report) IsSigner(a eth.Address) bool { return r.Signer != nil && *r.Signer == a }

// Token looks in the signer's own list.
func (r *Report) Token(a eth.Address) (payload.Token, bool) {
	if r.Names == nil {
		return payload.Token{}, false
	}
	return r.Names.Token(r.Chain, a.String())
}

// Name always includes the address.
func (r *Report) Name(a eth.Address) string {
	if r.Names != nil {
		if name, known := r.Names.Contact(r.Chain, a.String()); known {
			return fmt.Sprintf("%s (%s)", name, a)
		}
	}
	if token, known := r.Token(a); known {
		return fmt.Sprintf("%s (%s)", token.Symbol, a)
	}
	if r.IsSigner(a) {
		return fmt.Sprintf("this account (%s)", a)
	}
	return a.String()
}

// Coins names the coin only on the main network, since other chains have their own.
func (r *Report) Coins(wei *big.Int) string {
	unit := "of the chain's coin"
	if r.Chain == "eip155:1" {
		unit = "ETH"
	}
	return fmt.Sprintf("%s %s (%s wei)", payload.Decimal(wei, 18), unit, wei)
}

// Tokens writes an amount, always with its token's address.
func (r *Report) Tokens(amount *big.Int, token eth.Address) string {
	if listed, known := r.Token(token); known {
		return fmt.Sprintf("%s (%s)", listed.Amount(amount), token)
	}
	return fmt.Sprintf("%s base units of %s", amount, r.Name(token))
}

// Time writes the seconds of a block's clock.
func Time(seconds *big.Int) string {
	const year10000 = 253402300800
	if !seconds.IsInt64() || seconds.Int64() >= year10000 {
		return "the end of time"
	}
	return time.Unix(seconds.Int64(), 0).UTC().Format("2006-01-02 15:04:05 UTC")
}
