package member

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"
)

var rewriteFixture = flag.Bool("rewrite-fixture", false, "write the stored-format fixture anew; never do so for a released format")

const fixturePath = "testdata/format-1.json"

// A fixture is two homes and their mailbox in the middle of a signature, with
// throwaway keys. It holds every stored and wire format at once.
type fixture struct {
	PublicKey   []byte
	Fingerprint string
	Task        string
	Files       map[string][]byte
}

func writeFixture(t *testing.T) {
	g := newGroup(t, 2)
	options := Options{Yes: true, Detach: true, SurviveReboot: true, Lifetime: 200 * 365 * 24 * time.Hour}
	f := fixture{PublicKey: g.key.PublicKey, Fingerprint: g.key.Group.Fingerprint, Files: map[string][]byte{}}
	f.Task = savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), options))(t)
	savedTask(g.members[1].Approve(t.Context(), keyName, "", options))(t)
	for name, dir := range map[string]string{"alice": g.members[0].home, "bob": g.members[1].home, "mailbox": g.mailbox} {
		for path := range snapshot(t, dir) {
			if content, _ := os.ReadFile(path); len(content) > 0 {
				f.Files[name+filepath.ToSlash(path[len(dir):])] = content
			}
		}
	}
	data, _ := json.MarshalIndent(f, "", "\t")
	must(t, os.WriteFile(fixturePath, append(data, '\n'), 0o644))
}

func TestStoredFormatsStillOpen(t *testing.T) {
	if *rewriteFixture {
		writeFixture(t)
	}
	var f fixture
	data, err := os.ReadFile(fixturePath)
	must(t, errors.Join(err, json.Unmarshal(data, &f)))
	dir := t.TempDir()
	for name, content := range f.Files {
		path := filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)))
	}

	g := group{key: &Key{PublicKey: f.PublicKey}}
	var waits []func() (*Result, error)
	for _, name := range names[:2] {
		m, err := Open(filepath.Join(dir, name), []byte(passphrase))
		must(t, err)
		if key, err := m.Key(keyName); err != nil || key.Group.Fingerprint != f.Fingerprint || key.Self != name {
			t.Fatalf("%+v, %v", key, err)
		}
		waits = append(waits, inBackground(func() (*Result, error) {
			return m.Resume(patient(t), f.Task, Options{Via: filepath.Join(dir, "mailbox")})
		}))
	}
	for _, wait := range waits {
		result, err := wait()
		must(t, err)
		g.mustVerify(t, result.Signature)
	}
}
