package bitcoin

import (
	"errors"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share/derive"
)

// Purpose is that of the keys that sign these payloads.
const Purpose payload.Purpose = "bitcoin"

func init() {
	payload.Register(payload.Kind{
		Purpose: Purpose, Algorithms: []payload.Algorithm{payload.BIP340, payload.ECDSA}, Decode: Decode, Address: defaultAddress,
	})
}

// defaultAddress is one of the key's default wallet.
func defaultAddress(key *payload.Key, path derive.Path, name string) (string, error) {
	if len(path) != 2 || path[0] > 1 || name == "" {
		return "", errors.New("a Bitcoin key needs a network, and the prefix 0 to receive or 1 for change")
	}
	network, err := descriptor.ParseNetwork(name)
	if err != nil {
		return "", err
	}
	wallet, err := descriptor.Default(key, network)
	if err != nil {
		return "", err
	}
	output, err := wallet.Derive(int(path[0]), path[1])
	if err != nil {
		return "", err
	}
	return output.Address(network)
}
