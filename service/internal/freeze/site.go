package freeze

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/service/internal/ledger"
)

// answerPoll is how often a freeze looks for its answers.
const answerPoll = 5 * time.Millisecond

// The reasons why a freeze, or its lifting, fails.
var (
	ErrUnused      = errors.New("no service has run with this home or state folder")
	ErrNoKey       = errors.New("the signer has no key of that name")
	ErrUnconfirmed = errors.New("a running signer has not confirmed the freeze")
	ErrNotFrozen   = errors.New("there is no such freeze")
)

// DefaultState returns the state folder of a signer whose configuration names none.
func DefaultState(home string) string { return filepath.Join(home, "service") }

// HomeOf returns the home that a state folder was last used with, or "".
func HomeOf(state string) string {
	if home := read(markersIn(state).path(homeFile)); state != "" && home != "" && exists(string(markersIn(home))) {
		return home
	}
	return ""
}

// HasRun reports whether a home's signer last ran with a state folder, or with a configuration.
func HasRun(home, state, config string) bool {
	slots, _ := slotsOf(home)
	return slices.ContainsFunc(slots, func(s slot) bool {
		return same(read(s.path(stateFile)), state) || same(read(s.path(configFile)), config)
	})
}

// LastConfig returns the configuration that a home's first signer last ran with, or "".
func LastConfig(home string) string { return read(slotOf(home, 0).path(configFile)) }

// A Site is all that a home and a state folder lead to.
type Site struct {
	// Homes have had a signer, or go with a state folder that has.
	Homes []string
	// States exist, and have had a signer.
	States []string

	slots map[slot]string // with their homes
}

// Survey takes "" for the one that is unknown. With an error, it returns what it could find.
func Survey(home, state string) (*Site, error) {
	s := &Site{slots: map[slot]string{}}
	states := []string{state}
	var errs []error
	for _, home := range []string{home, HomeOf(state)} {
		if home == "" || contains(s.Homes, home) {
			continue
		}
		slots, err := slotsOf(home)
		if errs = append(errs, err); len(slots) > 0 {
			s.Homes = append(s.Homes, home)
		}
		for _, slot := range slots {
			s.slots[slot], states = home, append(states, read(slot.path(stateFile)))
		}
		states = append(states, DefaultState(home))
	}
	for _, state := range states {
		if state == "" || contains(s.States, state) {
			continue
		}
		hasLedger, isHome := exists(ledger.File(state)), exists(filepath.Dir(string(slotOf(state, 0))))
		if _, err := os.Stat(string(markersIn(state))); hasLedger || err == nil && !isHome {
			s.States = append(s.States, state)
		} else if errors.Is(err, fs.ErrPermission) {
			errs = append(errs, err)
		}
	}
	if len(s.Homes) == 0 && len(s.States) > 0 && exists(home) {
		s.Homes, s.slots[slotOf(home, 0)] = []string{home}, home
	}
	return s, errors.Join(errs...)
}

func contains(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return same(other, path) })
}

// Freeze stops the site's signers from using a key. It returns how many are running,
// once each of them has confirmed it. Only [ErrNoKey] takes the markers back.
func (s *Site) Freeze(ctx context.Context, key string) (running int, err error) {
	if len(s.Homes)+len(s.States) == 0 {
		return 0, ErrUnused
	}
	n := newNote(saysFreeze, key)
	var fresh []markers
	mark := func(dirs []string) (err error) {
		for _, dir := range dirs {
			if !markersIn(dir).has(n.marker) {
				fresh = append(fresh, markersIn(dir))
			}
			err = errors.Join(err, markersIn(dir).set(n.marker, key))
		}
		return err
	}
	// A second marker outlasts the loss of either folder, but every signer of a home sees the home's.
	homeErr, stateErr := mark(s.Homes), mark(s.States)
	if homeErr != nil || stateErr != nil && len(s.Homes) == 0 {
		return 0, errors.Join(homeErr, stateErr)
	}
	if err := s.leave(n, key); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrUnconfirmed, err)
	}
	if running, err = s.await(ctx, n); errors.Is(err, ErrNoKey) {
		for _, m := range fresh {
			_ = m.clear(n.marker) // it stops nothing
		}
	}
	return running, err
}

// Unfreeze removes a key's markers, or the ones for all keys.
func (s *Site) Unfreeze(key string) error {
	n, found := newNote(saysUnfreeze, key), false
	for _, dir := range slices.Concat(s.States, s.Homes) {
		err := markersIn(dir).clear(n.marker)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		found = found || err == nil
	}
	if !found {
		return ErrNotFrozen
	}
	_ = s.leave(n, key) // only the audit log needs it
	return nil
}

// leave follows the markers: a signer that takes a new slot after this sees those from its start.
func (s *Site) leave(n note, key string) (err error) {
	for _, home := range s.Homes {
		slots, listErr := slotsOf(home)
		for _, slot := range slots {
			s.slots[slot] = home
		}
		err = errors.Join(err, listErr)
	}
	for slot, home := range s.slots {
		err = errors.Join(err, slot.make(), markersIn(home).put(slot.path(n.name()), key))
	}
	return err
}

func (s *Site) await(ctx context.Context, n note) (running int, err error) {
	answers := map[slot]string{}
	for {
		silent := s.collect(n, answers)
		for _, answer := range answers {
			if answer == saysNoKey {
				return 0, ErrNoKey
			}
		}
		if len(silent) == 0 {
			return len(answers), nil
		}
		select {
		case <-ctx.Done():
			return len(answers), fmt.Errorf("%w: the one that holds %s", ErrUnconfirmed, strings.Join(silent, " and "))
		case <-time.After(answerPoll):
		}
	}
}

// collect adds new answers, and returns the locks of the signers that may still run without one.
func (s *Site) collect(n note, answers map[slot]string) (silent []string) {
	// A ledger's lock gives away a signer that holds no slot here, such as an older version.
	var ledgers []string
	for _, state := range s.States {
		if ledger.InUse(state) {
			ledgers = append(ledgers, ledger.File(state))
		}
	}
	for slot := range s.slots {
		for _, answer := range []string{saysConfirmed, saysNoKey} {
			if path := slot.path(n.answered(answer).name()); exists(path) {
				answers[slot], _ = answer, os.Remove(path)
			}
		}
		if held, err := isLocked(slot.path(lockFile)); answers[slot] == "" && (held || err != nil) {
			silent = append(silent, slot.path(lockFile))
		}
	}
	if len(silent) == 0 && len(ledgers) > len(answers) {
		return ledgers
	}
	return silent
}
