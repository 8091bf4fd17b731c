package main

import (
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"golang.org/x/sync/errgroup"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/relay"
)

func succeeds[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A falseOpener is the relay of a member who opens another nonce commitment than it made.
type falseOpener struct {
	relay.Relay
	self           *ceremony.Identity
	group, request *ceremony.Channel
}

// newFalseOpener reads the member's identity and its group's secret from a backup.
func newFalseOpener(m *member.Member, mailbox string) *falseOpener {
	lock := succeeds(age.GenerateX25519Identity())
	var content map[int]any
	succeeds(m.Backup(func(file []byte) error {
		return wire.UnmarshalVersion(1, succeeds(io.ReadAll(succeeds(age.Decrypt(bytes.NewReader(file), lock)))), &content)
	}, lock.Recipient()))
	const identity, keys, groupSecret = 1, 2, uint64(8)
	group := ceremony.NewChannel(content[keys].([]any)[0].(map[any]any)[groupSecret].([]byte))
	return &falseOpener{
		Relay: succeeds(relay.Open(mailbox)), self: ceremony.NewIdentity([32]byte(content[identity].([]byte))),
		group: group, request: group, // until there is one
	}
}

func (r *falseOpener) Publish(ctx context.Context, topic relay.Topic, envelope []byte) error {
	const opening, inTheSalt = 3, 50
	if l, err := r.request.Open(envelope); err == nil && l.Kind == "run/step" && l.Subject[33] >= opening {
		var fields []any
		if err := wire.Unmarshal(l.Body, &fields); err != nil || l.Subject[33] > opening {
			return err // its echo would convict it first, with no ban
		}
		fields[1].([]byte)[inTheSalt] ^= 1
		envelope = r.request.Seal(r.self, l.Kind, l.Subject, wire.Marshal(fields))
	}
	return r.Relay.Publish(ctx, topic, envelope)
}

func TestACheaterStaysBannedUntilUnban(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dir := t.TempDir()
	home, mailbox, passphrase := filepath.Join(dir, "alice"), filepath.Join(dir, "mailbox"), filepath.Join(dir, "passphrase")
	succeeds(0, os.WriteFile(passphrase, []byte("open-sesame"), 0o600))
	alice := func(wantCode int, want string, args ...string) {
		t.Helper()
		code, stdout, stderr := runInProcess(ctx, strings.NewReader(""), append(args, "--home", home, "--passphrase-file", passphrase, "--json")...)
		if code != wantCode || !strings.Contains(stdout, want) {
			t.Fatalf("%s: exit code %d, want %d and %s\n%s%s", args[0], code, wantCode, want, stdout, stderr)
		}
	}

	bob := succeeds(member.OpenOrCreate(filepath.Join(dir, "bob"), []byte("open-sesame")))
	var background errgroup.Group
	succeeds(bob.Create(ctx, member.KeySpec{Name: "wallet", Scheme: "dkls23", Members: 2, Threshold: 2, As: "bob"}, member.Options{
		Via: mailbox, Yes: true, Trace: member.Trace{Invite: func(invite string) {
			background.Go(func() error {
				_, err := succeeds(member.OpenOrCreate(home, []byte("open-sesame"))).Join(ctx, member.JoinSpec{Invite: invite, As: "alice"}, member.Options{Yes: true})
				return err
			})
		}},
	}))
	succeeds(0, background.Wait())

	cheat := newFalseOpener(bob, mailbox)
	asks := func(options member.Options) {
		background.Go(func() error {
			_, err := bob.Sign(ctx, "wallet", member.Message([]byte("hello")), options)
			return err
		})
	}
	asks(member.Options{Relay: cheat, Trace: member.Trace{Request: func(r member.Request) {
		cheat.request = cheat.group.Sub(succeeds(hex.DecodeString(r.ID)))
	}}})
	alice(3, "tutti unban KEY MEMBER", "approve", "wallet", "--yes")
	if background.Wait() == nil {
		t.Fatal("the cheater has a signature")
	}

	alice(0, `"event":"ban","key":"wallet","member":"bob"`, "status")
	alice(1, "alice has banned bob", "sign", "wallet", "--message", "hello")
	alice(0, "", "unban", "wallet", "bob")
	background = errgroup.Group{}
	asks(member.Options{})
	alice(0, `"event":"signature"`, "approve", "wallet", "--yes")
	succeeds(0, background.Wait())
}
