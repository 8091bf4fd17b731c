package member

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/testkit/clitest/program"
	"github.com/tutti/tutti/member/internal/onetime"
	"github.com/tutti/tutti/member/internal/task"
)

// The one-time key is the counter outside the home: it has moved on from every earlier copy.
func TestNoEarlierCopyOfAHomeGoesOn(t *testing.T) {
	g := newThresholdGroup(t, 2, 2)
	alice, bob := g.members[0], g.members[1]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
	savedTask(bob.Approve(t.Context(), keyName, "", detached))(t)
	var earlier []*Member
	for done := false; !done; {
		earlier = append(earlier, clone(t, alice))
		_, _ = bob.Resume(t.Context(), id, detached)
		_, err := alice.Resume(t.Context(), id, detached)
		want := onetime.ErrStale
		if done = err == nil; done {
			want = onetime.ErrGone
		} else {
			savedTask(0, err)(t)
		}
		for age, home := range earlier {
			if _, err := clone(t, home).Resume(t.Context(), id, via(detached, copyOf(t, g.mailbox))); !errors.Is(err, want) {
				t.Fatalf("copy %d of %d: %v", age+1, len(earlier), err)
			}
		}
	}
	if len(earlier) < 2 {
		t.Fatal("no copy was from the middle of the run")
	}
}

// rollBack has bob answer both mailboxes, each time from the same copy of his home and of dir.
func (f fork) rollBack(t *testing.T, dir string, options Options) (last error) {
	files := snapshotFiles(t, dir)
	for _, mailbox := range f.mailboxes {
		for path, content := range files {
			must(t, os.WriteFile(path, content, 0o600))
		}
		_, last = clone(t, f.bob).Resume(t.Context(), f.id, via(options, mailbox))
	}
	return last
}

// This is the limit that docs/reference/security.md states for a snapshot of a machine's memory.
func TestAHomeRolledBackWithTheMemorySignsAgain(t *testing.T) {
	keys := ownKeyFolder(t)
	f := newFork(t, newGroup(t, 2), detached)
	must(t, f.rollBack(t, keys, detached))
	f.wantPartials(t, 2)
}

// diskFolder returns a folder that is not in memory, even where the temporary one is.
func diskFolder(t *testing.T) string {
	cache, err := os.UserCacheDir()
	must(t, errors.Join(err, os.MkdirAll(cache, 0o700)))
	dir, err := os.MkdirTemp(cache, "tutti")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) }) // which also ends its holder
	return dir
}

func TestAHomeRolledBackWithTheWholeDiskSignsOnce(t *testing.T) {
	disk, g := diskFolder(t), newGroup(t, 2)
	t.Setenv("XDG_RUNTIME_DIR", disk)
	_, err := g.members[0].Sign(t.Context(), keyName, Message(message), detached)
	if wantError(t, err, BadInput, "Options.KeyHolder"); !errors.Is(err, ErrNoMemory) {
		t.Fatal(err)
	}
	w := newJointWallet(t, plainJointWallet, 0)
	if _, err := cosignText(w.alice, w.unsigned, yes); !errors.Is(err, ErrNoMemory) {
		t.Fatal(err)
	}
	wantNoTasks(t, g.members...)

	options := detached
	options.KeyHolder = []string{program.Path(t), "key-holder"}
	f := newFork(t, g, options)
	wantError(t, f.rollBack(t, disk, detached), Refused, "one-time key is gone")
	f.wantPartials(t, 1)
}

// The release of format 1 kept the key in the temporary folder.
func TestATaskWhoseKeyIsOnADiskFinishesOnce(t *testing.T) {
	keys, disk := ownKeyFolder(t), diskFolder(t)
	f := newFork(t, newGroup(t, 2), detached)
	must(t, vault.Update(f.bob.home().Vault(), vault.Tasks, f.id, func(r *task.Record) (*task.Record, error) {
		r.Saved.KeyDir = []byte(disk)
		key, err := os.ReadFile(filepath.Join(keys, r.Saved.KeyName))
		return r, errors.Join(err, os.WriteFile(filepath.Join(disk, r.Saved.KeyName), key, 0o600), os.RemoveAll(keys))
	}))
	wantError(t, f.rollBack(t, disk, detached), Refused, "one-time key is gone")
	f.wantPartials(t, 1)
	if left, _ := os.ReadDir(disk); slices.ContainsFunc(left, func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), "lock") }) {
		t.Fatal(left)
	}
}

func snapshotFiles(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	for path := range snapshot(t, dir) {
		if content, err := os.ReadFile(path); err == nil {
			files[path] = content
		}
	}
	return files
}
