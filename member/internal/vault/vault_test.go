package vault

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/wire"
	"github.com/tutti/tutti/member/internal/lockfile"
)

var cheap = Cost{Passes: 1, MemoryKiB: 8, Lanes: 1}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filled(t testing.TB) *Vault {
	v, err := OpenOrCreate(filepath.Join(t.TempDir(), "home"), []byte("caf\u00e9"), cheap)
	must(t, err)
	must(t, v.Put(Keys, "treasury", "a secret share"))
	return v
}

func TestRecords(t *testing.T) {
	v, err := Open(filled(t).dir, []byte("cafe\u0301")) // as another system spells it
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
		filepath.Join(v.dir, headerName):           func() error { _, err := Open(v.dir, []byte("caf\u00e9")); return err },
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
	if _, err := OpenOrCreate(v.dir, []byte("new"), cheap); !errors.Is(err, ErrDamaged) {
		t.Fatal(err)
	}
}

func TestExtremeCostIsRefusedUnspent(t *testing.T) {
	for _, cost := range []Cost{{Passes: 1 << 30, MemoryKiB: 8, Lanes: 1}, {Passes: 1, MemoryKiB: 1 << 31, Lanes: 1}, {Passes: 1}, {Lanes: 1}} {
		h := header{Cost: cost}
		h.Checksum = h.checksum()
		if _, err := parseHeader(wire.MarshalVersion(formatVersion, h)); err == nil {
			t.Errorf("accepted %+v", cost)
		}
	}
}

func TestRacingFirstCommandsShareOneIdentity(t *testing.T) {
	dir := t.TempDir()
	var vaults [8]*Vault
	var errs [8]error
	var group sync.WaitGroup
	for i := range vaults {
		group.Go(func() { vaults[i], errs[i] = OpenOrCreate(dir, []byte("passphrase"), cheap) })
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
	if _, err := v.Claim(Tasks, "one"); !errors.Is(err, lockfile.ErrHeld) {
		t.Fatal(err)
	}
	release()
	release, err = v.Claim(Tasks, "one")
	must(t, err)
	release()
}

func FuzzParseHeader(f *testing.F) {
	genuine, _ := newHeader([]byte("passphrase"), cheap, [32]byte{})
	f.Add(genuine)
	f.Fuzz(func(t *testing.T, data []byte) {
		if h, err := parseHeader(data); err == nil && !bytes.Equal(wire.MarshalVersion(formatVersion, h), data) {
			t.Fatal("a header has two encodings")
		}
	})
}
