package musig2

import (
	"bytes"
	"slices"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
	"github.com/tutti/tutti/observe"
)

var (
	keyListHash     = taghash.New("KeyAgg list")
	coefficientHash = taghash.New("KeyAgg coefficient")
)

// Key is a group's aggregate public key, possibly tweaked (the KeyAgg Context
// of BIP-327). It never changes, and serves any number of sessions.
type Key struct {
	group   *group
	point   secp256k1.Affine // Q
	negated secp256k1.Choice // gacc is -1
	tweak   secp256k1.Scalar // tacc
}

// group is what a key shares with the keys tweaked from it.
type group struct {
	keys         []PublicKey
	points       []secp256k1.Affine
	coefficients []secp256k1.Scalar
	position     map[PublicKey]int // of each key's first occurrence
	listHash     [32]byte
	observer     observe.Observer
}

// SortKeys returns a copy of keys in BIP-327's canonical order (KeySort), for
// groups that have no agreed order of their own.
func SortKeys(keys []PublicKey) []PublicKey {
	sorted := slices.Clone(keys)
	slices.SortFunc(sorted, func(a, b PublicKey) int { return bytes.Compare(a[:], b[:]) })
	return sorted
}

// AggregateKeys computes the group's key (KeyAgg). The result depends on the
// order of keys. A key may occur more than once, and then signs once for each
// occurrence.
func AggregateKeys(keys []PublicKey, options ...Option) (*Key, error) {
	if len(keys) == 0 {
		return nil, errNoSigners
	}
	g := &group{keys: slices.Clone(keys), position: make(map[PublicKey]int, len(keys))}
	for _, option := range options {
		if option.observer != nil {
			g.observer = option.observer
		}
	}
	encoded := make([][33]byte, len(keys))
	for i, key := range slices.Backward(g.keys) {
		encoded[i] = key
		g.position[key] = i
	}
	var err error
	if g.points, err = decompress(encoded, ContributionPublicKey, 1); err != nil {
		return nil, err
	}
	g.deriveCoefficients()
	return g.sum()
}

// decompress parses the perSigner points that each signer contributed.
func decompress(encoded [][33]byte, contribution Contribution, perSigner int) ([]secp256k1.Affine, error) {
	points := make([]secp256k1.Affine, len(encoded))
	faults := make([]error, len(encoded))
	secp256k1.Decompress(points, encoded, faults)
	return points, blame(contribution, faults, perSigner)
}

// secondKey is the first key that differs from the first, or zeros.
func (g *group) secondKey() PublicKey {
	for _, key := range g.keys {
		if key != g.keys[0] {
			return key
		}
	}
	return PublicKey{}
}

// deriveCoefficients makes every key's weight depend on all keys, so that no
// signer can choose a key that cancels the others.
func (g *group) deriveCoefficients() {
	list := make([]byte, 0, len(g.keys)*len(PublicKey{}))
	for i := range g.keys {
		list = append(list, g.keys[i][:]...)
	}
	g.listHash = keyListHash.Sum(list)
	second := g.secondKey()
	g.coefficients = make([]secp256k1.Scalar, len(g.keys))
	for i := range g.keys {
		if g.keys[i] == second {
			g.coefficients[i].SetUint64(1)
			continue
		}
		digest := coefficientHash.Sum(g.listHash[:], g.keys[i][:])
		g.coefficients[i].SetReducedBytes(&digest)
	}
}

func (g *group) sum() (*Key, error) {
	var sum secp256k1.Point
	if sum.VarTimeMultiScalarMult(nil, g.coefficients, g.points).IsInfinity() {
		return nil, ErrInfiniteKey
	}
	key := &Key{group: g}
	key.point.VarTimeSetPoint(&sum)
	key.reportAggregation()
	return key, nil
}

func (k *Key) initialized() bool { return k != nil && k.group != nil }

// XOnly returns the BIP-340 public key under which the group's signatures
// verify, or zeros for a nil or zero key.
func (k *Key) XOnly() [32]byte {
	if !k.initialized() {
		return [32]byte{}
	}
	return k.point.X()
}

// Plain returns the key with its parity, as BIP-32 derivation and Taproot
// control blocks need it, or zeros for a nil or zero key.
func (k *Key) Plain() PublicKey {
	if !k.initialized() {
		return PublicKey{}
	}
	return k.point.Compressed()
}

// Signers returns a copy of the aggregated keys, in order.
func (k *Key) Signers() []PublicKey {
	if !k.initialized() {
		return nil
	}
	return slices.Clone(k.group.keys)
}
