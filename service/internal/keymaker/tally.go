package keymaker

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/vault"
)

const tallyName = "made keys"

// A tally is one record of the home, beside the keys that it counts, so that it outlasts a state folder.
type tally struct {
	// Made counts by rule.
	Made map[string]int `cbor:"1,keyasint"`
	// Open has, by the key's name, the attempts that are not settled.
	Open map[string]entry `cbor:"2,keyasint"`
}

// An entry is stored before its attempt can lead to a share.
type entry struct {
	Terms   terms     `cbor:"1,keyasint"`
	Caller  string    `cbor:"2,keyasint"`
	Rule    string    `cbor:"3,keyasint"`
	Like    string    `cbor:"4,keyasint"`
	Attempt attemptID `cbor:"5,keyasint"`
	GivenUp bool      `cbor:"6,keyasint"`
}

func newTally() *tally { return &tally{Made: map[string]int{}, Open: map[string]entry{}} }

// loadTally returns an empty one with any error.
func loadTally(h *home.Home) (*tally, error) {
	t := newTally()
	err := h.Vault().Get(vault.Served, tallyName, t)
	for name, e := range t.Open {
		if err == nil && (e.Terms.Name != name || e.Terms.place(h.ID()) < 0) {
			err = fmt.Errorf("%w: the attempt at the key %q is not this member's", vault.ErrDamaged, name)
		}
	}
	switch {
	case errors.Is(err, vault.ErrNotFound):
		return t, nil
	case err != nil:
		return newTally(), err
	}
	return t, nil
}

func (m *Maker) updateTally(change func(*tally)) error {
	return vault.Update(m.config.Home.Vault(), vault.Served, tallyName, func(t *tally) (*tally, error) {
		if t == nil {
			t = newTally()
		}
		change(t)
		return t, nil
	})
}

func (m *Maker) storeEntry(e entry) error {
	return m.updateTally(func(t *tally) { t.Open[e.Terms.Name] = e })
}
