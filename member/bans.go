package member

import (
	"maps"
	"slices"
	"time"
)

// A Ban keeps a member from signing with this one. It follows a failed check
// from which that member may have learned part of a secret. The secret is gone,
// so the key is safe, but that member is broken or hostile.
type Ban struct {
	Member string
	Since  time.Time
	Cause  string
}

// Bans lists the members with whom this one refuses to sign under the named key.
func (m *Member) Bans(key string) ([]Ban, error) {
	k, err := m.home().Key(key)
	if err != nil {
		return nil, public(err)
	}
	bans, err := m.home().Bans(k)
	var list []Ban
	for _, member := range slices.Sorted(maps.Keys(bans)) {
		list = append(list, Ban{Member: k.Roster.Seats[member].Name, Since: bans[member].Since.Time(), Cause: bans[member].Cause})
	}
	return list, public(err)
}

// Unban lets a member sign with this one again. It applies to every process that
// has this home open, from its next signature on.
func (m *Member) Unban(key, member string) error {
	return public(m.home().Unban(key, member))
}

// LockedSince returns when the named key was locked, or the zero time if it is
// not. Each such failure may have told the other member a bit of this one's share.
func (m *Member) LockedSince(key string) (time.Time, error) {
	k, err := m.home().Key(key)
	if err != nil {
		return time.Time{}, public(err)
	}
	since, err := m.home().LockedSince(k)
	return since, public(err)
}

// Unlock lets a locked key sign again, once a refresh or reshare has made what may have leaked useless.
func (m *Member) Unlock(key string) error {
	return public(m.home().Unlock(key))
}
