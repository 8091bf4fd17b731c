package member

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/member/internal/holder"
)

const childVariable = "TUTTI_TEST_CHILD"

func TestMain(m *testing.M) {
	passcost.Lower()
	if spec := os.Getenv(childVariable); spec != "" {
		var c child
		if err := json.Unmarshal([]byte(spec), &c); err != nil {
			log.Fatal(err)
		}
		os.Exit(c.main())
	}
	dir, err := os.MkdirTemp("/dev/shm", "tutti-runtime")
	if err != nil {
		dir, err = os.MkdirTemp("", "tutti")
		keys := holder.Client{Dir: filepath.Join(dir, "tutti")}
		go func() { log.Print(HoldKeys(context.Background(), keys.Dir)) }()
		for found := [32]byte{}; found == [32]byte{}; time.Sleep(time.Millisecond) {
			found, _ = keys.Swap("keeps the holder alive", found, [32]byte{1}, time.Hour)
		}
	}
	if err == nil {
		err = os.Setenv("XDG_RUNTIME_DIR", dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	m.Run()
}

// ownKeyFolder gives a test a folder in memory for its one-time keys, which it may remove as a reboot would.
func ownKeyFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "tutti-runtime")
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("XDG_RUNTIME_DIR", dir)
	return filepath.Join(dir, "tutti")
}

type mishap string

const (
	killed      mishap = "killed"
	failedWrite mishap = "one failed write"
	fullDisk    mishap = "full disk"
)

var allFaults = []mishap{killed, failedWrite, fullDisk}

// A child is one call in a process of its own. It meets its fault before the
// given step of any change to a file: in the home, the key folder or the mailbox.
type child struct {
	Home, Via string
	Call      TaskKind // empty for a resume
	Argument  string
	As        string
	Detach    bool
	// Persist resumes a detached call until it has ended.
	Persist bool
	Fault   mishap
	Step    int
}

const (
	exitSucceeded = 10 + iota
	exitFailed
	exitAfterFault
)

func (c child) main() int {
	steps := 0
	atomicfile.BeforeStep = func(string, string) error {
		steps++
		switch {
		case c.Fault == killed && steps == c.Step:
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Minute)
		case c.Fault == failedWrite && steps == c.Step, c.Fault == fullDisk && steps >= c.Step:
			return syscall.ENOSPC
		}
		return nil
	}
	m, err := openCheaply(c.Home)
	if err != nil {
		panic(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	options := Options{Via: c.Via, Yes: true, Detach: c.Detach}
	switch c.Call {
	case Joining:
		_, err = m.Join(ctx, JoinSpec{Invite: c.Argument, As: cmp.Or(c.As, "bob")}, options)
	case Approving:
		if c.Argument == "" {
			options.Yes, options.ConfirmRequest, options.ConfirmGroup = false, asked.ConfirmRequest, asked.ConfirmGroup
		}
		_, err = m.Approve(ctx, keyName, c.Argument, options)
	case Resharing:
		_, err = m.Reshare(ctx, keyName, Change{Remove: []string{c.Argument}}, options)
	default:
		_, err = m.Resume(ctx, c.Argument, options)
	}
	if c.Persist && err != nil && classify(err).Class == Detached {
		_, err = m.Resume(ctx, classify(err).Task, yes)
	}
	switch {
	case c.Fault != "" && steps >= c.Step:
		if err != nil && classify(err).Class != Local && classify(err).Class != Refused {
			panic(err)
		}
		return exitAfterFault
	case err != nil:
		return exitFailed
	}
	return exitSucceeded
}

// start returns the function that waits for the child's exit code.
func (c child) start(t *testing.T) func() int {
	spec, _ := json.Marshal(c)
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+string(spec), "GORACE=atexit_sleep_ms=0"), os.Stderr
	must(t, cmd.Start())
	return func() int {
		_ = cmd.Wait()
		code := cmd.ProcessState.ExitCode()
		if code == 2 {
			t.Fatal("the child panicked")
		}
		if code != exitSucceeded && code != exitFailed {
			return exitAfterFault
		}
		return code
	}
}

// atEveryStep repeats a scenario with the fault one step later each time, until the child outruns it.
func atEveryStep(t *testing.T, name string, faults []mishap, scenario func(t *testing.T, f mishap, step int) (exit int)) {
	for _, f := range faults {
		t.Run(fmt.Sprintf("%s/%s", name, f), func(t *testing.T) {
			t.Parallel()
			step, exit, stride := 0, exitAfterFault, sweep.Strides(12)
			for range len(name) + len(f) {
				stride() // so that the scenarios sample different steps
			}
			for exit == exitAfterFault && !t.Failed() {
				step += stride()
				t.Run(fmt.Sprint(step), func(t *testing.T) { exit = scenario(t, f, step) })
			}
			if exit != exitSucceeded || step < 15 {
				t.Fatalf("the scenario ended at step %d with exit code %d", step, exit)
			}
		})
	}
}

