package bitcoin

import (
	"slices"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
)

// Packet returns a copy of the PSBT, with what the descriptor adds about the key's inputs.
func (s *spend) Packet() *psbt.Packet { return s.packet.Clone() }

// Sighashes has an entry for each job.
func (s *spend) Sighashes() (all []btc.Sighash) {
	for _, signing := range s.signings {
		all = append(all, btc.Sighash{Input: signing.Input, Message: signing.Message})
	}
	return all
}

// SignJointly is for a signer who has no key of the wallet, but only a part in
// MuSig2 signatures for these inputs. The requester chooses which of the wallet's
// aggregates that signer sees, so a script of that aggregate alone is not the
// wallet's. Afterwards an output is change only if the descriptor derives it and
// all these inputs, and the fee is judged against them. wallets are the IDs that the signer knows.
func (s *spend) SignJointly(inputs []int, wallets []string) error {
	s.wallet.recognize(wallets)
	trustWallet := s.wallet != nil && len(inputs) > 0
	for _, i := range inputs {
		s.inputs[i].joint = true
		if trustWallet {
			at, err := s.wallet.locate(s.coins[i].PkScript, inputSide.hints(&s.packet.Inputs[i]))
			if err != nil {
				return err
			}
			trustWallet = at != nil
		}
	}
	trustWallet = trustWallet && s.allJoint(bindsOutputs)
	for i := range s.outputs {
		out := &s.outputs[i]
		if out.change || out.claimed {
			*out = output{doubt: "is for some of the wallet's signers, but no descriptor of all the inputs derives it"}
		}
		if !trustWallet {
			continue
		}
		at, err := s.wallet.locate(s.tx.TxOut[i].PkScript, outputSide.hints(&s.packet.Outputs[i]))
		switch {
		case err != nil:
			return err
		case at == nil:
		case s.wallet.willFind(at):
			*out = s.wallet.vouchFor(output{change: true, at: at})
		default:
			out.doubt = doubtLostInWallet
		}
	}
	return nil
}

func (s *spend) allJoint(holds func(hashType) bool) bool {
	for i, in := range s.inputs {
		if h, err := s.hashType(i); in.joint && (err != nil || !holds(h)) {
			return false
		}
	}
	return true
}

func (in input) isSigned() bool { return in.joint || len(in.signings) > 0 }

func (s *spend) signsAny() bool { return slices.ContainsFunc(s.inputs, input.isSigned) }
