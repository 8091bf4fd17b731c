package member

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/member/internal/request"
)

func TestYesTakesAReshareOnlyByItsID(t *testing.T) {
	t.Parallel()
	g := newThresholdGroup(t, 2, 3)
	alice, bob := g.members[0], g.members[1]
	for _, change := range []Change{{Threshold: 1}, {Remove: []string{"carol"}}, {Add: []Peer{{Name: "dave"}, {Name: "erin"}}}, {}} {
		id := savedTask(alice.Reshare(t.Context(), keyName, change, detached))(t)
		before := snapshot(t, g.mailbox)
		_, err := bob.Approve(t.Context(), keyName, "", detached)
		if consent, ok := errors.AsType[*ConsentError](err); !ok || consent.Request != id || !maps.Equal(before, snapshot(t, g.mailbox)) {
			t.Fatalf("%+v: %v", change, err)
		}
		wantNoTasks(t, bob)
		savedTask(bob.Approve(t.Context(), keyName, id, detached))(t)
		must(t, errors.Join(bob.Cancel(t.Context(), id, Options{}), alice.Cancel(t.Context(), id, Options{})))
	}
}

func TestAFastClockIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, 2)
		alice, bob := g.members[0], g.members[1]
		pending := func() (reasons []error) {
			open, err := bob.Requests(t.Context(), keyName, Options{Trace: Trace{PassedOver: func(reason error) { reasons = append(reasons, reason) }}})
			if err != nil || len(open) > 0 {
				t.Fatal(open, err)
			}
			return reasons
		}
		// To bob, a clock that is 20 minutes fast is the same as 20 minutes that have passed.
		id := savedTask(alice.Sign(t.Context(), keyName, Message(message), Options{Detach: true, Lifetime: DefaultTimeout}))(t)
		time.Sleep(20 * time.Minute)
		const want = "until 2000-01-01 00:15:00 UTC, and this machine's clock says 2000-01-01 00:20:00 UTC; if alice is still waiting"
		if reasons := pending(); len(reasons) != 1 || !strings.Contains(reasons[0].Error(), want) {
			t.Fatal(reasons)
		}
		_, err := bob.Approve(t.Context(), keyName, id, yes)
		wantError(t, err, Refused, want)
		_, err = bob.Approve(t.Context(), keyName, "", detached)
		wantError(t, err, Detached, want)
		_, err = bob.Approve(after(t, time.Second), keyName, "", yes)
		wantError(t, err, TimedOut, want)

		// A request that has ended for its requester too says nothing about clocks.
		must(t, alice.Cancel(t.Context(), id, Options{}))
		if reasons := pending(); len(reasons) > 0 {
			t.Fatal(reasons)
		}

		// One that arrives during a wait does, however wrong the clock is.
		approved := startApprove(patient(t), bob, yes)
		synctest.Wait()
		old := announcement{Created: 1, Expires: 2}
		publish(t, g.mailbox, keyOf(t, alice).Channel(), alice, request.KindAnnouncement, nil, wire.Marshal(old))
		_, err = approved()
		wantError(t, err, TimedOut, "one of the two clocks is wrong")
	})
}
