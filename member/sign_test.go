package member

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/testkit/clitest/program"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
	"github.com/tutti/tutti/signature/bip340"
)

func TestGroupSignsAndLeavesNothingReadable(t *testing.T) {
	g := newGroup(t, 3)
	g.mustSign(t)
	g.mustSign(t)
	wantNoTasks(t, g.members...)
	for path := range snapshot(t, g.mailbox) {
		content, _ := os.ReadFile(path)
		for _, private := range [][]byte{message, []byte("alice"), []byte(keyName), g.key.PublicKey} {
			if bytes.Contains(content, private) {
				t.Fatalf("the mailbox shows %q", private)
			}
		}
	}
}

func TestMessagesOfAnyLength(t *testing.T) {
	g := newGroup(t, 2)
	for _, data := range [][]byte{nil, {0}, bytes.Repeat([]byte{0xff, 0}, 1<<20)} {
		id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(data), detached))(t)
		savedTask(g.members[1].Approve(t.Context(), keyName, "", detached))(t)
		results, errs := takeTurns(t, g.members, []string{id, id})
		must(t, errors.Join(errs...))
		for _, result := range results {
			must(t, bip340.Verify(g.key.PublicKey, data, result.Signature.Bytes))
		}
	}
	_, err := g.members[0].Sign(t.Context(), keyName, Message(make([]byte, MaxPayloadSize+1)), yes)
	wantError(t, err, BadInput, "at most 64 MiB")
}

func TestCorruptedPartialNamesExactlyItsSender(t *testing.T) {
	tutti := program.Path(t)
	g := newGroup(t, 3)
	alice, bob, carol := g.members[0], g.members[1], g.members[2]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
	channel := requestChannel(t, bob, id)
	cheating := startApprove(patient(t), bob, filtered(t, yes, g.mailbox, func(envelope []byte) []byte {
		letter, _ := channel.Open(envelope)
		if letter.Kind == "run/step" && letter.Subject[33] == 2 {
			letter.Body[len(letter.Body)-2] ^= 1 // the partial's last byte
		}
		return channel.Seal(bob.home().Identity(), letter.Kind, letter.Subject, letter.Body)
	}))
	// Carol is the real command: only this package's tests can play the cheater for it.
	command := exec.CommandContext(patient(t), tutti, "approve", keyName, "--home", carol.home().Dir(), "--yes", "--json")
	command.Env = append(os.Environ(), "TUTTI_PASSPHRASE="+passphrase)
	approved := inBackground(command.Output)

	_, err := alice.Resume(patient(t), id, yes)
	if e := wantError(t, err, Misbehaved, "invalid partial signature"); !slices.Equal(e.Culprits, []string{"bob"}) {
		t.Fatalf("culprits %v", e.Culprits)
	}
	if out, _ := approved(); command.ProcessState.ExitCode() != 3 || !bytes.Contains(out, []byte(`"culprits":["bob"]`)) {
		t.Fatalf("carol's command: %v, %s", command.ProcessState, out)
	}
	_, _ = cheating()
	wantNoTasks(t, g.members...)
	g.mustSign(t)
}

func TestAbsentMemberIsNamed(t *testing.T) {
	for _, waits := range [][2]time.Duration{{time.Minute, time.Hour}, {time.Hour, time.Minute}} {
		synctest.Test(t, func(t *testing.T) {
			g := newGroup(t, 3)
			for _, wait := range []func() (*Signature, error){
				startSign(after(t, waits[0]), g.members[0], yes), startApprove(after(t, waits[1]), g.members[1], yes),
			} {
				_, err := wait()
				if e := wantError(t, err, TimedOut, "waiting for carol"); !slices.Equal(e.Missing, []string{"carol"}) {
					t.Fatalf("missing %v", e.Missing)
				}
			}
			_, err := g.members[2].Approve(t.Context(), keyName, "", detached)
			wantError(t, err, Detached, "no request")
			g.mustSign(t)
		})
	}
}

func TestNothingWaitsForever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := newGroup(t, 2).members[0].Approve(context.Background(), keyName, "", yes)
		wantError(t, err, TimedOut, "a request")
	})
}

func TestDecliningTellsEveryone(t *testing.T) {
	g := newGroup(t, 3)
	signed := startSign(patient(t), g.members[0], yes)
	_, err := g.members[1].Approve(patient(t), keyName, "", Options{ConfirmRequest: func(_ context.Context, r Request) (bool, error) {
		if r.From != "alice" || r.Key != keyName || !bytes.Equal(r.Payload.Data, message) {
			t.Errorf("shown %+v", r)
		}
		return false, nil
	}})
	wantError(t, err, Refused, "declined")
	_, err = signed()
	wantError(t, err, Refused, "bob declined")
	if open, err := g.members[2].Requests(t.Context(), keyName, Options{}); err != nil || len(open) > 0 {
		t.Fatal(open, err)
	}
	_, err = g.members[2].Approve(t.Context(), keyName, "", Options{})
	wantError(t, err, BadInput, ErrMustAsk.Error())
}

