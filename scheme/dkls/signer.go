package dkls

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/share"
)

// A Signer is a share with its links and bans. It is safe for concurrent use.
// New shares of a key need a new Signer, and so get new links.
type Signer struct {
	own   *share.Share
	mu    sync.Mutex
	bonds map[int]*bond // by holder
}

// NewSigner returns a signer with no links yet.
func NewSigner(own *share.Share) (*Signer, error) {
	if err := cosign.CheckShare(own); err != nil {
		return nil, err
	}
	return &Signer{own: own, bonds: map[int]*bond{}}, nil
}

// Format prints a placeholder.
func (*Signer) Format(f fmt.State, _ rune) { fmt.Fprint(f, "dkls.Signer(hidden)") }

// bondWith replaces a bond that broke with nobody at fault.
func (s *Signer) bondWith(holder int) *bond {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bondLocked(holder)
}

func (s *Signer) bondLocked(holder int) *bond {
	b := s.bonds[holder]
	if b == nil || errors.Is(b.status(), errLinkDestroyed) {
		b = new(bond)
		s.bonds[holder] = b
	}
	return b
}

// Ban destroys the links with a holder, ends the runs that use them, and
// refuses new ones. A failed check does that by itself.
func (s *Signer) Ban(holder int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bondLocked(holder).destroy(ErrBanned)
}

// Banned reports whether a holder is refused.
func (s *Signer) Banned(holder int) bool { return errors.Is(s.bondWith(holder).status(), ErrBanned) }

// Unban lets a holder sign again, over a new link.
func (s *Signer) Unban(holder int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.bonds[holder]; b != nil && b.status() != nil {
		delete(s.bonds, holder)
	}
}

// DropLinks erases every link and ends the runs in flight. Bans stay.
func (s *Signer) DropLinks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.bonds {
		b.destroy(errLinkDestroyed)
	}
}
