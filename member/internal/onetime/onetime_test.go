package onetime

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/member/internal/holder"
)

func replace(g *Guard, state string) (stored [][]byte, err error) {
	err = g.Replace([]byte(state), time.Hour, func(copies [][]byte) error { stored = copies; return nil })
	return stored, err
}

// inEachStore gives test a function that makes guards of one key.
func inEachStore(t *testing.T, test func(t *testing.T, guard func() *Guard)) {
	t.Run("folder", func(t *testing.T) {
		dir := t.TempDir()
		test(t, func() *Guard { return OnDisk(dir, "key") })
	})
	t.Run("holder", func(t *testing.T) {
		dir := held(t)
		test(t, func() *Guard { return &Guard{store: holder.Client{Dir: dir}, name: "key"} })
	})
}

// shortDir is a folder in which a socket's path fits.
func shortDir(t *testing.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "onetime")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// held returns a folder whose holder runs until the test ends.
func held(t *testing.T) string {
	dir := filepath.Join(shortDir(t, ""), "tutti", "run")
	go func() { _ = Hold(t.Context(), dir) }()
	for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
		if _, err := os.Lstat(filepath.Join(dir, "holder")); err == nil {
			break
		}
	}
	return dir
}

func TestStateAnswersOnce(t *testing.T) { inEachStore(t, stateAnswersOnce) }

func stateAnswersOnce(t *testing.T, guard func() *Guard) {
	first, _ := replace(guard(), "first")
	winner, loser := guard(), guard()
	for _, g := range []*Guard{winner, loser} {
		if state, err := g.Open(first); string(state) != "first" {
			t.Fatal(err)
		}
	}
	second, err := replace(winner, "second")
	if err != nil {
		t.Fatal(err)
	}
	if stored, err := replace(loser, "another second"); !errors.Is(err, ErrStale) || stored != nil {
		t.Fatalf("both copies went on: %v", err)
	}
	if err := loser.Destroy(); !errors.Is(err, ErrStale) {
		t.Fatal(err)
	}
	if _, err := guard().Open(first); !errors.Is(err, ErrStale) {
		t.Fatalf("an earlier state opens: %v", err)
	}
	if state, err := guard().Open(second); string(state) != "second" {
		t.Fatal(err)
	}
	if err := winner.Destroy(); err != nil {
		t.Fatal(err)
	}
	if _, err := replace(loser, "after the end"); !errors.Is(err, ErrGone) {
		t.Fatal(err)
	}
}

func TestOnlyOneOfTwoCopiesThatBothSavedGoesOn(t *testing.T) {
	inEachStore(t, func(t *testing.T, guard func() *Guard) {
		winner, loser := guard(), guard()
		first, _ := replace(winner, "first")
		_, _ = loser.Open(first)
		err := loser.Replace([]byte("late"), time.Hour, func([][]byte) error {
			_, err := replace(winner, "second")
			return err
		})
		if !errors.Is(err, ErrStale) {
			t.Fatal(err)
		}
	})
}

func TestCrashAfterStoringKeepsTheOldState(t *testing.T) { inEachStore(t, crashAfterStoring) }

func crashAfterStoring(t *testing.T, guard func() *Guard) {
	g := guard()
	_, _ = replace(g, "first")
	var stored [][]byte
	crash := errors.New("crash")
	if err := g.Replace([]byte("second"), time.Hour, func(copies [][]byte) error { stored = copies; return crash }); !errors.Is(err, crash) {
		t.Fatal(err)
	}
	if state, err := guard().Open(stored); string(state) != "first" {
		t.Fatalf("%q, %v", state, err)
	}
}

func TestSharedFolderIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("folders have no modes here")
	}
	private, open, link := filepath.Join(t.TempDir(), "a"), t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(makePrivate(private), os.Chmod(open, 0o777), os.Symlink(private, link)); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{open, link} {
		_, newErr := Memory{Holder: []string{"unused"}}.New(dir, "key")
		if _, findErr := (Memory{}).Find(dir, "key", time.Hour); newErr == nil || findErr == nil {
			t.Errorf("accepted %s", dir)
		}
	}
}

