package member

import (
	"errors"
	"maps"
	"testing"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
)

func TestAShareMustFitItsRoster(t *testing.T) {
	t.Parallel()
	g := newThresholdGroup(t, 2, 3)
	alice := g.members[0]
	for name, change := range map[string]func(*home.Key){
		"index":     func(k *home.Key) { k.Share = keyOf(t, g.members[1]).Share },
		"holders":   func(k *home.Key) { k.Roster.Seats, k.Roster.Offer.Seats = k.Roster.Seats[:2], 2 },
		"threshold": func(k *home.Key) { k.Roster.Offer.Threshold = 3 },
	} {
		k := keyOf(t, alice)
		change(k)
		t.Run(name, func(t *testing.T) {
			wantError(t, public(k.Check(alice.Identity())), Local, "the share belongs to another member or group")
		})
	}
}

func TestRestoreKeepsAnotherKeyOfTheSameName(t *testing.T) {
	t.Parallel()
	alice := newThresholdGroup(t, 2, 2).members[0]
	old := backupOf(t, alice)
	must(t, alice.home().Vault().Delete(vault.Keys, keyName))
	f := startKeygen(t, KeySpec{Members: 2})
	f.join(t, alice, JoinSpec{As: "bob"})
	_, errs := takeTurns(t, f.members, f.ids)
	must(t, errors.Join(errs...))

	before := snapshot(t, alice.home().Dir())
	_, err := old.Restore(alice.home().Dir(), []byte(passphrase))
	wantError(t, err, Refused, "it is another key")
	if !maps.Equal(snapshot(t, alice.home().Dir()), before) {
		t.Fatal("the home has changed")
	}
}
