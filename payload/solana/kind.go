package solana

import "github.com/tutti/tutti/payload"

// Purpose is that of the keys that sign these payloads.
const Purpose payload.Purpose = "solana"

func init() {
	payload.Register(payload.Kind{
		Purpose: Purpose, Algorithms: []payload.Algorithm{payload.Ed25519}, Decode: Decode, Address: payload.ChildAddress(Address),
	})
}
