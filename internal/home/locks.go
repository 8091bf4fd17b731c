package home

import (
	"errors"
	"time"

	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/schemes"
)

// ErrLocked marks the failure that locks a key, and those that the lock causes.
var ErrLocked = errors.New("locked")

// A lockRecord is written before a guarded signature is decrypted, and removed
// once that has verified. One that is left locks the key. It is stored by public
// key, so that it outlasts a refresh or reshare.
type lockRecord struct {
	Since clock.Instant `cbor:"1,keyasint"`
	// Epoch is that of the share in use. Format 1 began without it.
	Epoch uint64 `cbor:"2,keyasint,omitempty"`
}

// predates reports whether the lock is about an earlier share than k's.
func (l lockRecord) predates(k *Key) bool {
	if l.Epoch == 0 {
		return l.Since < k.Roster.Offer.Attempt()
	}
	return l.Epoch < k.Epoch
}

// Guard implements [schemes.Guard] for all processes that share the home.
func (h *Home) Guard(k *Key) schemes.Guard {
	name := k.publicName()
	return func(check func() error) error {
		return h.vault.WithLock(vault.Locked, name, func() error {
			err := h.vault.Add(vault.Locked, name, lockRecord{clock.Now(), k.Epoch})
			if errors.Is(err, vault.ErrExists) {
				return schemes.ErrLocked
			}
			if err != nil {
				return fault.Local.Wrap(err)
			}
			if err := check(); err != nil {
				return err
			}
			return fault.Local.Wrap(h.vault.Delete(vault.Locked, name))
		})
	}
}

// LockedSince returns the zero time for a key that is not locked.
func (h *Home) LockedSince(k *Key) (since time.Time, err error) {
	var record lockRecord
	read := func() error {
		record = lockRecord{}
		return h.vault.Get(vault.Locked, k.publicName(), &record)
	}
	if err = read(); err == nil {
		err = h.vault.WithLock(vault.Locked, k.publicName(), read) // a check may have been under way
	}
	if errors.Is(err, vault.ErrNotFound) {
		return since, nil
	}
	return record.Since.Time(), err
}

func (h *Home) checkLock(k *Key) error {
	since, err := h.LockedSince(k)
	if err != nil || since.IsZero() {
		return err
	}
	return fault.Refused.Errorf("%s has %w %s, because a signature failed, or was interrupted, after it was decrypted", k.Own(h.ID()).Name, ErrLocked, k.Name)
}

// Unlock lifts the lock of a key that has had new shares since.
func (h *Home) Unlock(name string) error {
	k, err := h.Key(name)
	if err != nil {
		return err
	}
	return h.vault.WithLock(vault.Locked, k.publicName(), func() error {
		var lock lockRecord
		switch err := h.vault.Get(vault.Locked, k.publicName(), &lock); {
		case errors.Is(err, vault.ErrNotFound):
			return fault.BadInput.Errorf("%s is not locked", k.Name)
		case err != nil:
			return err
		case !lock.predates(k):
			return fault.Refused.Errorf("%s stays %w until it has new shares, since a bit of this one may have leaked", k.Name, ErrLocked)
		}
		return h.vault.Delete(vault.Locked, k.publicName())
	})
}
