package condition

import (
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/tutti/tutti/internal/eth/abi"
)

const bytesPerStep = 64

// costBySize charges for all the bytes that an operation may read, since a requester chooses how many there are.
type costBySize struct{}

func (costBySize) CallCost(_, overload string, args []ref.Val, _ ref.Val) *uint64 {
	switch overload {
	case overloads.SizeList, overloads.SizeListInst, overloads.AddList, overloads.IndexList:
		return new(uint64(1))
	case overloads.Matches, overloads.MatchesString, overloads.ContainsString:
		return nil // CEL's own cost is the product of their sizes
	}
	var total uint64
	for _, arg := range args {
		total += weight(arg)
	}
	return new(max(total/bytesPerStep, 1))
}

func weight(v ref.Val) uint64 {
	total := uint64(abi.WordSize)
	switch v := v.(type) {
	case types.String:
		total += uint64(len(v))
	case types.Bytes:
		total += uint64(len(v))
	case *tuple:
		for _, item := range v.items {
			total += weight(item)
		}
	case traits.Lister:
		for items := v.Iterator(); items.HasNext() == types.True; {
			total += weight(items.Next())
		}
	}
	return total
}
