package exhibit

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

// A Record holds the latest value that the library reported under each name.
// One that was never reported, as secrets are without the tag tuttilab, is zero.
type Record map[label][]byte

type label struct {
	name   string
	signer int
}

// Aggregate runs the library's KeyAgg. The record goes on to follow the key's
// tweaks and sessions.
func Aggregate(keys []musig2.PublicKey) (*musig2.Key, Record, error) {
	record := Record{}
	key, err := musig2.AggregateKeys(keys, musig2.WithObserver(func(value observe.Value) {
		record[label{value.Name, value.Signer}] = value.Bytes
	}))
	return key, record, err
}

// Word returns a scalar or hash as it was reported.
func (r Record) Word(name string, signer int) (word Word) {
	copy(word[:], r[label{name, signer}])
	return word
}

// Point returns a point as it was reported.
func (r Record) Point(name string, signer int) (point Point) {
	copy(point[:], r[label{name, signer}])
	return point
}

// Flag returns one of the group's flags.
func (r Record) Flag(name string) bool { return r.Word(name, observe.Group)[0] == 1 }

// Scalar returns a scalar to compute with.
func (r Record) Scalar(name string, signer int) (scalar secp256k1.Scalar) {
	word := r.Word(name, signer)
	return *scalar.SetReducedBytes(&word)
}

// Affine returns a point to compute with.
func (r Record) Affine(name string, signer int) (point secp256k1.Affine) {
	// The library reports only valid points and infinity, which leaves point as it is.
	_ = point.SetCompressed(r[label{name, signer}])
	return point
}

// Terms returns each of count keys times its coefficient.
func (r Record) Terms(count int) []secp256k1.Affine {
	terms := make([]secp256k1.Affine, count)
	for i := range terms {
		terms[i] = r.Affine("keyagg/term", i)
	}
	return terms
}