func TestWhichRequestIsOffered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, 2)
		alice, bob := g.members[0], g.members[1]
		restored := clone(t, bob)
		var ids []string
		for _, lifetime := range []time.Duration{time.Minute, time.Hour, time.Hour, time.Hour} {
			ids = append(ids, savedTask(alice.Sign(t.Context(), keyName, Message(message), Options{Detach: true, Lifetime: lifetime}))(t))
			time.Sleep(time.Minute)
		}
		if got := savedTask(bob.Approve(t.Context(), keyName, ids[3], detached))(t); got != ids[3] {
			t.Fatal("another request than the one asked for")
		}
		if got := savedTask(bob.Approve(t.Context(), keyName, "", detached))(t); got != ids[1] {
			t.Fatal("not the oldest open request")
		}
		_, errs := takeTurns(t, g.members, []string{ids[1], ids[1]})
		must(t, errors.Join(errs...))
		must(t, alice.Cancel(t.Context(), ids[2], Options{}))

		for i, want := range []string{"has expired", "has finished", "has ended", "already approved"} {
			_, err := bob.Approve(t.Context(), keyName, ids[i], yes)
			wantError(t, err, Refused, want)
		}
		for _, m := range []*Member{alice, bob, restored} {
			_, err := m.Approve(t.Context(), keyName, "", detached)
			wantError(t, err, Detached, "no request")
		}

		time.Sleep(time.Hour)
		_, err := alice.Resume(t.Context(), ids[3], yes)
		wantError(t, err, TimedOut, "expired")
		if count := partials(t, alice, ids[3], g.mailbox); count != 0 {
			t.Fatal("a partial left after the request had expired")
		}
	})
}

// announce publishes a request as a requester's own software might.
func announce(t *testing.T, g group, payload []byte) (*request.Request, *ceremony.Channel) {
	alice, k := g.members[0], keyOf(t, g.members[0])
	r := &request.Request{From: alice.Identity()}
	r.Announcement.Expires, r.Announcement.Payload = clock.Never, sha256.Sum256(payload)
	publish(t, g.mailbox, k.Channel(), alice, request.KindAnnouncement, nil, wire.Marshal(r.Announcement))
	publish(t, g.mailbox, request.Channel(k, r.ID()), alice, request.KindPayload, nil, payload)
	return r, request.Channel(k, r.ID())
}

func TestRequesterCannotChangeWhatWasApproved(t *testing.T) {
	other := []byte("pay 99 to the baker, and no more")
	for want, c := range map[string]struct {
		class  Class
		change func(*testing.T, group, *request.Request, *ceremony.Channel)
	}{
		"not the one that was announced": {Misbehaved, func(t *testing.T, g group, _ *request.Request, channel *ceremony.Channel) {
			publish(t, g.mailbox, channel, g.members[0], request.KindPayload, nil, wire.Marshal(work.Payload(Message(other))))
		}},
		"alice started the run with a different message": {Refused, func(t *testing.T, g group, r *request.Request, channel *ceremony.Channel) {
			r.Payload = work.Payload(Message(other))
			hello := hello(t, g.members[0], r, channel)
			publish(t, g.mailbox, channel, g.members[0], hello.Kind, nil, hello.Body)
		}},
	} {
		g := newGroup(t, 3)
		r, channel := announce(t, g, wire.Marshal(work.Payload(Message(message))))
		for _, m := range g.members[1:] {
			savedTask(m.Approve(t.Context(), keyName, "", detached))(t)
		}
		c.change(t, g, r, channel)
		for _, m := range g.members[1:] {
			_, err := m.Resume(patient(t), r.ID().String(), yes)
			wantError(t, err, c.class, want)
		}
		if slices.ContainsFunc(lettersIn(t, channel, g.mailbox), func(l ceremony.Letter) bool { return l.Kind == "run/step" }) {
			t.Fatal("a signer went on")
		}
	}
}

