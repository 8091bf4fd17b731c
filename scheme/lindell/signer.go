package lindell

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/share"
)

// A Signer is a share with both holders' proved moduli. It is safe for concurrent use.
type Signer struct {
	own       *share.Share
	moduli    *moduli.Set
	encrypted bignum.Nat // the owner's share
	lock      *lock
}

// Moduli returns every holder's public moduli. See [Setup.Vet].
func (s *Signer) Moduli() [][]byte { return s.moduli.Moduli() }

// MarshalSecret returns what the setup has added to the share. Guard it like the share.
func (s *Signer) MarshalSecret() []byte { return s.moduli.MarshalSecret() }

// ParseSigner reads what [Signer.MarshalSecret] wrote for this very share. With
// a nil guard, a lock lasts only as long as the Signer.
func ParseSigner(own *share.Share, data []byte, guard Guard) (*Signer, error) {
	if err := checkShare(own); err != nil {
		return nil, err
	}
	set, err := layout.Parse(own, data)
	if err != nil {
		return nil, err
	}
	encrypted, err := set.Holders[owner].Key.N2.ParseUnit(set.Extra())
	if err != nil {
		return nil, fmt.Errorf("the encrypted share: %w", err)
	}
	return &Signer{own, set, encrypted, &lock{new(latch), guard}}, nil
}

// Format prints a placeholder.
func (Signer) Format(f fmt.State, _ rune) { fmt.Fprint(f, "lindell.Signer(hidden)") }

// A Guard makes a key's lock outlast the process. Holder 0 calls it around each
// decryption. It must let one check run at a time, durably mark the key as locked
// before it does, and remove the mark only if the check returns nil. While the
// mark is there, it returns [ErrLocked] and runs nothing. Package member has one.
type Guard func(check func() error) error

var errGuard = errors.New("the guard neither ran the check nor refused to")

type lock struct {
	*latch
	guard Guard
}

// A latch is shared by all signers from one setup.
type latch struct {
	mu     sync.Mutex
	locked bool
}

// decrypting runs the one step whose outcome depends on a plaintext.
func (l *lock) decrypting(check func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var failure error
	ran := false
	once := func() error {
		if !ran {
			ran, failure = true, check()
		}
		return failure
	}
	var err error
	switch {
	case l.locked:
		err = ErrLocked
	case l.guard != nil:
		err = l.guard(once)
	default:
		err = once()
	}
	if failure != nil {
		l.locked, err = true, failure
	}
	if failure != nil || errors.Is(err, ErrLocked) {
		// After a valid proof, a fault of this machine is as likely a cause as the peer.
		return &ceremony.Error{Class: ceremony.Locked, Err: err}
	}
	if err == nil && !ran {
		return errGuard
	}
	return err
}
