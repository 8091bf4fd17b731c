package member

import (
	"context"
	"crypto/subtle"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/safeprime"
)

const (
	// PrimesPerKey is the most safe primes that a member needs for one set of shares.
	PrimesPerKey = cggmp.PrimesPerHolder
	// MaxPrimes bounds a home's stock.
	MaxPrimes = 4096

	stockName = "stock"
)

// A stock holds safe primes that no key has used. It is in no backup, so that
// a restore cannot give two keys one prime. They come and go in the pairs that
// make a modulus: after a rollback, a prime with a new partner would factor both.
type stock struct {
	Primes [][]byte `cbor:"1,keyasint"`
}

func (m *Member) updateStock(change func(*stock) error) error {
	return vault.Update(m.vault, vault.Primes, stockName, func(s *stock) (*stock, error) {
		if s == nil {
			s = new(stock)
		}
		return s, change(s)
	})
}

// Primes counts the safe primes in stock. Keys of the schemes cggmp24 and
// lindell17 take theirs from it, and search only for those that it lacks.
func (m *Member) Primes() (int, error) {
	var s stock
	if err := m.vault.Get(vault.Primes, stockName, &s); err != nil && !errors.Is(err, vault.ErrNotFound) {
		return 0, classify(err)
	}
	return len(s.Primes), nil
}

// AddPrimes moves an even number of primes into the stock. No other home may have them.
func (m *Member) AddPrimes(primes ...*safeprime.Prime) error {
	err := m.updateStock(func(s *stock) error {
		if len(s.Primes)+len(primes) > MaxPrimes || len(primes)%2 != 0 {
			return failf(BadInput, "a home stocks primes in pairs, and at most %d", MaxPrimes)
		}
		for _, prime := range primes {
			data, err := prime.MarshalSecret()
			if err != nil {
				return &Error{Class: BadInput, Err: err}
			}
			if slices.ContainsFunc(s.Primes, func(other []byte) bool { return subtle.ConstantTimeCompare(other, data) == 1 }) {
				return failf(BadInput, "a prime is in stock already")
			}
			s.Primes = append(s.Primes, data)
		}
		return nil
	})
	if err != nil {
		return classify(err)
	}
	return nil
}

// FindPrimes searches on all cores until the stock has count primes. What it has
// found stays if ctx ends first. progress may be nil.
func (m *Member) FindPrimes(ctx context.Context, count int, progress func(Progress)) error {
	if count < 0 || count > MaxPrimes {
		return failf(BadInput, "a home stocks 0 to %d primes, not %d", MaxPrimes, count)
	}
	for {
		held, err := m.Primes()
		if err != nil || held >= count {
			return err
		}
		// Small batches, so that a crash loses little.
		found, searchErr := safeprime.Search(ctx, min(count+count%2-held, PrimesPerKey), func(p safeprime.Progress) {
			report(progress, Progress{Stage: "finding safe primes", Done: min(held+p.Found, count), Total: count})
		})
		if err := m.AddPrimes(found[:len(found)&^1]...); err != nil {
			return err
		}
		if searchErr != nil {
			return classify(inTime(ctx, searchErr, Wait{For: "safe primes"}))
		}
	}
}

var errTooFewPrimes = errors.New("too few primes in stock")

// takePrimes removes them from the vault before they are used.
func (m *Member) takePrimes(ctx context.Context, count int, progress func(Progress)) (primes []*safeprime.Prime, err error) {
	for err = errTooFewPrimes; errors.Is(err, errTooFewPrimes); {
		if err := m.FindPrimes(ctx, count, progress); err != nil {
			return nil, err
		}
		err = m.updateStock(func(s *stock) error {
			if len(s.Primes) < count {
				return errTooFewPrimes // another command was quicker
			}
			for _, data := range s.Primes[:count] {
				prime, err := safeprime.Restore(custody.Grant(), data)
				if clear(data); err != nil {
					return err
				}
				primes = append(primes, prime)
			}
			s.Primes = s.Primes[count:]
			return nil
		})
	}
	return primes, err
}
