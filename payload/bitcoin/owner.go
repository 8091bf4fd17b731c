package bitcoin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

const (
	// maxDerivations bounds the steps of derivation and aggregation that one PSBT can ask for.
	maxDerivations = 1 << 18
	// maxGuessedSteps bounds the part of a path that is tried under another wallet's fingerprint.
	maxGuessedSteps = 4
	firstHardened   = 1 << 31
)

var errTooMuchWork = fmt.Errorf("checking the PSBT's keys would take more than %d steps of derivation", maxDerivations)

type budget int

func (b *budget) spend(steps int) error {
	if *b += budget(steps); *b > maxDerivations {
		return errTooMuchWork
	}
	return nil
}

// An owner finds its key's children in a PSBT.
type owner struct {
	*payload.Key
	fingerprint [4]byte
	// named is at the request's own path, and is tried for every script.
	named    child
	children map[string][]byte
	work     *budget
	search   search
}

// A child is a compressed key that was derived from the owner's.
type child struct {
	path derive.Path
	key  []byte
}

func newOwner(key *payload.Key, path derive.Path, work *budget) (o *owner, err error) {
	if key.Algorithm != payload.BIP340 && key.Algorithm != payload.ECDSA {
		return nil, errors.New("only BIP-340 and secp256k1 ECDSA keys sign Bitcoin transactions")
	}
	o = &owner{Key: key, fingerprint: btc.Fingerprint(key.PublicKey), children: map[string][]byte{}, work: work}
	o.named, err = o.child(path)
	return o, err
}

func (o *owner) child(path derive.Path) (c child, err error) {
	c = child{path, o.children[path.String()]}
	if c.key != nil {
		return c, nil
	}
	if err := o.work.spend(1 + len(path)); err != nil {
		return c, err
	}
	c.key, err = o.Child(path)
	o.children[path.String()] = c.key
	return c, err
}

func (o *owner) isTaproot() bool { return o.Algorithm == payload.BIP340 }

// plainScript returns the script that a child spends alone, and nothing else can.
func (o *owner) plainScript(c child) []byte {
	if o.isTaproot() {
		return taprootScript(c.key[1:], nil)
	}
	return append([]byte{txscript.OP_0, txscript.OP_DATA_20}, address.Hash160(c.key)...)
}

// taprootScript returns nil if there is no such output.
func taprootScript(internalKey, merkleRoot []byte) []byte {
	key, err := schnorr.ParsePubKey(internalKey)
	if err != nil {
		return nil
	}
	return append([]byte{txscript.OP_1, txscript.OP_DATA_32}, schnorr.SerializePubKey(txscript.ComputeTaprootOutputKey(key, merkleRoot))...)
}

// A side has the fields that inputs and outputs both have.
type side struct{ derivation, tapDerivation, internalKey, participants, witnessScript, redeemScript psbt.Type }

var (
	inputSide  = side{psbt.InBIP32Derivation, psbt.InTapBIP32Derivation, psbt.InTapInternalKey, psbt.InMuSig2Participants, psbt.InWitnessScript, psbt.InRedeemScript}
	outputSide = side{psbt.OutBIP32Derivation, psbt.OutTapBIP32Derivation, psbt.OutTapInternalKey, psbt.OutMuSig2Participants, psbt.OutWitnessScript, psbt.OutRedeemScript}
)

func (o *owner) derivationField(s side) psbt.Type {
	if o.isTaproot() {
		return s.tapDerivation
	}
	return s.derivation
}

// claimed returns the children that a map's derivation fields name truthfully.
func (o *owner) claimed(m *psbt.Map, s side, index int, script []byte) (children []child, err error) {
	field := o.derivationField(s)
	for _, d := range m.Derivations(field) {
		c, err := o.follow(d, func(key []byte) bool {
			// BIP-371 lets the field name the output key instead of the internal one.
			return bytes.Equal(key, d.Key) || bytes.Equal(key[1:], d.Key) ||
				txscript.IsPayToTaproot(script) && bytes.Equal(script[2:], d.Key) && bytes.Equal(taprootScript(key[1:], m.Value(psbt.InTapMerkleRoot)), script)
		})
		if err != nil {
			return nil, field.Errorf(index, "%w", err)
		}
		if c != nil {
			children = append(children, *c)
		}
	}
	return children, nil
}

// follow returns nil for somebody else's key. Under the owner's fingerprint, the
// path must be right. Under any other, such as zero or that of an origin written
// in a descriptor, only its end may be the owner's.
func (o *owner) follow(d psbt.Derivation, matches func(key []byte) bool) (*child, error) {
	soft := 0
	for soft < len(d.Path) && d.Path[len(d.Path)-1-soft] < firstHardened {
		soft++
	}
	least, most := 0, min(soft, maxGuessedSteps)
	if d.Fingerprint == o.fingerprint {
		if least, most = len(d.Path), len(d.Path); soft < len(d.Path) {
			return nil, fmt.Errorf("the path %s: %w", originText(d.Path), derive.ErrHardened)
		}
	}
	for steps := most; steps >= least; steps-- {
		c, err := o.child(d.Path[len(d.Path)-steps:])
		if err != nil || matches(c.key) {
			return &c, err
		}
	}
	if d.Fingerprint == o.fingerprint {
		return nil, fmt.Errorf("the path %s leads to another key than %x", originText(d.Path), d.Key)
	}
	return nil, nil
}

func originText(path []uint32) string {
	steps := []string{"m"}
	for _, step := range path {
		steps = append(steps, fmt.Sprint(step%firstHardened)+strings.Repeat("h", int(step/firstHardened)))
	}
	return strings.Join(steps, "/")
}

func (o *owner) isListedAggregate(m *psbt.Map) bool {
	_, listed := m.Get(psbt.InMuSig2Participants, o.PublicKey)
	return listed
}

// checkAggregates aggregates each participant list again, and compares the result with its key.
func checkAggregates(p *psbt.Packet, work *budget) error {
	checked := map[string]bool{}
	check := func(maps []psbt.Map, field psbt.Type) error {
		for i := range maps {
			for _, a := range maps[i].Aggregates(field) {
				id := string(a.Key) + string(slices.Concat(a.Participants...))
				if checked[id] {
					continue
				}
				if err := checkAggregate(a, work); err != nil {
					return field.Errorf(i, "%w", err)
				}
				checked[id] = true
			}
		}
		return nil
	}
	if err := check(p.Inputs, inputSide.participants); err != nil {
		return err
	}
	return check(p.Outputs, outputSide.participants)
}

func checkAggregate(a psbt.Aggregate, work *budget) error {
	if err := work.spend(len(a.Participants)); err != nil {
		return err
	}
	keys := make([]musig2.PublicKey, len(a.Participants))
	for i, key := range a.Participants {
		keys[i] = musig2.PublicKey(key)
	}
	aggregate, err := musig2.AggregateKeys(keys)
	if err == nil && aggregate.Plain() != musig2.PublicKey(a.Key) {
		return fmt.Errorf("in this order the participants do not aggregate to %x, which must be the key before any derivation or tweak", a.Key)
	}
	return err
}