// A fork is a run in which bob has sent his nonce, and alice has answered it
// with two different nonces, in two mailboxes. Two partials from bob would give
// her his key.
type fork struct {
	group
	bob       *Member
	id        string
	mailboxes [2]string
}

func newFork(t *testing.T, g group, bobOptions Options) fork {
	alice := g.members[0]
	f := fork{group: g, bob: g.members[1], mailboxes: [2]string{t.TempDir()}}
	f.id = savedTask(alice.Sign(t.Context(), keyName, Message(message), Options{Via: f.mailboxes[0], Detach: true, SurviveReboot: true}))(t)
	savedTask(f.bob.Approve(t.Context(), keyName, f.id, via(bobOptions, f.mailboxes[0])))(t)
	f.mailboxes[1] = copyOf(t, f.mailboxes[0])
	for _, mailbox := range f.mailboxes {
		savedTask(clone(t, alice).Resume(t.Context(), f.id, via(detached, mailbox)))(t)
	}
	must(t, alice.Cancel(t.Context(), f.id, Options{Via: t.TempDir()}))
	return f
}

// partials counts the different second-round letters that a member has let out.
func partials(t *testing.T, m *Member, id string, mailboxes ...string) int {
	distinct := map[string]bool{}
	for _, letter := range lettersIn(t, requestChannel(t, m, id), mailboxes...) {
		if letter.From == m.Identity() && letter.Kind == "run/step" && letter.Subject[33] == 2 {
			distinct[string(letter.Body)] = true
		}
	}
	return len(distinct)
}

func (f fork) wantPartials(t *testing.T, want int) {
	t.Helper()
	if got := partials(t, f.bob, f.id, f.mailboxes[:]...); got != want {
		t.Fatalf("bob made %d partial signatures with one nonce", got)
	}
}

func TestRestoredHomeDoesNotSignAgain(t *testing.T) {
	f := newFork(t, newGroup(t, 2), detached)
	backup := copyOf(t, f.bob.home().Dir())
	result, err := f.bob.Resume(t.Context(), f.id, via(detached, f.mailboxes[0]))
	must(t, err)
	f.mustVerify(t, result.Signature)

	must(t, os.RemoveAll(f.bob.home().Dir()))
	must(t, os.Rename(backup, f.bob.home().Dir()))
	_, err = f.bob.Resume(t.Context(), f.id, via(detached, f.mailboxes[1]))
	wantError(t, err, Refused, "one-time key is gone")
	_, err = f.bob.Approve(t.Context(), keyName, f.id, via(detached, f.mailboxes[1]))
	wantError(t, err, Refused, "has ended")
	f.wantPartials(t, 1)
	f.mustSign(t)
}

// This is the risk that SurviveReboot names, and it shows that the count can reach two.
func TestRestoredHomeSignsAgainIfItHoldsItsOwnKey(t *testing.T) {
	f := newFork(t, newGroup(t, 2), Options{Yes: true, Detach: true, SurviveReboot: true})
	for _, mailbox := range f.mailboxes {
		_, err := clone(t, f.bob).Resume(t.Context(), f.id, via(detached, mailbox))
		must(t, err)
	}
	f.wantPartials(t, 2)
}

func TestStaleCopyDoesNotDisturbTheLiveOne(t *testing.T) {
	g := newGroup(t, 2)
	alice, bob := g.members[0], g.members[1]
	id := savedTask(alice.Sign(t.Context(), keyName, Message(message), detached))(t)
	stale := clone(t, alice)
	savedTask(bob.Approve(t.Context(), keyName, "", detached))(t)
	savedTask(alice.Resume(t.Context(), id, detached))(t)
	_, err := stale.Resume(t.Context(), id, detached)
	wantError(t, err, Refused, "another copy of this home")
	_, errs := takeTurns(t, g.members, []string{id, id})
	must(t, errors.Join(errs...))
}

func TestRacingProcessesSignOnce(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 2)
	for round := range 12 {
		f := newFork(t, g, detached)
		homes := []string{f.bob.home().Dir(), f.bob.home().Dir()}
		if round%2 == 1 {
			homes[1] = copyOf(t, f.bob.home().Dir())
		}
		first := child{Home: homes[0], Via: f.mailboxes[0], Argument: f.id, Detach: true}.start(t)
		second := child{Home: homes[1], Via: f.mailboxes[1], Argument: f.id, Detach: true}.start(t)
		if a, b := first(), second(); a+b != exitSucceeded+exitFailed {
			t.Fatalf("exit codes %d and %d", a, b)
		}
		f.wantPartials(t, 1)
	}
}

