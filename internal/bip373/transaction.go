// Package bip373 follows MuSig2 signing through the fields of a PSBT (BIP-373).
// It finds the signatures that a PSBT asks for, keeps their public nonces and
// partial signatures, and combines them. The code is unaudited.
//
// A [Cosigner] takes its turns with a [NonceBook], which its caller must save before any result leaves.
package bip373

import (
	"fmt"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
)

// These bound the work that one PSBT can cause.
const (
	maxSessions = 2048
	// maxWork counts participants, once more for each session, and steps of derivation.
	maxWork = 1 << 16
	// bytesPerStep of a script that a sighash covers count as one step.
	bytesPerStep = 4096
)

// A Transaction is a PSBT whose MuSig2 fields have been checked.
type Transaction struct {
	// Packet gains the fields that are added to the sessions.
	Packet *psbt.Packet
	// Sessions has an entry for each place where a MuSig2 key can sign an input that is not final.
	Sessions []*Session

	unsigned *wire.MsgTx
	spent    *txscript.MultiPrevOutFetcher
	hashes   *txscript.TxSigHashes
	work     int
}

// Open believes nothing that a PSBT says about a MuSig2 key. It aggregates each
// list of participants, derives each path, checks each key and script against
// the coin that is spent, and verifies each partial signature.
//
// A PSBT may have at most 2,048 sessions, and 65,536 participants and steps of derivation in all.
// Each 4 KiB of script that a session hashes is one more step.
func Open(packet *psbt.Packet) (*Transaction, error) {
	unsigned, err := packet.Unsigned()
	if err != nil {
		return nil, err
	}
	t := &Transaction{Packet: packet, unsigned: unsigned, spent: txscript.NewMultiPrevOutFetcher(nil)}
	for i, in := range unsigned.TxIn {
		coin, _, err := packet.Spent(i, in.PreviousOutPoint)
		switch {
		case err != nil:
			return nil, err
		case coin == nil:
			return nil, psbt.InWitnessUTXO.Errorf(i, "it is missing, and a Taproot signature covers every coin that is spent")
		case t.spent.FetchPrevOutput(in.PreviousOutPoint) != nil:
			return nil, fmt.Errorf("input %d spends the same coin as an earlier one", i)
		}
		t.spent.AddPrevOut(in.PreviousOutPoint, coin)
	}
	t.hashes = txscript.NewTxSigHashes(unsigned, t.spent)
	for i := range packet.Inputs {
		if err := t.input(i).findSessions(); err != nil {
			return nil, err
		}
	}
	for _, s := range t.Sessions {
		if _, _, err := s.verifiedPartials(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// ID is the hash of the transaction without its signatures.
func (t *Transaction) ID() [32]byte { return t.unsigned.TxHash() }

// Finish aggregates each session that has all its partials, and goes on as [bitcoin.Finalize] does.
func (t *Transaction) Finish() (payload.Output, error) {
	for _, s := range t.Sessions {
		if err := s.aggregate(); err != nil {
			return payload.Output{}, err
		}
	}
	return bitcoin.Finalize(t.Packet.Bytes())
}

func (t *Transaction) spend(index, work int) error {
	if t.work += work; t.work > maxWork || len(t.Sessions) > maxSessions {
		return psbt.InMuSig2Participants.Errorf(index, "the PSBT has more than %d MuSig2 signatures, or %d participants and steps of derivation or hashing", maxSessions, maxWork)
	}
	return nil
}
