package member

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/home"
)

// failSyncs lets files in dir change, but never safely, until mend is called.
func failSyncs(t *testing.T, dir string) (mend func()) {
	mend = func() { atomicfile.BeforeStep = nil }
	t.Cleanup(mend)
	atomicfile.BeforeStep = func(step, path string) error {
		if step != "sync folder" || !strings.HasPrefix(path, dir) {
			return nil
		}
		return errors.New("the disk failed")
	}
	return mend
}

func TestNoPartialLeavesWhileItsKeyCouldComeBack(t *testing.T) {
	keys := ownKeyFolder(t)
	f := newFork(t, newGroup(t, 2), detached)
	resume := func() error {
		_, err := f.bob.Resume(t.Context(), f.id, via(detached, f.mailboxes[0]))
		return err
	}
	mend := failSyncs(t, keys)
	for range 2 {
		wantError(t, resume(), Local, "the disk failed")
	}
	f.wantPartials(t, 0)
	mend()
	must(t, resume())
	f.wantPartials(t, 1)
}

func TestNoConfirmationLeavesWhileItsShareCouldBeLost(t *testing.T) {
	g := newThresholdGroup(t, 2, 2)
	bob := g.members[1]
	id := savedTask(g.members[0].Refresh(t.Context(), keyName, detached))(t)
	savedTask(bob.Approve(t.Context(), keyName, "", detached))(t)
	mend := failSyncs(t, filepath.Join(bob.home().Dir(), "keys"))
	for turn := range 24 {
		_, _ = g.members[turn%2].Resume(t.Context(), id, detached)
	}
	for _, letter := range lettersIn(t, keyOf(t, bob).Others[0].Invite.Channel(), g.mailbox) {
		if letter.Kind == home.KindConfirmation && letter.From == bob.Identity() {
			t.Fatal("bob has confirmed")
		}
	}
	mend()
	_, errs := takeTurns(t, g.members, []string{id, id})
	must(t, errors.Join(errs...))
}