func TestRacingApprovalsAnswerOnce(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 2)
	for range 6 {
		id := savedTask(g.members[0].Sign(t.Context(), keyName, Message(message), detached))(t)
		approval := child{Home: g.members[1].home().Dir(), Call: Approving, Argument: id}
		first, second := approval.start(t), approval.start(t)
		_, err := g.members[0].Resume(patient(t), id, yes)
		must(t, err)
		if a, b := first(), second(); a+b != exitSucceeded+exitFailed {
			t.Fatalf("exit codes %d and %d", a, b)
		}
	}
}

func TestFaultAtEveryStep(t *testing.T) {
	t.Parallel()
	base := newGroup(t, 2)
	fresh := func(t *testing.T) group {
		return group{members: []*Member{clone(t, base.members[0]), clone(t, base.members[1])}, key: base.key, mailbox: t.TempDir()}
	}

	atEveryStep(t, "detached partial", allFaults, func(t *testing.T, fault mishap, step int) int {
		f := newFork(t, fresh(t), detached)
		backup := clone(t, f.bob)
		exit := child{Home: f.bob.home().Dir(), Via: f.mailboxes[0], Argument: f.id, Detach: true, Fault: fault, Step: step}.start(t)()
		if result, err := f.bob.Resume(t.Context(), f.id, via(detached, f.mailboxes[1])); err == nil {
			f.mustVerify(t, result.Signature)
		}
		for _, mailbox := range f.mailboxes {
			_, err := clone(t, backup).Resume(t.Context(), f.id, via(detached, mailbox))
			wantError(t, err, Refused, "cannot go on")
		}
		f.wantPartials(t, 1)
		wantNoTasks(t, f.bob)
		return exit
	})

	for name, detach := range map[string]bool{"approval": false, "detached approval": true} {
		atEveryStep(t, name, allFaults, func(t *testing.T, fault mishap, step int) int {
			g := fresh(t)
			alice, bob := g.members[0], g.members[1]
			id := savedTask(alice.Sign(t.Context(), keyName, Message(message), via(detached, g.mailbox)))(t)
			signed := inBackground(func() (*Result, error) { return alice.Resume(patient(t), id, yes) })
			exit := child{Home: bob.home().Dir(), Via: g.mailbox, Call: Approving, Argument: id, Detach: detach, Persist: true, Fault: fault, Step: step}.start(t)()

			// Bob does what status tells him. Alice must not be left to wait.
			if _, err := bob.Resume(patient(t), id, yes); errors.Is(err, ErrNoTask) {
				_, _ = bob.Approve(patient(t), keyName, id, via(yes, g.mailbox))
			}
			if result, err := signed(); err == nil {
				g.mustVerify(t, result.Signature)
			} else {
				wantError(t, err, Refused, "bob")
			}
			if count := partials(t, bob, id, g.mailbox); count > 1 {
				t.Fatalf("%d partials", count)
			} else if entries, err := bob.History(keyName); err != nil || fault == killed && len(entries) < count {
				t.Fatalf("after %d partials the history is %v: %v", count, entries, err)
			}
			wantNoTasks(t, alice, bob)
			return exit
		})
	}

	for name, detach := range map[string]bool{"joining": false, "detached joining": true} {
		atEveryStep(t, name, allFaults, func(t *testing.T, fault mishap, step int) int {
			alice, bob := newMember(t), newMember(t)
			invite, created := startCreate(t, alice, KeySpec{Name: keyName, Members: 2, As: "alice"}, via(yes, t.TempDir()))
			exit := child{Home: bob.home().Dir(), Call: Joining, Argument: invite, Detach: detach, Persist: true, Fault: fault, Step: step}.start(t)()

			tasks, err := bob.Tasks()
			must(t, err)
			for _, task := range tasks {
				_, _ = bob.Resume(patient(t), task.ID, yes)
			}
			if _, err := bob.Key(keyName); errors.Is(err, ErrNoKey) {
				_, _ = bob.Join(patient(t), JoinSpec{Invite: invite, As: "bob"}, yes)
			}
			// Either there is no key, or it is one that both can sign with.
			if key, err := created(); err == nil {
				group{members: []*Member{alice, bob}, key: key}.mustSign(t)
			} else {
				wantError(t, err, Refused, "bob")
			}
			return exit
		})
	}
}