func TestKeySignsOnlyItsPurpose(t *testing.T) {
	g := newGroupFor(t, KeySpec{Members: 2, Purpose: PurposeBitcoin})
	_, err := g.members[0].Sign(t.Context(), keyName, Message(message), yes)
	wantError(t, err, Refused, "purpose is bitcoin")
	for want, payload := range map[string]any{
		"purpose is bitcoin": work.Payload(Message(message)),
		"this is no PSBT":    work.Payload{Kind: PurposeBitcoin, Data: message},
		"cannot read":        map[int]string{9: "a field from the future"},
	} {
		announce(t, g, wire.Marshal(payload))
		_, err = g.members[1].Approve(patient(t), keyName, "", yes)
		wantError(t, err, Refused, want)
	}
}

func TestOutsiderWithTheChannelCanNeitherAskNorStop(t *testing.T) {
	g := newGroup(t, 2)
	outsider, k := newMember(t), keyOf(t, g.members[0])
	publish(t, g.mailbox, k.Channel(), outsider, request.KindAnnouncement, nil, wire.Marshal(announcement{Expires: clock.Never}))
	id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), detached))(t)
	parsed, _ := roster.ParseTaskID(id)
	for kind, body := range map[string]any{task.KindStop: stop{Reason: stopDeclined}, request.KindPayload: "other", "run/hello": "junk"} {
		publish(t, g.mailbox, request.Channel(k, parsed), outsider, kind, parsed[:], wire.Marshal(body))
	}
	savedTask(g.members[1].Approve(t.Context(), keyName, "", detached))(t)
	_, errs := takeTurns(t, g.members, []string{id, id})
	must(t, errors.Join(errs...))
}

func TestInterruptedRequestIsWithdrawnByTheNextOne(t *testing.T) {
	g := newGroup(t, 2)
	alice := g.members[0]
	var crashed *Member
	ctx, cancel := context.WithCancel(t.Context())
	var mailbox string
	_, err := alice.Sign(ctx, keyName, Message([]byte("never finished")), Options{Trace: Trace{Request: func(Request) {
		crashed, mailbox = clone(t, alice), copyOf(t, g.mailbox)
		cancel()
	}}})
	wantError(t, err, TimedOut, "stopped waiting for bob")
	must(t, errors.Join(os.RemoveAll(g.mailbox), os.Rename(mailbox, g.mailbox)))
	if tasks, _ := crashed.Tasks(); len(tasks) != 1 || tasks[0].State != Interrupted {
		t.Fatalf("tasks %+v", tasks)
	}
	id := savedTask(crashed.Sign(t.Context(), keyName, Message(message), detached))(t)
	if open, _ := g.members[1].Requests(t.Context(), keyName, Options{}); len(open) != 1 || open[0].ID != id {
		t.Fatalf("open requests %+v", open)
	}
}

func TestRebootLosesOnlyThePendingSignature(t *testing.T) {
	keys := ownKeyFolder(t)
	g := newGroup(t, 2)
	alice, bob := g.members[0], g.members[1]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), Options{Detach: true, SurviveReboot: true}))(t)
	savedTask(bob.Approve(t.Context(), keyName, "", detached))(t)

	ownKeyFolder(t) // as under cron: the key is found where it was put
	savedTask(bob.Resume(t.Context(), id, detached))(t)

	must(t, os.RemoveAll(keys))
	savedTask(alice.Resume(t.Context(), id, detached))(t)
	_, errs := takeTurns(t, g.members, []string{id, id})
	wantError(t, errs[0], Refused, "bob stopped")
	wantError(t, errs[1], Refused, "as after a reboot")
	g.mustSign(t)

	t.Setenv("XDG_RUNTIME_DIR", filepath.Join(alice.home().Dir(), "run"))
	_, err := alice.Sign(t.Context(), keyName, Message(message), detached)
	wantError(t, err, BadInput, "inside the home")
}

func TestFailureAfterOwnPartialSaysThatItMayBeSigned(t *testing.T) {
	g := newGroup(t, 2)
	alice, bob := g.members[0], g.members[1]
	for _, partialSent := range []bool{false, true} {
		id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
		if partialSent {
			savedTask(bob.Approve(t.Context(), keyName, id, detached))(t)
			savedTask(alice.Resume(t.Context(), id, detached))(t)
			must(t, bob.Cancel(t.Context(), id, Options{}))
		} else {
			_, _ = bob.Approve(t.Context(), keyName, id, Options{ConfirmRequest: func(context.Context, Request) (bool, error) { return false, nil }})
		}
		_, err := alice.Resume(t.Context(), id, detached)
		if e := wantError(t, err, Refused, "bob"); e.MayBeSigned != partialSent {
			t.Fatalf("partial sent %v: %v", partialSent, err)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(alice.home().Dir(), "payloads", "*")); len(left) > 0 {
		t.Fatal(left)
	}
}

func TestAnswerThatComesTooLateSendsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, 2)
		for want, meanwhile := range map[string]func(id string){
			"has expired": func(string) { time.Sleep(2 * time.Minute) },
			"has ended":   func(id string) { must(t, g.members[0].Cancel(t.Context(), id, Options{})) },
		} {
			id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), Options{Detach: true, Lifetime: time.Minute}))(t)
			_, err := g.members[1].Approve(t.Context(), keyName, id, Options{ConfirmRequest: func(context.Context, Request) (bool, error) {
				meanwhile(id)
				return true, nil
			}})
			wantError(t, err, Refused, want)
		}
	})
}

