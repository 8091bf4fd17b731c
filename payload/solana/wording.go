package solana

import (
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/internal/named"
)

const chain = "solana"

// A wording writes accounts with the signer's own names, if it has any.
type wording struct{ known payload.Names }

func (w wording) who(address string) string { return named.Address(w.known, chain, address) }

func (w wording) token(mint string) (payload.Token, bool) {
	if w.known == nil {
		return payload.Token{}, false
	}
	return w.known.Token(chain, mint)
}

func (w wording) mint(address string) string {
	if token, isListed := w.token(address); isListed {
		return token.Symbol + " (" + address + ")"
	}
	return address
}
