package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/tutti/tutti/member"
)

func TestAPassphraseFileWithNULBytes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const random, unmarked = "\x9a\x00\xffrandom bytes\x00", "o\x00p\x00e\x00n\x00-\x00s\x00e\x00s\x00a\x00m\x00e\x00"
	succeeds(member.OpenOrCreate(filepath.Join(dir, "old"), []byte(random)))
	for _, c := range []struct {
		command, home, saved string
		exit                 int
	}{
		{"keys", "old", random + "\n", 0},
		{"keys", "old", unmarked, 2},
		{"keys", "old", unmarked + "\r\x00\n\x00", 2},
		{"primes", "new", unmarked, 2},
	} {
		file := filepath.Join(dir, "passphrase")
		succeeds(0, os.WriteFile(file, []byte(c.saved), 0o600))
		exit, _, stderr := runInProcess(t.Context(), nil, c.command, "--home", filepath.Join(dir, c.home), "--passphrase-file", file)
		if exit != c.exit || exit != 0 && !strings.Contains(stderr, "UTF-16 without a byte-order mark") {
			t.Errorf("%+v: exit %d, %s", c, exit, stderr)
		}
	}
}

func TestRestoreMakesNoHomeWithAMisreadPassphrase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	alice := succeeds(member.OpenOrCreate(filepath.Join(dir, "alice"), []byte("open-sesame")))
	succeeds(alice.NewParticipant("key"))
	backup, sound, unmarked := filepath.Join(dir, "backup"), filepath.Join(dir, "sound"), filepath.Join(dir, "unmarked")
	recipient := succeeds(age.NewScryptRecipient("open-sesame"))
	recipient.SetWorkFactor(1)
	succeeds(alice.Backup(func(file []byte) error { return os.WriteFile(backup, file, 0o600) }, recipient))
	succeeds(0, errors.Join(os.WriteFile(sound, []byte("open-sesame"), 0o600), os.WriteFile(unmarked, bytes.Repeat([]byte("a\x00"), 12), 0o600)))
	exit, _, stderr := runInProcess(t.Context(), nil, "restore", backup, "--home", filepath.Join(dir, "new"), "--passphrase-file", unmarked, "--backup-passphrase-file", sound)
	if exit != 2 || !strings.Contains(stderr, "NUL bytes") || member.Exists(filepath.Join(dir, "new")) {
		t.Errorf("exit %d, %s", exit, stderr)
	}
}
