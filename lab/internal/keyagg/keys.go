package keyagg

import (
	"io"
	"slices"

	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/scheme/musig2"
)

// maxDraws bounds the search for keys that draw well. Most do.
const maxDraws = 32

// KeysRequest asks for Count keys.
type KeysRequest struct{ Count int }

// NewKeys draws keys that each preset rearranges differently, and whose toy
// walks stay on the plot, where infinity has no place.
func NewKeys(rand io.Reader, request KeysRequest) (keys []musig2.PublicKey, err error) {
	if err := fault.UnlessBetween("count", request.Count, minKeys, maxKeys); err != nil {
		return nil, err
	}
	for range maxDraws {
		secrets, err := exhibit.NewSecrets(rand, request.Count)
		if err != nil {
			return nil, err
		}
		keys = exhibit.PublicKeys(secrets)
		unsort(keys)
		if drawable, err := staysFinite(keys); drawable || err != nil {
			return keys, err
		}
	}
	return keys, nil
}

// unsort leaves keys out of order and, from three on, out of reverse order too.
func unsort(keys []musig2.PublicKey) {
	reversed := slices.Clone(keys)
	slices.Reverse(reversed)
	if exhibit.IsSorted(keys) || len(keys) > 2 && exhibit.IsSorted(reversed) {
		keys[0], keys[1] = keys[1], keys[0]
	}
}

func staysFinite(keys []musig2.PublicKey) (bool, error) {
	for _, arrangement := range []Arrangement{Given, Reversed, Sorted, Identical} {
		aggregation, err := Work(Request{keys, arrangement})
		if err != nil || aggregation.Toy.meetsInfinity() {
			return false, err
		}
	}
	return true, nil
}