// pretendOnDisk makes every folder but the given one count as being on a disk.
func pretendOnDisk(t *testing.T, except string) {
	verify, shared := inMemory, sharedMemory
	t.Cleanup(func() { inMemory, sharedMemory = verify, shared })
	inMemory = func(dir string) bool { return except != "" && strings.HasPrefix(dir, except) }
	sharedMemory = except
}

func TestOnlyMemoryCountsAsMemory(t *testing.T) {
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		t.Skip(err)
	}
	kinds := map[string]string{}
	for line := range strings.Lines(string(mounts)) {
		fields := strings.Fields(line)
		kinds[fields[1]] = fields[2]
	}
	for _, dir := range []string{"/", "/proc", "/dev/shm", "/no/such/folder"} {
		if want := kinds[dir] == "tmpfs" || kinds[dir] == "ramfs"; inMemory(dir) != want {
			t.Errorf("%s is of the kind %q", dir, kinds[dir])
		}
	}
}

func TestWithoutARuntimeFolderNoKeyGoesToADisk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the cache folder cannot be chosen here")
	}
	memory, cache := t.TempDir(), shortDir(t, "")
	t.Setenv("XDG_RUNTIME_DIR", "")
	t.Setenv("XDG_CACHE_HOME", cache)
	pretendOnDisk(t, memory)
	dir, err := Dir()
	if err != nil || filepath.Dir(dir) != memory {
		t.Fatal(dir, err)
	}
	if err := os.Chmod(dir, 0o777); err != nil { // as if another user had made it
		t.Fatal(err)
	}
	if dir, err = Dir(); err != nil || !strings.HasPrefix(dir, cache) {
		t.Fatal(dir, err)
	}
	if _, err := (Memory{}).New(dir, "key"); !errors.Is(err, ErrNoMemory) {
		t.Fatal(err)
	}
}

func TestKeyFromBeforeARebootIsOnlyDeleted(t *testing.T) {
	pretendOnDisk(t, t.TempDir())
	disk := filepath.Join(t.TempDir(), "tutti-0")
	first, _ := replace(OnDisk(disk, "key"), "first")
	file, before := filepath.Join(disk, "key"), bootTime().Add(-time.Minute)
	if err := os.Chtimes(file, before, before); err != nil {
		t.Fatal(err)
	}
	g, err := Memory{}.Find(disk, "key", time.Hour)
	if _, left := os.Stat(file); err != nil || left == nil {
		t.Fatalf("the key is still on the disk: %v", err)
	}
	if _, err := g.Open(first); !errors.Is(err, ErrGone) {
		t.Fatal(err)
	}
}

func TestKeyOnADiskIsAdoptedOnce(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the cache folder cannot be chosen here")
	}
	for _, place := range []string{"memory", "holder", "holder in the same folder"} {
		t.Run(place, func(t *testing.T) {
			dir, disk := held(t), filepath.Join(t.TempDir(), "tutti-0")
			t.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "..", ".."))
			pretendOnDisk(t, map[string]string{"memory": t.TempDir()}[place])
			if place == "holder in the same folder" {
				disk = dir
			}
			first, _ := replace(OnDisk(disk, "key"), "first")
			file := filepath.Join(disk, "key")
			snapshot, _ := os.ReadFile(file)
			open := func(copies [][]byte) (*Guard, error) {
				t.Setenv("XDG_RUNTIME_DIR", t.TempDir()) // each time from another shell
				g, err := Memory{}.Find(disk, "key", time.Hour)
				if _, left := os.Stat(file); err != nil || left == nil {
					t.Fatalf("the key is still on the disk: %v", err)
				}
				_, err = g.Open(copies)
				return g, errors.Join(err, os.WriteFile(file, snapshot, 0o600))
			}
			g, err := open(first)
			if err != nil {
				t.Fatal(err)
			}
			second, _ := replace(g, "second")
			if _, err := open(first); !errors.Is(err, ErrStale) {
				t.Fatalf("rolled back during the task: %v", err)
			}
			if g, err = open(second); err != nil || g.Destroy() != nil {
				t.Fatal(err)
			}
			if _, err := open(first); !errors.Is(err, ErrGone) {
				t.Fatalf("rolled back after the task: %v", err)
			}
		})
	}
}
