package vault

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/base/box"
	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/internal/base/wire"
)

func TestMain(m *testing.M) {
	passcost.Lower()
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filled(t testing.TB) *Vault {
	v, err := OpenOrCreate(filepath.Join(t.TempDir(), "home"), []byte("caf\u00e9 au lait"))
	must(t, err)
	must(t, v.Put(Keys, "treasury", "a secret share"))
	return v
}

func TestRecords(t *testing.T) {
	v, err := Open(filled(t).dir, []byte("cafe\u0301 au lait")) // as another system spells it
	must(t, err)
	if err := v.Add(Keys, "treasury", "another"); !errors.Is(err, ErrExists) {
		t.Fatal(err)
	}
	must(t, os.WriteFile(v.path(Keys, ".DS_Store"), []byte("a stranger"), 0o600))
	if all, err := All[string](v, Keys); err != nil || len(all) != 1 || *all[0] != "a secret share" {
		t.Fatal(all, err)
	}
	must(t, v.Delete(Keys, "treasury"))
	if err := v.Get(Keys, "treasury", new(string)); !errors.Is(err, ErrNotFound) {
		t.Fatal(err)
	}
}

func TestNothingIsReadableOnDisk(t *testing.T) {
	v := filled(t)
	seed := v.IdentitySeed()
	must(t, filepath.WalkDir(v.dir, func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		if info, _ := entry.Info(); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		content, _ := os.ReadFile(path)
		for _, secret := range [][]byte{[]byte("treasury"), []byte("secret share"), seed[:], v.secrets().Master[:]} {
			if bytes.Contains(append(content, path...), secret) {
				t.Errorf("%s shows %q", path, secret)
			}
		}
		return nil
	}))
}

func TestEveryDamagedByteIsFound(t *testing.T) {
	v := filled(t)
	for path, read := range map[string]func() error{
		filepath.Join(v.dir, headerName):           func() error { _, err := Open(v.dir, []byte("caf\u00e9 au lait")); return err },
		v.path(Keys, v.fileName(Keys, "treasury")): func() error { return v.Get(Keys, "treasury", new(string)) },
	} {
		whole, err := os.ReadFile(path)
		must(t, err)
		for i := range whole {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 1 << (i % 8)
			for _, content := range [][]byte{flipped, whole[:i]} {
				must(t, os.WriteFile(path, content, 0o600))
				if err := read(); !errors.Is(err, ErrDamaged) {
					t.Fatalf("%s, byte %d: %v", path, i, err)
				}
			}
		}
		must(t, os.WriteFile(path, whole, 0o600))
		must(t, read())
	}
}

func TestRecordIsTiedToItsHomeAndName(t *testing.T) {
	v, other := filled(t), filled(t)
	must(t, v.Put(Keys, "petty cash", "another share"))
	must(t, v.Put(Tasks, "treasury", "a task"))
	for _, source := range []string{
		other.path(Keys, other.fileName(Keys, "treasury")),
		v.path(Keys, v.fileName(Keys, "petty cash")),
		v.path(Tasks, v.fileName(Tasks, "treasury")),
	} {
		content, _ := os.ReadFile(source)
		must(t, os.WriteFile(v.path(Keys, v.fileName(Keys, "treasury")), content, 0o600))
		if err := v.Get(Keys, "treasury", new(string)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", source, err)
		}
	}
	if rest, err := All[string](v, Keys); !errors.Is(err, ErrDamaged) || len(rest) != 1 {
		t.Errorf("one damaged record hides the others: %v, %v", rest, err)
	}
}

func TestLostHeaderIsNotReplaced(t *testing.T) {
	v := filled(t)
	must(t, os.Remove(filepath.Join(v.dir, headerName)))
	if _, err := OpenOrCreate(v.dir, []byte("new")); !errors.Is(err, ErrDamaged) {
		t.Fatal(err)
	}
}