func TestOddAnnouncementsAreIgnored(t *testing.T) {
	g := newGroup(t, 2)
	r, _ := announce(t, g, wire.Marshal(work.Payload(Message(message))))
	channel := keyOf(t, g.members[0]).Channel()
	publish(t, g.mailbox, channel, g.members[0], request.KindAnnouncement, []byte("again"), wire.Marshal(r.Announcement))
	r.Announcement.Expires++
	publish(t, g.mailbox, channel, g.members[0], request.KindAnnouncement, nil, wire.Marshal(r.Announcement))
	publish(t, g.mailbox, requestChannel(t, g.members[0], r.ID().String()), g.members[0], request.KindPayload, nil, wire.Marshal(work.Payload(Message(message))))
	if open, err := g.members[1].Requests(t.Context(), keyName, Options{}); err != nil || len(open) != 1 {
		t.Fatal(open, err)
	}
}

func TestRequestIsWithdrawnOnceTheFolderIsBack(t *testing.T) {
	g := newGroup(t, 2)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := g.members[0].Sign(ctx, keyName, Message([]byte("never finished")), Options{Trace: Trace{Request: func(Request) {
		must(t, os.Rename(g.mailbox, g.mailbox+".away"))
		cancel()
	}}})
	wantError(t, err, TimedOut, "stopped waiting")
	must(t, os.Rename(g.mailbox+".away", g.mailbox))
	id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), detached))(t)
	if open, _ := g.members[1].Requests(t.Context(), keyName, Options{}); len(open) != 1 || open[0].ID != id {
		t.Fatalf("open requests %+v", open)
	}
}

func TestCancelFindsTheOneTimeKeyWhereItWasPut(t *testing.T) {
	keys := ownKeyFolder(t)
	alice := newGroup(t, 2).members[0]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
	ownKeyFolder(t)
	must(t, alice.Cancel(t.Context(), id, Options{}))
	if left, _ := os.ReadDir(keys); len(left) != 1 || left[0].Name() != "lock" {
		t.Fatal(left)
	}
}

func TestDamagedTaskBlocksNoKey(t *testing.T) {
	g := newGroup(t, 2)
	must(t, os.WriteFile(filepath.Join(g.members[0].home().Dir(), "tasks", roster.TaskID{}.String()), []byte("junk"), 0o600))
	_, err := g.members[0].Tasks()
	wantError(t, err, Local, "damaged")
	g.mustSign(t)
}

func TestBadHomeChangesNothing(t *testing.T) {
	g := newGroup(t, 2)
	alice := g.members[0]
	unchanged := func(call func() error, class Class, text string) {
		t.Helper()
		home, mailbox := snapshot(t, alice.home().Dir()), snapshot(t, g.mailbox)
		wantError(t, call(), class, text)
		if !maps.Equal(home, snapshot(t, alice.home().Dir())) || !maps.Equal(mailbox, snapshot(t, g.mailbox)) {
			t.Fatalf("files changed for %q", text)
		}
	}
	sign := func() error { _, err := alice.Sign(t.Context(), keyName, Message(message), yes); return err }
	unchanged(func() error { _, err := OpenOrCreate(alice.home().Dir(), []byte("wrong")); return err }, BadInput, "wrong passphrase")

	// These records decrypt, but do not hold together.
	whole, stranger := keyOf(t, alice), keyOf(t, newGroup(t, 2).members[0])
	for want, change := range map[string]func(*home.Key){
		"do not add up":     func(k *home.Key) { k.Share = stranger.Share },
		"not on its roster": func(k *home.Key) { k.Roster = stranger.Roster },
		"malformed":         func(k *home.Key) { k.Share = nil },
	} {
		k := *whole
		change(&k)
		must(t, alice.home().Vault().Put(vault.Keys, keyName, k))
		unchanged(sign, Local, want)
	}
	files, _ := filepath.Glob(filepath.Join(alice.home().Dir(), "keys", "*"))
	must(t, os.Truncate(files[0], 100))
	unchanged(sign, Local, "the vault is damaged")
	unchanged(func() error { _, err := alice.Keys(); return err }, Local, files[0])
}
