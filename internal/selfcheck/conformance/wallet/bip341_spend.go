package wallet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/internal/selfcheck/conformance"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/bip340"
)

type bip341Transaction struct {
	Given struct {
		RawUnsignedTx hexBytes
		UTXOsSpent    []struct {
			ScriptPubKey hexBytes
			AmountSats   uint64
		}
	}
	InputSpending []bip341Spend
}

type bip341Spend struct {
	Given struct {
		TxinIndex                   uint
		InternalPrivkey, MerkleRoot hexBytes
		HashType                    uint32
	}
	Intermediary struct{ TweakedPrivkey, SigHash hexBytes }
	Expected     struct{ Witness []hexBytes }

	tx *bip341Transaction
}

// judgeSpend takes one input through a PSBT, as a group would, with the file's key in place of the group.
func judgeSpend(v bip341Spend) conformance.Case {
	const layout = "sighash %x, witness %x"
	return agrees("", fmt.Sprintf(layout, v.Intermediary.SigHash, v.Expected.Witness), func() (string, error) {
		internal, internalErr := musig2.NewSecretKey(v.Given.InternalPrivkey)
		tweaked, tweakedErr := bip340.NewPrivateKey(v.Intermediary.TweakedPrivkey)
		if err := errors.Join(internalErr, tweakedErr); err != nil {
			return "", err
		}
		key := internal.PublicKey()
		packet, err := v.packet(key[:])
		if err != nil {
			return "", err
		}
		decoded, err := bitcoin.Decode(payload.Request{Data: packet.Bytes()}, &payload.Key{Algorithm: payload.BIP340, PublicKey: key[:]})
		if err != nil {
			return "", err
		}
		jobs := decoded.Jobs()
		if len(jobs) != 1 {
			return "", fmt.Errorf("%d signatures are asked for", len(jobs))
		}
		signature, err := tweaked.SignWithoutSelfCheck(new([32]byte), jobs[0].Message)
		if err != nil {
			return "", err
		}
		output, err := decoded.Finish([]payload.Signature{{Bytes: signature[:]}})
		if err == nil {
			packet, err = psbt.Parse([]byte(output.Fields["psbt"]))
		}
		if err != nil {
			return "", err
		}
		return fmt.Sprintf(layout, jobs[0].Message, [][]byte(packet.Inputs[v.Given.TxinIndex].FinalWitness())), nil
	})
}

func (v bip341Spend) packet(key []byte) (*psbt.Packet, error) {
	tx, err := psbt.ParseTransaction(v.tx.Given.RawUnsignedTx)
	if err != nil {
		return nil, err
	}
	if len(tx.TxIn) != len(v.tx.Given.UTXOsSpent) || v.Given.TxinIndex >= uint(len(tx.TxIn)) {
		return nil, errors.New("the coins or the index do not fit the transaction")
	}
	packet, err := psbt.New(tx, 0)
	if err != nil {
		return nil, err
	}
	for i, coin := range v.tx.Given.UTXOsSpent {
		amountAndSize := append(binary.LittleEndian.AppendUint64(nil, coin.AmountSats), byte(len(coin.ScriptPubKey)))
		packet.Inputs[i].Set(psbt.InWitnessUTXO, nil, append(amountAndSize, coin.ScriptPubKey...))
	}
	in := &packet.Inputs[v.Given.TxinIndex]
	in.Set(psbt.InTapInternalKey, nil, key[1:])
	in.SetDerivation(psbt.InTapBIP32Derivation, psbt.Derivation{Key: key[1:], Fingerprint: btc.Fingerprint(key)})
	in.SetUint32(psbt.InSighashType, v.Given.HashType)
	if len(v.Given.MerkleRoot) > 0 {
		in.Set(psbt.InTapMerkleRoot, nil, v.Given.MerkleRoot)
	}
	return packet, nil
}
