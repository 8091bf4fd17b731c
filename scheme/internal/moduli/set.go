// Package moduli makes, proves and stores the Paillier keys and Pedersen
// parameters that sit beside a share.
package moduli

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/share"
)

const storedVersion = 1

// Why moduli are refused.
var (
	ErrPrimes       = errors.New("the setup needs its number of distinct, unspent safe primes")
	ErrSharedPrime  = errors.New("two moduli have a prime in common")
	ErrOtherShare   = errors.New("the Paillier keys were made for another scheme, share or epoch")
	ErrInconsistent = errors.New("the stored secrets do not match the stored moduli")
)

// A Layout says which holders of a scheme need a Paillier key. All have Pedersen parameters.
type Layout struct {
	Scheme string
	HasKey func(holder int) bool
}

// Primes is how many a holder brings.
func (l Layout) Primes(holder int) int {
	if l.HasKey(holder) {
		return 4
	}
	return 2
}

// A Holder is one holder's moduli, with their secrets if they are our own.
type Holder struct {
	Pedersen *paillier.Pedersen
	Key      *paillier.Key // nil if the layout has none
}

type published struct {
	_             struct{} `cbor:",toarray"`
	Modulus, S, T []byte
	Paillier      []byte
}

func (p published) moduli() [][]byte {
	if len(p.Paillier) == 0 {
		return [][]byte{p.Modulus}
	}
	return [][]byte{p.Modulus, p.Paillier}
}

type secrets struct {
	_      struct{} `cbor:",toarray"`
	Primes [][]byte // the Pedersen modulus's two, then the Paillier key's
	Lambda []byte
}

func (s secrets) erase() {
	for _, prime := range s.Primes {
		clear(prime)
	}
	clear(s.Lambda)
}

func (s secrets) modulus(index int) (*paillier.Modulus, error) {
	return paillier.NewModulus(bignum.FromBytes(s.Primes[2*index]), bignum.FromBytes(s.Primes[2*index+1]))
}

// parse checks all that needs no proof. own is nil for a peer.
func (p published) parse(hasKey bool, own *secrets) (h Holder, err error) {
	modulus := func(index int, data []byte) (*paillier.Modulus, error) {
		n, err := paillier.ParseModulus(data)
		if err != nil || own == nil {
			return n, err
		}
		if n, err = own.modulus(index); err != nil || !bytes.Equal(n.Bytes(), data) {
			return nil, ErrInconsistent
		}
		return n, nil
	}
	n, err := modulus(0, p.Modulus)
	if err != nil {
		return h, err
	}
	var lambda bignum.Nat
	if own != nil {
		lambda = bignum.FromBytes(own.Lambda)
	}
	if h.Pedersen, err = paillier.ParsePedersen(n, p.S, p.T, lambda); err != nil {
		return h, err
	}
	if !hasKey {
		if len(p.Paillier) > 0 {
			return h, errors.New("a Paillier key from a holder who needs none")
		}
		return h, nil
	}
	if n, err = modulus(1, p.Paillier); err != nil {
		return h, err
	}
	if !h.Pedersen.N.VarTimeIsUnit(h.Pedersen.N.Reduce(n.Nat())) {
		return h, ErrSharedPrime
	}
	h.Key, err = paillier.NewKey(n)
	return h, err
}

// A Set is every holder's moduli, all proved, as one holder sees them.
type Set struct {
	Holders []Holder
	stored  stored
}

type stored struct {
	_       struct{} `cbor:",toarray"`
	Binding [32]byte
	Holders []published
	Own     secrets
	// Extra is the scheme's own, and public.
	Extra []byte
}

func (l Layout) binding(own *share.Share) [32]byte {
	return transcript.Sum("tutti/moduli/binding", []byte(l.Scheme), own.Public().Marshal(), transcript.Int(own.Index()))
}

// Parse reads what [Set.MarshalSecret] wrote for this very share.
func (l Layout) Parse(own *share.Share, data []byte) (*Set, error) {
	set := new(Set)
	if err := wire.UnmarshalVersion(storedVersion, data, &set.stored); err != nil {
		return nil, err
	}
	s := &set.stored
	if s.Binding != l.binding(own) || len(s.Holders) != own.Public().Holders() {
		return nil, ErrOtherShare
	}
	if len(s.Own.Primes) != l.Primes(own.Index()) || len(s.Own.Lambda) != paillier.ModulusSize ||
		slices.ContainsFunc(s.Own.Primes, func(prime []byte) bool { return len(prime) != paillier.ModulusSize/2 }) {
		return nil, ErrInconsistent
	}
	for i, p := range s.Holders {
		var secret *secrets
		if i == own.Index() {
			secret = &s.Own
		}
		holder, err := p.parse(l.HasKey(i), secret)
		if err != nil {
			return nil, fmt.Errorf("holder %d: %w", i, err)
		}
		set.Holders = append(set.Holders, holder)
	}
	if p := set.Holders[own.Index()].Pedersen; !p.N.Power(p.T, p.Lambda).Equal(p.S).Bool() {
		return nil, ErrInconsistent
	}
	return set, nil
}

// MarshalSecret contains the primes, which are as sensitive as the share.
func (s *Set) MarshalSecret() []byte { return wire.MarshalVersion(storedVersion, s.stored) }

// Moduli returns a copy of every holder's.
func (s *Set) Moduli() (all [][]byte) {
	for _, holder := range s.stored.Holders {
		for _, modulus := range holder.moduli() {
			all = append(all, bytes.Clone(modulus))
		}
	}
	return all
}

// Extra returns what the scheme has stored beside the moduli.
func (s *Set) Extra() []byte { return s.stored.Extra }

// SetExtra is for the end of a setup.
func (s *Set) SetExtra(extra []byte) { s.stored.Extra = extra }

// Term lets signers compare all that is public.
func (s *Set) Term() ceremony.Term {
	return ceremony.Term{Name: "set of Paillier keys", Value: wire.Marshal([]any{s.stored.Holders, s.stored.Extra})}
}

// Format prints a placeholder.
func (Set) Format(f fmt.State, _ rune) { fmt.Fprint(f, "moduli.Set(hidden)") }

// Context places a proof in a run. Where it has no single verifier, to is its prover.
func Context(session ceremony.Session, purpose string, prover, to, instance int) zk.Context {
	sum := transcript.Sum("tutti/moduli/proof", session.ID[:], []byte(purpose), transcript.Int(to), transcript.Int(instance))
	return zk.Context{Session: sum, Prover: prover, Spread: session.Spread}
}

// Verdict blames a party for a failed proof, unless its checking was interrupted.
func Verdict(party int, proof, err error) error {
	if err == nil || errors.Is(err, zk.ErrInterrupted) {
		return err
	}
	return ceremony.Blame(fmt.Errorf("%w: %w", proof, err), party)
}
