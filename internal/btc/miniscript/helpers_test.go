package miniscript

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/btcsuite/btcd/btcec/v2"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plainTerms takes one capital letter for a key.
type plainTerms string

func (t plainTerms) Key(at int) (end int, err error) {
	if at == len(t) || t[at] < 'A' || t[at] > 'Z' {
		return at, errors.New("no key")
	}
	return at + 1, nil
}

func (t plainTerms) Number(at int, field string) (value uint32, end int, err error) {
	end = len(t) - len(strings.TrimLeftFunc(string(t[at:]), unicode.IsDigit))
	n, err := strconv.ParseUint(string(t[at:end]), 10, 31)
	if err != nil {
		return 0, at, fmt.Errorf("%s: %w", field, err)
	}
	return uint32(n), end, nil
}

func parseAll(text string, c Context) (*Script, error) {
	s, end, err := Parse(text, 0, c, plainTerms(text))
	if err == nil && end < len(text) {
		return nil, errors.New("there is more text")
	}
	return s, err
}

var secrets, publics = map[int]*btcec.PrivateKey{}, map[int][]byte{}

// keyAt returns the key for a place, whose secret is one more than the place.
func keyAt(place int, c Context) []byte {
	if secrets[place] == nil {
		secrets[place] = btcec.PrivKeyFromScalar(new(btcec.ModNScalar).SetInt(uint32(place + 1)))
		publics[place] = secrets[place].PubKey().SerializeCompressed()
	}
	return publics[place][33-c.keySize():]
}

// encode gives each place a key of its own, whatever its letter.
func encode(s *Script) []byte {
	keys := make([][]byte, len(s.keys))
	for place := range keys {
		keys[place] = keyAt(place, s.context)
	}
	return s.Encode(keys)
}
