package ethereum

import (
	"bytes"
	"fmt"
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/payload"
)

func (t *transaction) describe(signer *address) payload.Summary {
	s := newSummary("an Ethereum transaction", t.chainID)
	switch {
	case t.to == nil:
		t.describeCreation(s, signer)
	case t.onlyAuthorizes(signer):
	case len(t.data) == 0:
		t.describePayment(s, t.to.String())
		s.warnOfZero(*t.to)
	default:
		t.describeCall(s)
	}
	t.describeAuthorizations(s, signer)
	t.describeFee(s)
	s.line("nonce", "%s", t.nonce)
	s.line("format", "%s", t.kind)
	t.describeAccessList(s)
	if t.chainID.Sign() == 0 {
		s.require(AllowNoChainID, "it has no chain id, so anyone can replay it on every chain where this account has the same nonce")
	}
	output := map[string]any{"to": nil, "value": t.value.String(), "data": fmt.Sprintf("%x", t.data)}
	if t.to != nil {
		output["to"] = t.to.String()
	}
	s.Outputs = []map[string]any{output}
	return s.Summary
}

// coins names the coin only on the main network, since other chains have their own.
func (t *transaction) coins(wei *big.Int) string {
	unit := "of the chain's coin"
	if t.chainID.Cmp(big.NewInt(1)) == 0 {
		unit = "ETH"
	}
	return fmt.Sprintf("%s %s (%s wei)", payload.Decimal(wei, 18), unit, wei)
}

// describePayment takes an empty recipient for a new contract.
func (t *transaction) describePayment(s *summary, to string) {
	s.effect(payload.Transfer, to, "", t.value)
	if to == "" {
		to = "the new contract"
	}
	s.line("pays", "%s to %s", t.coins(t.value), to)
}

func (t *transaction) describeCreation(s *summary, signer *address) {
	where := ""
	if signer != nil {
		where = " at " + eth.AddressIn(eth.Keccak(rlpList(rlpString(signer[:]), rlpInteger(t.nonce)))).String()
	}
	s.line("creates", "a contract%s, from the code below", where)
	s.warn("it has no recipient, so it creates a contract, whose code is not decoded")
	t.describeUnknown(s, "")
}

func (t *transaction) describeCall(s *summary) {
	call, err := decodeTokenCall(t.data, t.value)
	if err == nil {
		call.describe(s, *t.to)
		return
	}
	s.line("calls", "%s with the data below: an UNKNOWN call", t.to)
	s.warn("this is an unknown call, which could move or approve anything that the account holds: %v", err)
	t.describeUnknown(s, t.to.String())
}

// describeUnknown gives the value as a transfer of its own, so that a limit on transfers counts it.
func (t *transaction) describeUnknown(s *summary, to string) {
	s.effect(payload.Call, to, "", nil)
	s.Content = bytes.Clone(t.data)
	if t.value.Sign() > 0 {
		t.describePayment(s, to)
	}
}

// describeAccessList only counts: thousands of entries would push the payment off the screen.
func (t *transaction) describeAccessList(s *summary) {
	slots := 0
	for _, entry := range t.accessList {
		slots += len(entry.slots)
	}
	if len(t.accessList) > 0 {
		s.line("access", "a list of %d accounts and %d storage slots, which changes only the fee", len(t.accessList), slots)
	}
}
