package schemes

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// A Keygen makes shares: of a new key, or anew of an old one.
type Keygen interface {
	ceremony.Suspender
	// Result has no share for a member who leaves.
	Result() (share, compressedKey []byte)
}

// NewKeygen makes a new key.
func (s *Scheme) NewKeygen(members, threshold int) Keygen {
	if s.Aggregates {
		return newAggregation(members)
	}
	return Sharing{share.NewKeygen(s.Curve, members, threshold)}
}

// Sharing makes a [Keygen] of any protocol of package share.
type Sharing struct{ SharingProtocol }

// A SharingProtocol is a key generation, refresh or reshare.
type SharingProtocol interface {
	ceremony.Suspender
	Share() *share.Share
	Public() *share.Public
}

// Result implements [Keygen].
func (s Sharing) Result() (stored, compressedKey []byte) {
	if own := s.Share(); own != nil {
		stored = own.MarshalSecret()
	}
	return stored, s.Public().Key()
}

// A Setup is the run among a key's new holders that makes and proves their moduli.
type Setup interface {
	ceremony.Suspender
	// Vet has each holder's moduli pass a check first.
	Vet(func(holder int, modulus []byte) error)
	// Stored returns what [Share.Ready] takes.
	Stored() []byte
}

// Primes is how many safe primes a holder needs. With none, the scheme has no [Setup].
func (s *Scheme) Primes(holder int) int {
	if s.primes == nil {
		return 0
	}
	return s.primes(holder)
}

// NewSetup spends the primes. A run that is to be resumed takes none.
func (s *Scheme) NewSetup(own *share.Share, primes []*safeprime.Prime) Setup {
	return s.newSetup(own, primes)
}
