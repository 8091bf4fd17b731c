package main

import (
	"bytes"
	"context"
	"errors"

	"github.com/tutti/tutti/bench/internal/openssl"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/scheme/safeprime"
)

const (
	powerPool = 32
	powerSize = 3072 / 8
)

var errDifferentPowers = errors.New("the two sides found different powers from the same inputs")

// A power is one 3072-bit exponentiation, with its modulus prepared for both sides.
type power struct {
	modulus        *bignum.Modulus
	base, exponent bignum.Nat
}

func newPowers() (ours []power, theirs []openssl.Power, err error) {
	for range powerPool {
		var modulus, base, exponent [powerSize]byte
		for _, number := range [][]byte{modulus[:], base[:], exponent[:]} {
			_, _ = inputSource.Read(number) // never fails
		}
		modulus[0] |= 0x80
		modulus[powerSize-1] |= 1
		base[0] &^= 0x80
		exponent[0] |= 0x80
		m, err := bignum.NewModulus(bignum.FromBytes(modulus[:]))
		if err != nil {
			return nil, nil, err
		}
		their, err := openssl.NewPower(modulus[:], base[:], exponent[:])
		if err != nil {
			return nil, nil, err
		}
		ours, theirs = append(ours, power{m, bignum.FromBytes(base[:]), bignum.FromBytes(exponent[:])}), append(theirs, their)
	}
	return ours, theirs, nil
}

func computing(powers []openssl.Power, perSample int) side {
	return side{perSample, func(sample int) error { return openssl.Compute(inputsFor(powers, sample, perSample)) }}
}

// exponentiation is the yardstick E: OpenSSL in constant time, with a modulus and
// an exponent of 3072 bits.
func exponentiation() (side, error) {
	_, powers, err := newPowers()
	return computing(powers, 8), err
}

func bignumExp() (*contest, error) {
	ours, theirs, err := newPowers()
	if err != nil {
		return nil, err
	}
	var found bignum.Nat
	return &contest{
		ours: side{1, func(sample int) error {
			p := ours[sample%powerPool]
			found = p.modulus.Exp(p.base, p.exponent)
			return nil
		}},
		yardstick: computing(theirs, 1),
		check: func(sample int) error {
			if !bytes.Equal(found.Bytes(powerSize), theirs[sample%powerPool].Result(powerSize)) {
				return errDifferentPowers
			}
			return nil
		},
	}, nil
}

func bignumSafePrime() (*contest, error) {
	yardstick, err := exponentiation()
	search := side{1, func(int) error {
		_, err := safeprime.Search(context.Background(), 1, nil)
		return err
	}}
	return &contest{ours: search, yardstick: yardstick, samples: 60, byLuck: true}, err
}
