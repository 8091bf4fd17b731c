package compare

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/lindell"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

const maxKnownHolders = fixedprimes.Count / cggmp.PrimesPerHolder

// A PaillierKey is what a setup left with every holder, and what it cost.
type PaillierKey struct {
	Shares      [][]byte `json:"shares"`
	Moduli      [][]byte `json:"moduli"`
	Setup       Trace    `json:"setup"`
	KnownPrimes bool     `json:"knownPrimes"`
}

// NewPaillierKey runs the key generation and setup of [Lindell] or [CGGMP].
func NewPaillierKey(ctx context.Context, scheme string, options Options) (*PaillierKey, error) {
	if err := options.fit(scheme); err != nil {
		return nil, err
	}
	g := group{ctx, options}
	switch scheme {
	case Lindell:
		return setUp(g, lindell.PrimesFor, lindell.NewSetup, func(s *lindell.Setup) []byte { return s.Signer(nil).MarshalSecret() })
	case CGGMP:
		return setUp(g, func(int) int { return cggmp.PrimesPerHolder }, cggmp.NewSetup, func(s *cggmp.Setup) []byte { return s.Signer().MarshalSecret() })
	}
	return nil, fmt.Errorf("%s has no Paillier key", scheme)
}

func setUp[S ceremony.Protocol](
	g group, needs func(holder int) int, newSetup func(*share.Share, []*safeprime.Prime) S, stored func(S) []byte,
) (*PaillierKey, error) {
	shares, keygen, err := g.keygen(curve.Secp256k1)
	if err != nil {
		return nil, err
	}
	primes := make([][]*safeprime.Prime, g.Members)
	for holder := range primes {
		began := time.Now()
		if primes[holder], err = g.primes(holder, needs(holder)); err != nil {
			return nil, err
		}
		keygen.Finish[holder] += time.Since(began)
	}
	setups, proofs, err := record(g, "Paillier setup", g.Members, func(self int) S { return newSetup(shares[self], primes[self]) })
	if err != nil {
		return nil, err
	}
	key := &PaillierKey{Setup: keygen.then(proofs), KnownPrimes: !g.SearchPrimes}
	for holder, own := range shares {
		key.Shares, key.Moduli = append(key.Shares, own.MarshalSecret()), append(key.Moduli, stored(setups[holder]))
	}
	return key, nil
}

func (g group) primes(holder, count int) (primes []*safeprime.Prime, err error) {
	if g.SearchPrimes {
		return safeprime.Search(g.ctx, count, func(p safeprime.Progress) {
			g.report(Progress{Phase: "finding safe primes", Party: holder, Done: p.Found, Total: count})
		})
	}
	for i := range count {
		prime, err := safeprime.Restore(custody.Grant(), fixedprimes.Bytes(cggmp.PrimesPerHolder*holder+i))
		if err != nil {
			return nil, err
		}
		primes = append(primes, prime)
	}
	return primes, nil
}

// paillierSigners loads the quorum from the key of the options, or else from a new one.
func paillierSigners[S any](g group, scheme string, parse func(*share.Share, []byte) (S, error)) (signers []S, _ Result, err error) {
	key := g.Key
	if key == nil {
		if key, err = NewPaillierKey(g.ctx, scheme, g.Options); err != nil {
			return nil, Result{}, err
		}
	}
	if len(key.Shares) != g.Members || len(key.Moduli) != g.Members {
		return nil, Result{}, errors.New("the stored key is for a group of another size")
	}
	signers, err = Signers(key, g.Threshold, parse)
	return signers, Result{Scheme: scheme, Setup: key.Setup, KnownPrimes: key.KnownPrimes}, err
}

// Signers loads the first count holders of a key, which must have that many.
func Signers[S any](key *PaillierKey, count int, parse func(*share.Share, []byte) (S, error)) ([]S, error) {
	signers := make([]S, count)
	for holder := range signers {
		own, err := share.Parse(key.Shares[holder])
		if err != nil {
			return nil, err
		}
		if signers[holder], err = parse(own, key.Moduli[holder]); err != nil {
			return nil, err
		}
	}
	return signers, nil
}
