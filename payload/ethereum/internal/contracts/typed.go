package contracts

import (
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

// TypedData is an EIP-712 message.
type TypedData struct {
	// Contract is nil if the domain names none.
	Contract *eth.Address
	// Type and DomainType are encoded types.
	Type, DomainType        string
	Message, Domain         abi.Value
	MessageHash, DomainHash [32]byte
}

// Typed adds the invocation, and what the typed data does if it is of a known form.
func Typed(r *report.Report, t *TypedData) (isKnown bool) {
	r.Invocations = append(r.Invocations, payload.Invocation{
		Sender: textOf(r.Signer), Contract: textOf(t.Contract),
		Function: t.Type, Data: abi.Encode(t.Message), DomainType: t.DomainType, Domain: abi.Encode(t.Domain),
	})
	u := &use{call: call{sender: r.Signer, value: new(big.Int)}, report: r, number: len(r.Invocations), typed: t, inside: new(size)}
	u.add(payload.Effect{Action: payload.TypedData, To: textOf(t.Contract)})
	f := formOfType(t.Type)
	if f == nil || t.Contract == nil {
		return false
	}
	u.contract = *t.Contract
	before := r.Summary
	r.Line("signs", "for %s, read as %s", u.name(u.contract), f.standard.name)
	if err := f.read(u, t.Message); err != nil {
		r.Summary = before
		u.require(f.standard.guard, "it has the type of %s, but %v", f.standard.name, err)
		return false
	}
	u.invocation().Known = true
	return true
}
