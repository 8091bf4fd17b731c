// Package keyagg is the exhibit that works KeyAgg through term by term, on
// secp256k1 and again on a curve small enough to draw.
package keyagg

import (
	"slices"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

const minKeys, maxKeys = 2, 8

// An Arrangement makes a key list out of the given keys.
type Arrangement string

// The arrangements. Identical repeats the first key.
const (
	Given     Arrangement = "given"
	Reversed  Arrangement = "reversed"
	Sorted    Arrangement = "sorted"
	Identical Arrangement = "identical"
)

// Request names the list to aggregate.
type Request struct {
	Keys        []musig2.PublicKey
	Arrangement Arrangement
}

// Term is one key's part in the group key.
type Term struct {
	// Owner indexes the given keys.
	Owner       int
	Key         musig2.PublicKey
	Coefficient exhibit.Word
	IsSecondKey bool
	// Running is the sum up to and including Term.
	Term, Running exhibit.Point
}

// Aggregation is KeyAgg with its working shown.
type Aggregation struct {
	ListHash exhibit.Word
	Terms    []Term
	GroupKey exhibit.Point
	// Matches tells whether plain additions reach the library's GroupKey.
	Matches    bool
	Unweighted exhibit.Point
	Taproot    Taproot
	Toy        Toy
}

// Work aggregates the keys in the requested arrangement.
func Work(request Request) (*Aggregation, error) {
	if err := fault.UnlessBetween("keys", len(request.Keys), minKeys, maxKeys); err != nil {
		return nil, err
	}
	list, err := request.Arrangement.of(request.Keys)
	if err != nil {
		return nil, err
	}
	points := make([]secp256k1.Affine, len(list))
	for i := range list {
		if points[i], err = exhibit.Decode("keys", list[i]); err != nil {
			return nil, err
		}
	}
	key, record, err := exhibit.Aggregate(list)
	if err != nil {
		return nil, err
	}
	a := &Aggregation{ListHash: record.Word("keyagg/list-hash", observe.Group), GroupKey: key.Plain()}
	for i, running := range exhibit.RunningSums(record.Terms(len(list))) {
		a.Terms = append(a.Terms, Term{
			Owner:       slices.Index(request.Keys, list[i]),
			Key:         list[i],
			Coefficient: record.Word("keyagg/coefficient", i),
			IsSecondKey: list[i] == record.Point("keyagg/second-key", observe.Group),
			Term:        record.Point("keyagg/term", i),
			Running:     running.Compressed(),
		})
	}
	a.Matches = a.Terms[len(list)-1].Running == a.GroupKey
	unweighted := exhibit.Sum(points...)
	a.Unweighted = unweighted.Compressed()
	a.Toy = repeatOnToyCurve(request.Keys, a.Terms)
	a.Taproot, err = tweak(key, record)
	return a, err
}

func (a Arrangement) of(keys []musig2.PublicKey) ([]musig2.PublicKey, error) {
	list := slices.Clone(keys)
	switch a {
	case Given:
	case Reversed:
		slices.Reverse(list)
	case Sorted:
		list = musig2.SortKeys(list)
	case Identical:
		for i := range list {
			list[i] = keys[0]
		}
	default:
		return nil, fault.In("arrangement", "The keys can be given, reversed, sorted or identical.")
	}
	return list, nil
}
