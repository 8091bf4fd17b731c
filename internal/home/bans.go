package home

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/prose"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/schemes"
)

// ErrBanned marks the failure that bans a member, and those that a ban causes.
var ErrBanned = errors.New("banned")

// A banList is stored by public key, so that it outlasts a refresh or reshare.
type banList struct {
	Bans []Ban `cbor:"1,keyasint"`
}

// A Ban keeps a member from signing with this one.
type Ban struct {
	Identity ceremony.ID   `cbor:"1,keyasint"`
	Since    clock.Instant `cbor:"2,keyasint"`
	Cause    string        `cbor:"3,keyasint"`
}

// Bans maps present members to their bans.
func (h *Home) Bans(k *Key) (map[int]Ban, error) {
	var list banList
	if err := h.vault.Get(vault.Bans, k.publicName(), &list); err != nil && !errors.Is(err, vault.ErrNotFound) {
		return nil, err
	}
	bans := map[int]Ban{}
	for _, ban := range list.Bans {
		if member := k.Roster.Index(ban.Identity); member >= 0 {
			bans[member] = ban
		}
	}
	return bans, nil
}

func (h *Home) updateBans(k *Key, change func([]Ban) []Ban) error {
	return vault.Update(h.vault, vault.Bans, k.publicName(), func(list *banList) (*banList, error) {
		if list == nil {
			list = new(banList)
		}
		list.Bans = change(list.Bans)
		return list, nil
	})
}

// Ban keeps the first cause of a ban.
func (h *Home) Ban(k *Key, member int, cause error) error {
	id := k.Roster.Seats[member].Identity
	return h.updateBans(k, func(bans []Ban) []Ban {
		if slices.ContainsFunc(bans, func(ban Ban) bool { return ban.Identity == id }) {
			return bans
		}
		return append(bans, Ban{id, clock.Now(), strings.ToValidUTF8(cause.Error(), "?")})
	})
}

// Unban lifts a ban for every process that has this home open.
func (h *Home) Unban(key, name string) error {
	k, err := h.Key(key)
	if err != nil {
		return err
	}
	member := slices.IndexFunc(k.Roster.Seats, func(s roster.Seat) bool { return roster.SameName(s.Name, roster.CleanName(name)) })
	if member < 0 {
		return fault.BadInput.Errorf("%q is not a member of %s", name, k.Name)
	}
	bans, err := h.Bans(k)
	if err != nil {
		return err
	}
	seat := k.Roster.Seats[member]
	if _, banned := bans[member]; !banned {
		return fault.BadInput.Errorf("%s is not banned from %s", seat.Name, k.Name)
	}
	return h.updateBans(k, func(bans []Ban) []Ban {
		return slices.DeleteFunc(bans, func(ban Ban) bool { return ban.Identity == seat.Identity })
	})
}

// CheckBans refuses a request that cannot be signed without a banned member, or with a locked key.
func (h *Home) CheckBans(k *Key, requester ceremony.ID) error {
	bans, err := h.Bans(k)
	if err = cmp.Or(err, h.checkLock(k)); err != nil {
		return err
	}
	_, fromBanned := bans[k.Roster.Index(requester)]
	if !fromBanned && len(k.Roster.Seats)-len(bans) >= k.Roster.Offer.Threshold {
		return nil
	}
	var causes []string
	for member, seat := range k.Roster.Seats {
		if ban, banned := bans[member]; banned {
			causes = append(causes, fmt.Sprintf("%s (%s)", seat.Name, ban.Cause))
		}
	}
	return fault.Refused.Errorf("%s has %w %s, and so cannot sign this", k.Own(h.ID()).Name, ErrBanned, prose.List(causes))
}

// Banning marks the cause of a ban with [ErrBanned], and keeps its text.
func Banning(cause error) error { return banning{cause} }

type banning struct{ error }

func (b banning) Unwrap() error { return b.error }

func (banning) Is(target error) bool { return target == ErrBanned }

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
