package contracts

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

const (
	maxDepth       = 8
	maxInvocations = 1024
	// maxCallBytes is for the data of all calls, in which an inner call's counts again.
	maxCallBytes  = 1 << 20
	shownDataSize = 260
)

// A call is made by sender, which is nil for a signer who is unknown.
type call struct {
	sender   *eth.Address
	contract eth.Address
	value    *big.Int
	data     []byte
	// payer provides the value: the sender, or whoever has just paid a sender that only passes it on.
	payer *eth.Address
	// isDelegated runs the contract's code as the sender.
	isDelegated bool
	// outerValue is that of a multicall that pays, each of whose calls takes the whole for its own.
	outerValue *big.Int
}

// A use is one of a summary's invocations, being read.
type use struct {
	call
	report *report.Report
	// number counts from 1.
	number, depth int
	// typed is nil for a call.
	typed  *TypedData
	inside *size
}

// A size is that of all the inner calls of a payload, also those not yet read.
type size struct{ calls, bytes int }

// Call describes a transaction to a contract. The report keeps the data.
func Call(r *report.Report, contract eth.Address, value *big.Int, data []byte) {
	u := &use{call: call{sender: r.Signer, payer: r.Signer, contract: contract, value: value, data: data}, report: r, inside: new(size)}
	if len(data) == 0 {
		u.payContract()
		return
	}
	u.begin()
	u.readCall()
}

func (u *use) begin() {
	u.report.Invocations = append(u.report.Invocations, payload.Invocation{
		Sender: textOf(u.sender), Contract: u.contract.String(), Depth: u.depth, Value: new(big.Int).Set(cmp.Or(u.outerValue, u.value)), Data: u.data,
	})
	u.number = len(u.report.Invocations)
}

func textOf(a *eth.Address) string {
	if a == nil {
		return ""
	}
	return a.String()
}

func (u *use) invocation() *payload.Invocation { return &u.report.Invocations[u.number-1] }

// inner describes the calls that this one makes.
func (u *use) inner(calls ...call) error {
	grown := size{u.inside.calls + len(calls), u.inside.bytes}
	for _, c := range calls {
		grown.bytes += len(c.data)
	}
	if u.depth >= maxDepth || grown.calls > maxInvocations || grown.bytes > maxCallBytes {
		return fmt.Errorf("its calls are nested more than %d deep, are more than %d, or have more than %d MiB", maxDepth, maxInvocations, maxCallBytes>>20)
	}
	*u.inside = grown
	for _, c := range calls {
		inner := &use{call: c, report: u.report, depth: u.depth + 1, inside: u.inside}
		switch inner.begin(); {
		case c.isDelegated:
			inner.readDelegatecall()
		case len(c.data) == 0:
			inner.readPayment()
		default:
			inner.readCall()
		}
	}
	return nil
}

func (u *use) readPayment() {
	u.invocation().Known = true
	if u.isToSelf() && u.value.Sign() == 0 {
		u.heading("nothing, as when a pending transaction is rejected")
		return
	}
	u.heading("a plain payment")
	u.payContract()
}

func (u *use) isToSelf() bool { return u.sender != nil && *u.sender == u.contract }

func (u *use) readCall() {
	f := formOfCall(u.data)
	err := u.attempt(f)
	if err == nil {
		return
	}
	u.heading("%s with the data below: an UNKNOWN call", u.name(u.contract))
	u.showData()
	u.warn("this is an unknown call, which could move or approve anything that %s holds: %v", u.senderName(), err)
	switch {
	case f != nil && f.standard.guard != "":
		u.require(f.standard.guard, "%s may still take it, so it can hide a delegatecall or a change of who controls a Safe", u.name(u.contract))
	case u.depth > 0 && u.isToSelf() && !u.report.IsSigner(u.contract):
		u.require(AllowSafeChange, "%s calls itself, which is how a Safe changes who controls it", u.name(u.contract))
	}
	u.add(payload.Effect{Action: payload.Call, To: u.contract.String()})
	u.payAnyValue()
}

// attempt leaves the report as it was if the call is not exactly the form.
func (u *use) attempt(f *form) error {
	switch {
	case len(u.data) < abi.SelectorSize:
		return errors.New("its data is too short for a selector")
	case f == nil:
		return fmt.Errorf("its selector is 0x%x", u.data[:abi.SelectorSize])
	}
	before := u.report.Summary
	args, err := f.function.Decode(u.data)
	switch {
	case err != nil:
	case !f.isPayable && u.value.Sign() != 0:
		err = errors.New("it also pays the chain's coin, which that function does not take")
	case f.isPayable && u.outerValue != nil:
		err = errors.New("it shares one payment with the other calls of its batch")
	default:
		u.heading("%s on %s, read as %s", f.function.Name, u.name(u.contract), f.standard.name)
		err = f.read(u, args)
	}
	if err != nil {
		u.report.Summary = before
		return fmt.Errorf("it has the selector of %s, but %w", f.function.Signature, err)
	}
	u.invocation().Function, u.invocation().Known = f.function.Signature, true
	return nil
}

func (u *use) showData() {
	switch {
	case u.depth == 0:
		u.report.Content = u.data
	case len(u.data) <= shownDataSize:
		u.line("data", "0x%x", u.data)
	default:
		u.line("data", "0x%x and %d more bytes; the Keccak-256 of all is 0x%x", u.data[:shownDataSize], len(u.data)-shownDataSize, eth.Keccak(u.data))
	}
}
