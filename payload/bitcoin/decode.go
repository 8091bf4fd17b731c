// Package bitcoin decodes, describes, signs for and finishes a PSBT. The code is unaudited.
//
// Start with [Decode], which takes a PSBT of version 0 or 2 in binary, base64 or
// hex. [Create] and [Finalize] come before and after signing, for those without
// another wallet. Subpackage descriptor gives a key's addresses.
//
// Nothing that a PSBT says about a key is believed: each key is derived again,
// and compared with the script that is spent or paid.
package bitcoin

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/bitcoin/walletfile"
	"github.com/tutti/tutti/payload/internal/params"
	"github.com/tutti/tutti/share/derive"
)

// The parameters of a request. Both are optional.
const (
	// ParamNetwork selects how addresses are written, and is mainnet by default.
	ParamNetwork = "network"
	// ParamDescriptor names the wallet, so that a PSBT needs no derivation fields,
	// and change with a script tree can be proved. It is the requester's word, so it
	// proves change only to a signer who has its ID in [payload.Key.Wallets].
	// It is a descriptor, or any text that [walletfile.Read] takes.
	ParamDescriptor = "descriptor"
)

// A spend is a decoded PSBT, as one key sees it. Its exported methods beyond
// those of a payload serve co-signing, in package internal/bip373.
type spend struct {
	*transaction
	network descriptor.Network
	// owner is nil without a key, and wallet without a descriptor.
	owner  *owner
	wallet *wallet

	signings []signing
	inputs   []input
	outputs  []output
	fee      fee
}

// Decode is a [payload.Decoder].
func Decode(request payload.Request, key *payload.Key) (payload.Payload, error) {
	s, work := &spend{network: descriptor.Mainnet}, new(budget)
	if err := s.readParams(request, key, work); err != nil {
		return nil, err
	}
	packet, err := psbt.Parse(request.Data)
	if err != nil {
		return nil, err
	}
	if s.transaction, err = open(packet); err != nil {
		return nil, err
	}
	if err := checkAggregates(packet, work); err != nil {
		return nil, err
	}
	if key != nil {
		if s.owner, err = newOwner(key, request.Path, work); err != nil {
			return nil, err
		}
		s.wallet.recognize(key.Wallets)
	}
	for _, step := range []func() error{s.readInputs, s.readOutputs, s.readFee} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *spend) readParams(request payload.Request, key *payload.Key, work *budget) (err error) {
	if err := params.Check(request.Params, ParamNetwork, ParamDescriptor); err != nil {
		return err
	}
	if name, ok := request.Params[ParamNetwork]; ok {
		if s.network, err = descriptor.ParseNetwork(name); err != nil {
			return err
		}
	}
	if text, ok := request.Params[ParamDescriptor]; ok {
		d, err := walletfile.Read(text, key)
		if err != nil {
			return err
		}
		s.wallet, err = newWallet(d, s.network, work)
		return err
	}
	return nil
}

// Jobs lists the signatures that the key must make.
func (s *spend) Jobs() (jobs []payload.Job) {
	for _, signing := range s.signings {
		jobs = append(jobs, signing.Job)
	}
	return jobs
}

// Finish adds the signatures, and goes on as [Finalize] does.
func (s *spend) Finish(signatures []payload.Signature) (payload.Output, error) {
	if len(signatures) != len(s.signings) {
		return payload.Output{}, fmt.Errorf("the PSBT takes %d signatures, not %d", len(s.signings), len(signatures))
	}
	signed := *s.transaction
	signed.packet = s.Packet()
	for i, signing := range s.signings {
		if err := signed.addSignature(signing, signatures[i].Bytes); err != nil {
			return payload.Output{}, fmt.Errorf("input %d: %w", signing.Input, err)
		}
	}
	return signed.finalize(func(index int, reason error) bool {
		return len(s.inputs[index].signings) > 0 && !errors.Is(reason, psbt.ErrIncomplete)
	})
}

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
