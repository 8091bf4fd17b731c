package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
)

// Only the test's own process knows this kind, and no tutti that it starts.
var registerVotes = sync.OnceFunc(func() {
	payload.Register(payload.Kind{
		Purpose: "vote", Algorithms: []payload.Algorithm{payload.BIP340},
		Decode: func(payload.Request, *payload.Key) (payload.Payload, error) { return nil, errors.New("not a vote") },
	})
})

func TestAKeyOfAnotherProgramsKindIsKeptButNotUsed(t *testing.T) {
	registerVotes()
	t.Parallel()
	dir := t.TempDir()
	open := func(name string) *member.Member {
		return succeeds(member.OpenOrCreate(filepath.Join(dir, name), []byte("open-sesame")))
	}
	var bob errgroup.Group
	succeeds(open("alice").Create(t.Context(), member.KeySpec{Name: "ballot", Purpose: "vote", Members: 2, As: "alice"}, member.Options{
		Via: filepath.Join(dir, "mailbox"), Yes: true, Trace: member.Trace{Invite: func(invite string) {
			bob.Go(func() error {
				_, err := open("bob").Join(t.Context(), member.JoinSpec{Invite: invite, As: "bob"}, member.Options{Yes: true})
				return err
			})
		}},
	}))
	succeeds(0, bob.Wait())
	passphrase := filepath.Join(dir, "passphrase")
	succeeds(0, os.WriteFile(passphrase, []byte("open-sesame"), 0o600))
	asAlice := []string{"--home", filepath.Join(dir, "alice"), "--passphrase-file", passphrase}

	const unknown = "the purpose of ballot is vote, a kind of payload that this program does not know"
	for line, want := range map[string]string{
		"address ballot": unknown, "sign ballot --message aye": unknown, "inspect ballot --eip191 --message aye": unknown,
		"keys": "purpose vote", "status": "purpose vote", "backup alice.age": "purpose vote",
	} {
		cmd := exec.CommandContext(t.Context(), "tutti", append(strings.Fields(line), asAlice...)...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); !strings.Contains(string(output), want) || (err != nil) != (want == unknown) {
			t.Errorf("%s: %v, %s", line, err, output)
		}
	}
	if code, _, stderr := runInProcess(t.Context(), nil, append(asAlice, "address", "ballot")...); code != 1 || !strings.Contains(stderr, "has no addresses") {
		t.Errorf("exit %d, %s", code, stderr)
	}
}
