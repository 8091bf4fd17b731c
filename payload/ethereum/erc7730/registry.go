// Package erc7730 says what an Ethereum call or typed data is for, in the words of the signer's
// own ERC-7730 descriptors, of versions 1 and 2. [Load] a folder of them, and ask
// [Registry.Describe] about an invocation from a summary.
//
// It fetches nothing. A display is only words: it changes no effect, and is as true as its descriptor.
package erc7730

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/descriptor"
)

// maxPerContract bounds the descriptors that have to be compared with one another.
const maxPerContract = 64

// A Registry is a folder's descriptors. It does not change, and is safe for concurrent use. A nil one describes nothing.
type Registry struct {
	bound    map[binding][]*descriptor.Descriptor
	problems []error
}

// A binding is a deployment, or else a domain separator.
type binding struct {
	isTypedData bool
	deployment  descriptor.Deployment
	separator   [32]byte
}

// Load reads every descriptor in a folder and below it, and passes over other files.
// It fails only if the folder cannot be read or is beyond the limits; see [Registry.Problems] for the rest.
func Load(folder fs.FS) (*Registry, error) {
	descriptors, problems, err := descriptor.Load(folder)
	if err != nil {
		return nil, fmt.Errorf("reading the descriptors: %w", err)
	}
	r := &Registry{bound: map[binding][]*descriptor.Descriptor{}, problems: problems}
	for _, d := range descriptors {
		if err := r.add(d); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// IsEmpty reports whether no descriptor is bound to a contract.
func (r *Registry) IsEmpty() bool { return r == nil || len(r.bound) == 0 }

// Problems names each descriptor that is left out, in whole or in part, and the cause.
func (r *Registry) Problems() []error {
	if r == nil {
		return nil
	}
	return slices.Clone(r.problems)
}

func (r *Registry) add(d *descriptor.Descriptor) error {
	compared := map[*descriptor.Descriptor]bool{}
	for _, b := range bindingsOf(d) {
		others := r.bound[b]
		if len(others) > 0 && others[len(others)-1] == d {
			continue // It lists a deployment twice.
		}
		if len(others) == maxPerContract {
			return fmt.Errorf("%s: more than %d descriptors are for one contract, and %s is another", d.File, maxPerContract, others[0].File)
		}
		for _, other := range others {
			if !compared[other] {
				compared[other] = true
				r.problems = append(r.problems, conflicts(other, d)...)
			}
		}
		r.bound[b] = append(others, d)
	}
	return nil
}

func bindingsOf(d *descriptor.Descriptor) (bindings []binding) {
	for _, deployment := range d.Deployments {
		bindings = append(bindings, binding{isTypedData: d.IsTypedData, deployment: deployment})
	}
	if bindings == nil {
		return []binding{{isTypedData: true, separator: d.Separator}}
	}
	return bindings
}
