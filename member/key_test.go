package member

import (
	"errors"
	"maps"
	"testing"

	"github.com/tutti/tutti/member/internal/vault"
)

func TestAShareMustFitItsRoster(t *testing.T) {
	t.Parallel()
	g := newThresholdGroup(t, 2, 3)
	alice := g.members[0]
	for name, change := range map[string]func(*keyRecord){
		"index":     func(k *keyRecord) { k.Share = keyOf(t, g.members[1]).Share },
		"holders":   func(k *keyRecord) { k.Roster.Seats, k.Roster.Offer.Seats = k.Roster.Seats[:2], 2 },
		"threshold": func(k *keyRecord) { k.Roster.Offer.Threshold = 3 },
	} {
		k := keyOf(t, alice)
		change(k)
		t.Run(name, func(t *testing.T) {
			wantError(t, k.check(alice.Identity()), Local, "the share belongs to another member or group")
		})
	}
}

func TestRestoreKeepsAnotherKeyOfTheSameName(t *testing.T) {
	t.Parallel()
	alice := newThresholdGroup(t, 2, 2).members[0]
	old := backupOf(t, alice)
	must(t, alice.vault.Delete(vault.Keys, keyName))
	f := startFounding(t, KeySpec{Members: 2})
	f.join(t, alice, JoinSpec{As: "bob"})
	_, errs := takeTurns(t, f.members, f.ids)
	must(t, errors.Join(errs...))

	before := snapshot(t, alice.home)
	_, err := old.Restore(alice.home, []byte(passphrase))
	wantError(t, err, Refused, "it is another key")
	if !maps.Equal(snapshot(t, alice.home), before) {
		t.Fatal("the home has changed")
	}
}
