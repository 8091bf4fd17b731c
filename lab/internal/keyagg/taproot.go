package keyagg

import (
	"github.com/btcsuite/btcd/address/v2/bech32"

	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

// testNetwork is the prefix of addresses that cannot receive real coins.
const testNetwork = "tb"

// Taproot is the group key as a BIP-341 output without scripts.
type Taproot struct {
	InternalKey, Tweak, OutputKey exhibit.Word
	Address                       string
}

func tweak(key *musig2.Key, record exhibit.Record) (Taproot, error) {
	output, err := key.TweakTaproot(nil)
	if err != nil {
		return Taproot{}, err
	}
	encoded, err := address(testNetwork, output.XOnly())
	return Taproot{key.XOnly(), record.Word("tweak/value", observe.Group), output.XOnly(), encoded}, err
}

// address encodes an output key as BIP-350 says.
func address(network string, outputKey exhibit.Word) (string, error) {
	const witnessVersion = 1
	program, err := bech32.ConvertBits(outputKey[:], 8, 5, true)
	if err != nil {
		return "", err
	}
	return bech32.EncodeM(network, append([]byte{witnessVersion}, program...))
}
