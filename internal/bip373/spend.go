package bip373

import (
	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
)

// A Spend is what [bitcoin.Decode] returns, with the methods that are no promise to its users.
type Spend interface {
	payload.Payload
	Packet() *psbt.Packet
	Sighashes() []btc.Sighash
	SignJointly(inputs []int, wallets []string) error
}

// Read decodes a PSBT for a co-signer.
func Read(request payload.Request, key *payload.Key) (Spend, error) {
	decoded, err := bitcoin.Decode(request, key)
	if err != nil {
		return nil, err
	}
	return decoded.(Spend), nil
}
