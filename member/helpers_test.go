package member

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/relay"
)

const (
	keyName    = "treasury"
	passphrase = "correct horse"
)

var (
	names    = []string{"alice", "bob", "carol", "dave", "erin"}
	message  = []byte("pay 10 to the baker, and no more") // btcec verifies 32 bytes only
	yes      = Options{Yes: true}
	detached = Options{Yes: true, Detach: true}
	// asked is a person who says yes at each prompt.
	asked = Options{
		ConfirmRequest: func(context.Context, Request) (bool, error) { return true, nil },
		ConfirmGroup:   func(context.Context, Group) (bool, error) { return true, nil },
	}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openCheaply(home string) (*Member, error) { return OpenOrCreate(home, []byte(passphrase)) }

func newMember(t testing.TB) *Member {
	m, err := openCheaply(t.TempDir())
	must(t, err)
	return m
}

// patient bounds a wait that should succeed, so that a fault fails rather than hangs.
func patient(t testing.TB) context.Context { return after(t, time.Minute) }

func after(t testing.TB, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func via(options Options, mailbox string) Options {
	options.Via = mailbox
	return options
}

// inBackground starts a call, and returns the function that waits for its result.
func inBackground[T any](call func() (T, error)) func() (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	return func() (T, error) {
		err := <-done
		return value, err
	}
}

// startCreate returns the invite while the creator waits in the background.
func startCreate(t testing.TB, m *Member, spec KeySpec, options Options) (string, func() (*Key, error)) {
	invites := make(chan string, 1)
	options.Trace.Invite = func(invite string) { invites <- invite }
	ctx := patient(t)
	wait := inBackground(func() (*Key, error) {
		defer close(invites)
		return m.Create(ctx, spec, options)
	})
	return <-invites, wait
}

func startJoin(t testing.TB, m *Member, spec JoinSpec, options Options) func() (*Key, error) {
	ctx := patient(t)
	return inBackground(func() (*Key, error) { return m.Join(ctx, spec, options) })
}

type group struct {
	members []*Member
	mailbox string
	key     *Key
}

func newGroup(t testing.TB, size int) group { return newGroupFor(t, KeySpec{Members: size}) }

func newGroupFor(t testing.TB, spec KeySpec) group {
	spec.Name, spec.As = keyName, names[0]
	g := group{members: []*Member{newMember(t)}, mailbox: t.TempDir()}
	invite, created := startCreate(t, g.members[0], spec, via(yes, g.mailbox))
	waits := []func() (*Key, error){created}
	for _, name := range names[1:spec.Members] {
		m := newMember(t)
		g.members = append(g.members, m)
		waits = append(waits, startJoin(t, m, JoinSpec{Invite: invite, As: name}, yes))
	}
	for _, wait := range waits {
		key, err := wait()
		must(t, err)
		if g.key != nil && (key.Group.Fingerprint != g.key.Group.Fingerprint || !slices.Equal(key.PublicKey, g.key.PublicKey)) {
			t.Fatalf("members differ: %+v and %+v", key, g.key)
		}
		g.key = key
	}
	return g
}

func startSign(ctx context.Context, m *Member, options Options) func() (*Signature, error) {
	return inBackground(func() (*Signature, error) { return m.Sign(ctx, keyName, Message(message), options) })
}

func startApprove(ctx context.Context, m *Member, options Options) func() (*Signature, error) {
	return inBackground(func() (*Signature, error) {
		result, err := m.Approve(ctx, keyName, "", options)
		if err != nil {
			return nil, err
		}
		return result.Signature, nil
	})
}

// mustSign has the whole group sign, with nobody detached.
func (g group) mustSign(t testing.TB) {
	t.Helper()
	waits := []func() (*Signature, error){startSign(patient(t), g.members[0], yes)}
	for _, m := range g.members[1:] {
		waits = append(waits, startApprove(patient(t), m, yes))
	}
	for _, wait := range waits {
		signature, err := wait()
		must(t, err)
		g.mustVerify(t, signature)
	}
}

func (g group) mustVerify(t testing.TB, signature *Signature) {
	t.Helper()
	valid, by := independent.Verify(signature.Scheme, g.key.PublicKey, message, signature.Bytes)
	if IsECDSA(signature.Scheme) {
		valid, by = independent.VerifyECDSA(string(signature.Curve), g.key.PublicKey, sha256.Sum256(message), signature.Bytes)
	}
	if !valid {
		t.Fatalf("%s rejects the signature", by)
	}
}

func wantError(t testing.TB, err error, class Class, text string) Error {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Class != class || !strings.Contains(e.Error(), text) {
		t.Fatalf("got %v (%#v), want class %d with %q", err, e, class, text)
	}
	return *e
}

// savedTask returns the id from a call that must have detached.
func savedTask[T any](_ T, err error) func(testing.TB) string {
	return func(t testing.TB) string {
		t.Helper()
		return wantError(t, err, Detached, "saved").Task
	}
}

// takeTurns resumes each member's task in turn until all have ended.
func takeTurns(t testing.TB, members []*Member, ids []string) ([]*Result, []error) {
	t.Helper()
	results, errs := make([]*Result, len(members)), make([]error, len(members))
	ended := make([]bool, len(members))
	for range 10 {
		for i, m := range members {
			if !ended[i] {
				results[i], errs[i] = m.Resume(t.Context(), ids[i], Options{Detach: true})
				ended[i] = errs[i] == nil || classify(errs[i]).Class != Detached
			}
		}
	}
	if slices.Contains(ended, false) {
		t.Fatalf("still waiting: %v", errs)
	}
	return results, errs
}

func copyOf(t testing.TB, dir string) string {
	copied := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func clone(t testing.TB, m *Member) *Member {
	twin, err := openCheaply(copyOf(t, m.home().Dir()))
	must(t, err)
	return twin
}

// snapshot maps every path under dir to the hash of its content.
func snapshot(t testing.TB, dir string) map[string][32]byte {
	files := map[string][32]byte{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		files[path] = sha256.Sum256(content)
		return err
	}))
	return files
}

// lettersIn opens every file that it can, unfinished ones too.
func lettersIn(t testing.TB, channel *ceremony.Channel, mailboxes ...string) (letters []ceremony.Letter) {
	for _, mailbox := range mailboxes {
		for path := range snapshot(t, mailbox) {
			content, _ := os.ReadFile(path)
			if letter, err := channel.Open(content); err == nil {
				letters = append(letters, letter)
			}
		}
	}
	return letters
}

func keyOf(t testing.TB, m *Member) *home.Key {
	k, err := m.home().Key(keyName)
	must(t, err)
	return k
}

func requestChannel(t testing.TB, m *Member, id string) *ceremony.Channel {
	parsed, err := roster.ParseTaskID(id)
	must(t, err)
	return request.Channel(keyOf(t, m), parsed)
}

func publish(t testing.TB, mailbox string, channel *ceremony.Channel, from *Member, kind string, subject, body []byte) {
	r, err := relay.Open(mailbox)
	must(t, err)
	must(t, r.Publish(t.Context(), channel.Topic(), channel.Seal(from.home().Identity(), kind, subject, body)))
}

// filter is a relay whose owner can change or withhold what it publishes.
type filter struct {
	relay.Relay
	pass func(envelope []byte) []byte
}

func filtered(t testing.TB, options Options, mailbox string, pass func([]byte) []byte) Options {
	r, err := relay.Open(mailbox)
	must(t, err)
	options.Relay = filter{r, pass}
	return options
}

func (f filter) Publish(ctx context.Context, topic relay.Topic, envelope []byte) error {
	if envelope = f.pass(envelope); envelope == nil {
		return nil
	}
	return f.Relay.Publish(ctx, topic, envelope)
}

func wantNoTasks(t testing.TB, members ...*Member) {
	t.Helper()
	for _, m := range members {
		if tasks, err := m.Tasks(); err != nil || len(tasks) > 0 {
			t.Fatalf("left over: %+v, %v", tasks, err)
		}
	}
}

func classify(err error) *Error { return public(err).(*Error) } //nolint:errorlint // never wrapped
