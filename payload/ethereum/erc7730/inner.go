package erc7730

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// maxDepth is how many calls a described one may be inside of.
const maxDepth = 4

// innerCall shows hex for a call that cannot be described, which leaves the outer display true.
func (c *cell) innerCall(calldata []byte) Field {
	if c.has("selector") {
		selector := c.bytes(c.param("selector"))
		if len(selector) != abi.SelectorSize {
			c.fail(errors.New("its selector does not have 4 bytes"))
		}
		calldata = slices.Concat(selector, calldata)
	}
	container := c.innerContainer()
	f := Field{Addresses: []string{container.To.Text()}, Note: "a call of " + container.To.Text()}
	if c.err != nil {
		return f
	}
	// Descriptors cannot say that a call is a delegatecall, whose data may mean anything. This is how a Safe says it.
	if c.call.Arguments.Field("operation").Bool() {
		f.Value, f.Note = fmt.Sprintf("0x%x", calldata), "the data for that address, not described, since the operation is no plain call"
		return c.elsewhere(c.paying(f))
	}
	var err error
	if c.depth < maxDepth {
		f.Call, err = c.job.call(container, calldata, c.depth+1)
	} else {
		err = fmt.Errorf("calls that are nested more than %d deep are not described", maxDepth)
	}
	if errors.Is(err, errTooLong) {
		c.fail(errTooLong)
	} else if err != nil {
		c.result.Warnings = append(c.result.Warnings, err.Error())
		c.text += len(err.Error())
	}
	if f.Call == nil {
		f.Value, f.Note = fmt.Sprintf("0x%x", calldata), "the data for that address, not described"
		if len(calldata) == 0 {
			f.Note = "no data for that address"
		}
		return c.elsewhere(c.paying(f))
	}
	f = c.elsewhere(c.paying(f))
	c.result.Undescribed += f.Call.Undescribed
	c.result.Warnings = append(c.result.Warnings, f.Call.Warnings...)
	remarks := []string{f.Note}
	for _, inner := range f.Call.Fields {
		remarks = append(remarks, inner.Label+": "+inner.Text())
	}
	f.Value = f.Call.Intent + " [" + strings.Join(remarks, "; ") + "]"
	return f
}

// paying notes the coin that goes with an inner call, since descriptors often give it no field.
func (c *cell) paying(f Field) Field {
	if amount := c.param("amount"); amount.IsKnown() && c.number(amount).Sign() != 0 {
		f.Note += ", paying " + c.coinAmount(c.number(amount), c.chain()).Text()
	}
	return f
}

// innerContainer leaves the sender and the value unknown unless the descriptor gives them.
func (c *cell) innerContainer() data.Call {
	container := data.Call{To: data.Address(c.address(c.param("callee"))), ChainID: c.call.ChainID}
	if c.has("chainId") {
		container.ChainID = data.Number(c.number(c.param("chainId")))
	}
	if amount := c.param("amount"); amount.IsKnown() {
		container.Value = data.Number(c.number(amount))
	}
	if spender := c.param("spender"); spender.IsKnown() {
		container.From = data.Address(c.address(spender))
	}
	return container
}
