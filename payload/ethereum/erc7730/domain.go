package erc7730

import (
	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/descriptor"
)

// A domain is that of typed data.
type domain struct {
	members   abi.Value
	separator [32]byte
}

// readDomain is sound only if the domain itself names the container's contract and chain, since only the domain is signed.
func readDomain(call payload.Invocation, container data.Call) (d domain, isSound bool) {
	t, err := abi.ParseStruct(call.DomainType)
	if err != nil {
		return d, false
	}
	if d.members, err = abi.Decode(t, call.Domain); err != nil {
		return d, false
	}
	typeHash := eth.Keccak([]byte(call.DomainType))
	words := typeHash[:]
	for _, member := range d.members.Items {
		switch member.Type.Kind {
		case abi.Array, abi.Tuple:
			return d, false // EIP-712 has none in a domain.
		case abi.String, abi.Bytes:
			member.Word = eth.Keccak(member.Bytes)
		}
		words = append(words, member.Word[:]...)
	}
	d.separator = eth.Keccak(words)
	contract, chain := d.members.Field("verifyingContract"), d.members.Field("chainId")
	return d, contract.String() == container.To.Text() && chain.String() == container.ChainID.Text()
}

func (d domain) meets(context descriptor.Context) bool {
	for name, text := range context.Domain {
		wanted := data.Table{}
		_ = wanted.Add(text, "") // A first key is never there twice.
		if _, matches := wanted.Find(data.Of(d.members.Field(name))); !matches {
			return false
		}
	}
	return context.Separator == [32]byte{} || context.Separator == d.separator
}
