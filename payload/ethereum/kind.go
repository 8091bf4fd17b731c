package ethereum

import "github.com/tutti/tutti/payload"

// Purpose is that of the keys that sign these payloads.
const Purpose payload.Purpose = "ethereum"

func init() {
	payload.Register(payload.Kind{
		Purpose: Purpose, Algorithms: []payload.Algorithm{payload.ECDSA}, Decode: Decode, Address: payload.ChildAddress(Address),
	})
}