func TestExtremeCostIsRefusedUnspent(t *testing.T) {
	for _, c := range []cost{{Passes: 1 << 30, MemoryKiB: 8, Lanes: 1}, {Passes: 1, MemoryKiB: 1 << 31, Lanes: 1}, {Passes: 1}, {Lanes: 1}} {
		h := header{Cost: c}
		h.Checksum = h.checksum()
		if _, err := parseHeader(wire.MarshalVersion(formatVersion, h)); err == nil {
			t.Errorf("accepted %+v", c)
		}
	}
}

func TestRacingFirstCommandsShareOneIdentity(t *testing.T) {
	dir := t.TempDir()
	var vaults [8]*Vault
	var errs [8]error
	var group sync.WaitGroup
	for i := range vaults {
		group.Go(func() { vaults[i], errs[i] = OpenOrCreate(dir, []byte("passphrase")) })
	}
	group.Wait()
	must(t, errors.Join(errs[:]...))
	for _, v := range vaults {
		if v.IdentitySeed() != vaults[0].IdentitySeed() {
			t.Fatal("two identities in one home")
		}
	}
}

func TestClaimIsExclusive(t *testing.T) {
	v := filled(t)
	release, err := v.Claim(Tasks, "one")
	must(t, err)
	if _, err := v.Claim(Tasks, "one"); !errors.Is(err, lockfile.ErrTaken) {
		t.Fatal(err)
	}
	release()
	release, err = v.Claim(Tasks, "one")
	must(t, err)
	release()
}

func FuzzParseHeader(f *testing.F) {
	genuine, _ := sealHeader([]byte("passphrase"), new(roots))
	f.Add(genuine)
	f.Fuzz(func(t *testing.T, data []byte) {
		if h, err := parseHeader(data); err == nil && !bytes.Equal(wire.MarshalVersion(formatVersion, h), data) {
			t.Fatal("a header has two encodings")
		}
	})
}

func TestOnlyANewPassphraseMustBeLong(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "home")
	for _, short := range []string{"", "a", "123456789", "e\u0301e\u0301e\u0301e\u0301e\u0301"} {
		if _, err := OpenOrCreate(dir, []byte(short)); !errors.Is(err, ErrShortPassphrase) || Exists(dir) {
			t.Fatalf("%q: %v", short, err)
		}
	}
	v, err := OpenOrCreate(dir, []byte("1234567890"))
	must(t, err)
	if err := v.SetPassphrase([]byte("a")); !errors.Is(err, ErrShortPassphrase) {
		t.Fatal(err)
	}

	h := header{Cost: newCost()}
	h.Sealed = box.Seal(h.stretch([]byte("a")), wire.Marshal(v.secrets()), binding(headerName))
	h.Checksum = h.checksum()
	must(t, os.WriteFile(filepath.Join(dir, headerName), wire.MarshalVersion(formatVersion, h), 0o600))
	_, err = OpenOrCreate(dir, []byte("a"))
	must(t, err)
}

func TestExactlyOnePassphraseOpensAfterAFailedChange(t *testing.T) {
	t.Cleanup(func() { atomicfile.BeforeStep = nil })
	for _, failing := range []string{"create", "write", "sync", "rename", "sync folder", "none"} {
		v := filled(t)
		atomicfile.BeforeStep = func(step, _ string) error {
			if step == failing {
				return syscall.ENOSPC
			}
			return nil
		}
		changeErr := v.SetPassphrase([]byte("battery staple"))
		atomicfile.BeforeStep = nil
		old, oldErr := Open(v.dir, []byte("caf\u00e9 au lait"))
		changed, newErr := Open(v.dir, []byte("battery staple"))
		if (oldErr == nil) == (newErr == nil) || changeErr == nil && newErr != nil {
			t.Fatalf("failing at %s: %v; old: %v; new: %v", failing, changeErr, oldErr, newErr)
		}
		must(t, cmp.Or(old, changed).Get(Keys, "treasury", new(string)))
	}
}
