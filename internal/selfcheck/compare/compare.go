// Package compare runs every scheme's setup and signing with all parties in one
// process, and records what they send and how long they compute. It serves
// tutti bench and the lab. Its keys protect nothing.
package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
)

// The schemes beside FROST's suites.
const (
	MuSig2  = "musig2"
	DKLs    = "dkls23"
	Lindell = "lindell17"
	CGGMP   = "cggmp24"
)

// Schemes lists what [Run] knows, the quickest first.
func Schemes() []string {
	names := []string{MuSig2}
	for _, suite := range frost.Suites() {
		names = append(names, string(suite))
	}
	return append(names, DKLs, Lindell, CGGMP)
}

// Options describe the group, of which exactly Threshold members sign.
type Options struct {
	Threshold, Members int
	// SearchPrimes makes a Paillier setup find its primes, and count that time.
	SearchPrimes bool
	// Key, if set, stands in for the setup of a Paillier scheme.
	Key *PaillierKey
	// Progress may be nil.
	Progress func(Progress)
}

// Progress says which party is at work, and how far it is in a long computation.
type Progress struct {
	Phase string `json:"phase"`
	// Round counts from 1. It is 0 in the search for primes.
	Round int `json:"round"`
	Party int `json:"party"`
	Done  int `json:"done"`
	Total int `json:"total"`
}

// A Result is one way to sign under a scheme.
type Result struct {
	Scheme string `json:"scheme"`
	// Variant is "cold" or "warm" for DKLs23, "presigned" for CGGMP24 from a
	// presignature, and otherwise empty.
	Variant string `json:"variant"`
	Setup   Trace  `json:"setup"`
	// Presign is the work that each signature needs before its message is known.
	Presign Trace `json:"presign"`
	Sign    Trace `json:"sign"`
	// KnownPrimes says that the setup took public primes, and so lacks the search.
	KnownPrimes bool `json:"knownPrimes"`
}

// An UnfitError says why a scheme does not run at a size.
type UnfitError struct{ Reason string }

func (e *UnfitError) Error() string { return e.Reason }

// Check refuses sizes at which there is nothing to compare.
func (o Options) Check() error {
	switch {
	case o.Members < 2 || o.Members > ceremony.MaxParties:
		return fmt.Errorf("a group has 2 to %d members, not %d", ceremony.MaxParties, o.Members)
	case o.Threshold < 2 || o.Threshold > o.Members:
		return fmt.Errorf("the threshold lies between 2 and the %d members, not at %d", o.Members, o.Threshold)
	}
	return nil
}

// maxDKLsSigners send about 70 MB, of which one process keeps several copies.
const maxDKLsSigners = 32

func (o Options) fit(scheme string) error {
	if !slices.Contains(Schemes(), scheme) {
		return fmt.Errorf("there is no scheme %.32q", scheme)
	}
	if err := o.Check(); err != nil {
		return err
	}
	switch {
	case scheme == MuSig2 && o.Threshold != o.Members:
		return &UnfitError{"it needs every member to sign"}
	case scheme == Lindell && o.Members != 2:
		return &UnfitError{"it is for two members only"}
	case scheme == DKLs && o.Threshold > maxDKLsSigners:
		return &UnfitError{fmt.Sprintf("more than %d signers would crowd the memory of one process", maxDKLsSigners)}
	case scheme == CGGMP && o.Members > maxKnownHolders && !o.SearchPrimes:
		return &UnfitError{fmt.Sprintf("the known primes serve %d members, and more need a search for primes", maxKnownHolders)}
	}
	return nil
}

// Run makes a key and signs with it in each way that the scheme has. Every
// signer verifies the signature as its protocol's last step.
func Run(ctx context.Context, scheme string, options Options) ([]Result, error) {
	if err := options.fit(scheme); err != nil {
		return nil, err
	}
	g := group{ctx, options}
	switch scheme {
	case MuSig2:
		return g.musig2()
	case DKLs:
		return g.dkls()
	case Lindell:
		return g.lindell()
	case CGGMP:
		return g.cggmp()
	}
	return g.frost(frost.Suite(scheme))
}

type group struct {
	ctx context.Context
	Options
}

func (g group) quorum() []int {
	signers := make([]int, g.Threshold)
	for i := range signers {
		signers[i] = i
	}
	return signers
}

func (g group) report(p Progress) {
	if g.Progress != nil {
		g.Progress(p)
	}
}
