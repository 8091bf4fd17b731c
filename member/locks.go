package member

import (
	"errors"
	"time"

	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/scheme/lindell"
)

// A lockRecord is written before a Lindell17 signature is decrypted, and removed
// once that has verified. One that is left locks the key. It is stored by public
// key, so that it outlasts a refresh or reshare.
type lockRecord struct {
	Since instant `cbor:"1,keyasint"`
	// Epoch is that of the share in use. Format 1 began without it.
	Epoch uint64 `cbor:"2,keyasint,omitempty"`
}

// predates reports whether the lock is about an earlier share than k's.
func (l lockRecord) predates(k *keyRecord) bool {
	if l.Epoch == 0 {
		return l.Since < k.epoch().attempt()
	}
	return l.Epoch < k.Epoch
}

// guard implements [lindell.Guard] for all processes that share the home.
func (m *Member) guard(k *keyRecord) lindell.Guard {
	name := k.publicName()
	return func(check func() error) error {
		return m.vault.Holding(vault.Locked, name, func() error {
			err := m.vault.Add(vault.Locked, name, lockRecord{now(), k.Epoch})
			if errors.Is(err, vault.ErrExists) {
				return lindell.ErrLocked
			}
			if err != nil {
				return &Error{Class: Local, Err: err}
			}
			if err := check(); err != nil {
				return err
			}
			if err := m.vault.Delete(vault.Locked, name); err != nil {
				return &Error{Class: Local, Err: err}
			}
			return nil
		})
	}
}

// lockedSince returns the zero time for a key that is not locked.
func (m *Member) lockedSince(k *keyRecord) (since time.Time, err error) {
	var record lockRecord
	read := func() error {
		record = lockRecord{}
		return m.vault.Get(vault.Locked, k.publicName(), &record)
	}
	if err = read(); err == nil {
		err = m.vault.Holding(vault.Locked, k.publicName(), read) // a check may have been under way
	}
	if errors.Is(err, vault.ErrNotFound) {
		return since, nil
	}
	return record.Since.time(), err
}

func (m *Member) checkLock(k *keyRecord) error {
	since, err := m.lockedSince(k)
	if err != nil || since.IsZero() {
		return err
	}
	return failf(Refused, "%s has %w %s, because a signature failed, or was interrupted, after it was decrypted", k.own(m.Identity()).Name, ErrLocked, k.Name)
}

// LockedSince returns when the named key was locked, or the zero time if it is
// not. Each such failure may have told the other member a bit of this one's share.
func (m *Member) LockedSince(key string) (time.Time, error) {
	k, err := m.loadKey(key)
	var since time.Time
	if err == nil {
		since, err = m.lockedSince(k)
	}
	if err != nil {
		return since, classify(err)
	}
	return since, nil
}

// Unlock lets a locked key sign again, once a refresh or reshare has made what may have leaked useless.
func (m *Member) Unlock(key string) error {
	k, err := m.loadKey(key)
	if err == nil {
		err = m.vault.Holding(vault.Locked, k.publicName(), func() error {
			var lock lockRecord
			switch err := m.vault.Get(vault.Locked, k.publicName(), &lock); {
			case errors.Is(err, vault.ErrNotFound):
				return failf(BadInput, "%s is not locked", k.Name)
			case err != nil:
				return err
			case !lock.predates(k):
				return failf(Refused, "%s stays %w until it has new shares, since a bit of this one may have leaked", k.Name, ErrLocked)
			}
			return m.vault.Delete(vault.Locked, k.publicName())
		})
	}
	if err != nil {
		return classify(err)
	}
	return nil
}
