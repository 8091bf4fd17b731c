package erc7730

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/descriptor"
)

const chainPrefix = "eip155:"

// Describe renders an invocation on a chain that is named as in [payload.Summary]. Names may be nil.
//
// It returns false if no descriptor covers the invocation, and none covers a delegatecall. It also does if one covers it but cannot
// be rendered faithfully, or if two disagree: then the display has nothing but a warning that says why.
func (r *Registry) Describe(chain string, call payload.Invocation, names payload.Names) (Display, bool) {
	contract, err := eth.ParseAddress(call.Contract)
	id, hasID := strings.CutPrefix(chain, chainPrefix)
	if r == nil || err != nil || call.Delegated || !hasID && chain+":" != chainPrefix {
		return Display{}, false
	}
	container := data.Call{To: data.Address(contract), Value: data.Number(call.Value)}
	if call.Value == nil {
		container.Value = data.Number(zero)
	}
	if n, err := data.Constant(id).Number(); err == nil {
		container.ChainID = data.Number(n)
	}
	if sender, err := eth.ParseAddress(call.Sender); err == nil {
		container.From = data.Address(sender)
	}
	j := &job{registry: r, names: names}
	var display *Display
	if call.IsTypedData() {
		display, err = j.typedData(container, call)
	} else {
		display, err = j.call(container, call.Data, 0)
	}
	switch {
	case err != nil:
		return Display{Warnings: []string{err.Error()}}, false
	case display == nil:
		return Display{}, false
	}
	return *display, true
}

func deploymentOf(container data.Call) descriptor.Deployment {
	contract, _ := container.To.Address() // Every container is made with one.
	return descriptor.Deployment{Chain: container.ChainID.Text(), Address: contract}
}

// call returns nil if no descriptor covers it.
func (j *job) call(container data.Call, calldata []byte, depth int) (*Display, error) {
	if len(calldata) < abi.SelectorSize {
		return nil, nil
	}
	candidates := j.registry.bound[binding{deployment: deploymentOf(container)}]
	return j.render(candidates, string(calldata[:abi.SelectorSize]), container, calldata[abi.SelectorSize:], depth)
}

func (j *job) typedData(container data.Call, call payload.Invocation) (*Display, error) {
	domain, isSound := readDomain(call, container)
	if !isSound {
		return nil, nil
	}
	var candidates []*descriptor.Descriptor
	for _, b := range []binding{{isTypedData: true, deployment: deploymentOf(container)}, {isTypedData: true, separator: domain.separator}} {
		for _, d := range j.registry.bound[b] {
			if domain.meets(d.Context) {
				candidates = append(candidates, d)
			}
		}
	}
	return j.render(candidates, call.Function, container, call.Data, 0)
}

func (j *job) render(candidates []*descriptor.Descriptor, id string, call data.Call, encoded []byte, depth int) (*Display, error) {
	format, file, err := choose(candidates, id)
	if format == nil {
		return nil, err
	}
	var rest []byte
	var display *Display
	if err = j.spend(len(encoded) / abi.WordSize); err == nil {
		call.Arguments, rest, err = abi.DecodePrefix(format.Arguments, encoded)
	}
	if err == nil {
		display, err = (&renderer{job: j, format: format, call: call, depth: depth}).display()
	}
	if err != nil {
		return nil, fmt.Errorf("%s describes %s, but cannot show this one: %w", file, format.Name, err)
	}
	display.File = file
	if len(rest) > 0 {
		display.Undescribed += len(rest)
		display.Warnings = append(display.Warnings, fmt.Sprintf("the descriptor does not describe the last %s of the call of %s, which the contract may read", countBytes(len(rest)), format.Name))
	}
	return display, nil
}

func countBytes(count int) string {
	if count == 1 {
		return "byte"
	}
	return fmt.Sprintf("%d bytes", count)
}
