package erc7730

import (
	"math"
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

func (c *cell) coinAmount(amount *big.Int, id string) Field {
	chain, known := eth.ChainOf(id)
	if !known {
		return c.uncounted(amount, "the chain's coin")
	}
	return c.counted(amount, payload.Token{Symbol: chain.Coin, Decimals: eth.CoinDecimals})
}

func (c *cell) tokenAmount(amount *big.Int) Field {
	if !c.has("token") {
		return c.uncounted(amount, "a token that the descriptor does not name")
	}
	address, chain := c.address(c.param("token")), c.chain()
	if c.lists("nativeCurrencyAddress", address) {
		return c.elsewhere(c.coinAmount(amount, chain))
	}
	f := c.uncounted(amount, "that token, which is unknown")
	if token, known := c.token(chain, address); known {
		f = c.counted(amount, token)
	}
	f.Addresses = []string{address.String()}
	return c.elsewhere(f)
}

func (c *cell) counted(amount *big.Int, token payload.Token) Field {
	if c.reachesThreshold(amount) {
		return Field{Value: c.words("message", "Unlimited") + " " + token.Symbol}
	}
	return Field{Value: payload.Decimal(amount, token.Decimals) + " " + token.Symbol, grouped: token.Amount(amount)}
}

// uncounted guesses no decimals.
func (c *cell) uncounted(amount *big.Int, asset string) Field {
	note := "in the smallest unit of " + asset
	if c.reachesThreshold(amount) {
		note = c.words("message", "Unlimited") + ", " + note
	}
	return Field{Value: amount.String(), Note: note}
}

func (c *cell) reachesThreshold(amount *big.Int) bool {
	return c.has("threshold") && amount.Cmp(c.number(c.param("threshold"))) >= 0
}

// token prefers the signer's list. A descriptor speaks only for its own contract.
func (c *cell) token(chain string, address eth.Address) (payload.Token, bool) {
	if c.names != nil && chain != "" {
		token, known := c.names.Token(chainPrefix+chain, address.String())
		if known && token.Decimals >= 0 && token.Decimals <= math.MaxUint8 {
			return token, true
		}
	}
	if own := deploymentOf(c.call); c.renderer.format.Token != nil && address == own.Address && (chain == own.Chain || !c.has("chainId")) {
		return *c.renderer.format.Token, true
	}
	return payload.Token{}, false
}

// elsewhere notes the chain of a token that is not on the call's own.
func (c *cell) elsewhere(f Field) Field {
	if chain := c.chain(); c.has("chainId") && chain != c.call.ChainID.Text() {
		if f.Note != "" {
			f.Note += ", "
		}
		f.Note += "on chain " + chain
	}
	return f
}
