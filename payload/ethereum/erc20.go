package ethereum

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

const selectorSize = 4

// A tokenMethod takes some addresses and then an amount.
type tokenMethod struct {
	signature string
	addresses int
	action    payload.Action
}

var tokenMethods = []tokenMethod{
	{"transfer(address,uint256)", 1, payload.Transfer},
	{"transferFrom(address,address,uint256)", 2, payload.Transfer},
	{"approve(address,uint256)", 1, payload.Approval},
}

type tokenCall struct {
	tokenMethod
	parties []address // the last one gets the tokens or the allowance
	amount  *big.Int
}

// decodeTokenCall says why a call is unknown if it is not exactly what ERC-20 describes.
func decodeTokenCall(data []byte, value *big.Int) (*tokenCall, error) {
	if len(data) < selectorSize {
		return nil, errors.New("its data is too short for a selector")
	}
	for _, method := range tokenMethods {
		if hash := eth.Keccak([]byte(method.signature)); bytes.HasPrefix(data, hash[:selectorSize]) {
			call, err := method.decode(data[selectorSize:], value)
			if err != nil {
				return nil, fmt.Errorf("it has the selector of %s, but %w", method.signature, err)
			}
			return call, nil
		}
	}
	return nil, fmt.Errorf("its selector is 0x%x", data[:selectorSize])
}

func (m tokenMethod) decode(arguments []byte, value *big.Int) (*tokenCall, error) {
	if size := 32 * (m.addresses + 1); len(arguments) != size {
		return nil, fmt.Errorf("%d bytes of arguments in place of %d", len(arguments), size)
	}
	if value.Sign() != 0 {
		return nil, errors.New("it also pays the chain's coin, which ERC-20 does not take")
	}
	call := &tokenCall{tokenMethod: m}
	for range m.addresses {
		word := [32]byte(arguments)
		if [12]byte(word[:]) != [12]byte{} {
			return nil, errors.New("an address is not padded with zeros")
		}
		call.parties, arguments = append(call.parties, eth.AddressIn(word)), arguments[32:]
	}
	call.amount = new(big.Int).SetBytes(arguments)
	return call, nil
}

func (c *tokenCall) describe(s *summary, token address) {
	s.line("calls", "%s on %s, read as an ERC-20 token", c.signature, token)
	to := c.parties[len(c.parties)-1]
	if c.action == payload.Approval {
		s.approval(token, to, c.amount)
	} else {
		s.tokenTransfer(token, to, c.amount)
	}
	if len(c.parties) > 1 {
		s.line("owner", "the tokens are taken from %s", c.parties[0])
	}
	if c.action == payload.Approval || len(c.parties) > 1 {
		s.line("note", "an NFT contract takes the same call, with the amount as a token's id")
	}
}

const unitsNote = "amounts are in the token's base units, since its decimals are unknown here"

func (s *summary) tokenTransfer(token, to address, amount *big.Int) {
	s.effect(payload.Transfer, to.String(), token.String(), amount)
	s.line("sends", "%s base units to %s", amount, to)
	s.line("note", unitsNote)
	s.warnOfZero(to)
	if to == token {
		s.warn("the recipient is the token's own contract, where tokens are usually lost")
	}
}

func (s *summary) approval(token, spender address, amount *big.Int) {
	s.effect(payload.Approval, spender.String(), token.String(), amount)
	s.line("approves", "%s to take up to %s base units", spender, amount)
	s.line("note", unitsNote)
	if isUnlimited(amount) {
		s.warn("the approval is UNLIMITED, or so large that it is for most tokens: %s can take them at any time, also those that arrive later", spender)
	}
}

// isUnlimited covers tokens that keep allowances in as few as 96 bits, and
// amounts that stay just short of the maximum to avoid a warning.
func isUnlimited(amount *big.Int) bool {
	return new(big.Int).Add(amount, big.NewInt(1)).BitLen() > 96
}
