package descriptor

import (
	"bytes"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
)

// KeyPath is the Leaf of a [Place] that is in no script.
const KeyPath = -1

// InWitnessScript is the Leaf of a [Place] in the script of wsh().
const InWitnessScript = -2

// A Place is where a key occurs in an output.
type Place struct {
	// Leaf is an index into the output's leaves, [KeyPath] or [InWitnessScript].
	Leaf int
	// Key is the key that the script or the key path checks.
	Key Key
	// Participant means that the sought key is only one of those that Key aggregates.
	Participant bool
	// Path leads from the sought key to Key, or to that participant.
	Path derive.Path
}

// Find lists where a key or one of its children can sign, and proves each place
// by deriving it. An ECDSA key has a place only in wpkh() and wsh(), and a BIP-340 key
// only in tr(): under the untweaked key of rawtr(), a member could have hidden a script.
func (o *Output) Find(key *payload.Key) (places []Place) {
	signer := map[Type]payload.Algorithm{WPKH: payload.ECDSA, WSH: payload.ECDSA, NestedWSH: payload.ECDSA, Taproot: payload.BIP340}
	if algorithm, signable := signer[o.Type]; key == nil || !signable || key.Algorithm != algorithm {
		return nil
	}
	search := func(leaf int, k Key) {
		if path, found := k.pathFrom(key, o.Type == Taproot); found {
			places = append(places, Place{Leaf: leaf, Key: k, Path: path})
		}
		for _, participant := range k.Participants {
			if path, found := participant.pathFrom(key, false); found {
				places = append(places, Place{Leaf: leaf, Key: k, Participant: true, Path: path})
			}
		}
	}
	if !o.Type.hasWitnessScript() {
		search(KeyPath, o.Key)
	}
	for _, k := range o.Keys {
		search(InWitnessScript, k)
	}
	for i, leaf := range o.Leaves {
		for _, k := range leaf.Keys {
			search(i, k)
		}
	}
	return places
}

func (k Key) pathFrom(ancestor *payload.Key, xOnly bool) (derive.Path, bool) {
	leadsHere := func(path derive.Path) bool {
		child, err := ancestor.Child(path)
		return err == nil && bytes.Equal(child[1:], k.PublicKey[1:]) && (xOnly || child[0] == k.PublicKey[0])
	}
	if bytes.HasSuffix(ancestor.PublicKey, k.Base[1:]) && leadsHere(k.Path) {
		return k.Path, true
	}
	if k.Fingerprint == btc.Fingerprint(ancestor.PublicKey) && leadsHere(k.Origin) {
		return k.Origin, true
	}
	return nil, false
}
