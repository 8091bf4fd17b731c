package member

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/home/presence"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/relay/server"
)

func liveRelay(t *testing.T) relay.Live {
	hosted, err := server.Start(server.Config{Listen: "127.0.0.1:0"})
	must(t, err)
	t.Cleanup(hosted.Close)
	live, err := relay.OpenNATS(hosted.URL(), relay.NATSOptions{})
	must(t, err)
	t.Cleanup(func() { must(t, live.Close()) })
	return live
}

func TestARequesterIsToldOfServingSigners(t *testing.T) {
	t.Parallel()
	for _, threshold := range []int{2, 3} {
		t.Run(fmt.Sprint(threshold, " of 3"), func(t *testing.T) {
			t.Parallel()
			g, live := newThresholdGroup(t, threshold, 3), liveRelay(t)
			stop, err := presence.Answer(g.members[1].home(), live)
			must(t, err)
			defer stop()
			told, approving := make(chan string, 8), Options{Relay: live, Yes: true}
			asking := approving
			asking.Trace.Serving = func(key string, members []string) { told <- fmt.Sprint(key, members) }

			ctx, cancel := context.WithCancel(patient(t))
			signed := startSign(ctx, g.members[0], asking)
			select {
			case news := <-told:
				if news != keyName+"[bob]" {
					t.Error(news)
				}
			case <-time.After(time.Minute):
				t.Fatal("nothing was said")
			}
			cancel()
			_, err = signed()
			wantError(t, err, TimedOut, "stopped waiting")
			if serving, ok := errors.AsType[*ServingError](err); !ok || serving.Key != keyName || fmt.Sprint(serving.Members) != "[bob]" {
				t.Fatalf("%#v", err)
			}

			// The request stays open for the operator.
			waits := []func() (*Signature, error){startSign(patient(t), g.members[0], asking)}
			<-told
			for _, m := range g.members[1:threshold] {
				waits = append(waits, startApprove(patient(t), m, approving))
			}
			for _, wait := range waits {
				signature, err := wait()
				must(t, err)
				g.mustVerify(t, signature)
			}
			if len(told) > 0 {
				t.Error("told again:", <-told)
			}
		})
	}
}

func TestAMemberWhoHasApprovedIsNotAwaited(t *testing.T) {
	t.Parallel()
	g, live := newThresholdGroup(t, 3, 3), liveRelay(t)
	for _, m := range g.members[1:] {
		stop, err := presence.Answer(m.home(), live)
		must(t, err)
		defer stop()
	}
	ctx, cancel := context.WithCancel(patient(t))
	options := Options{Relay: live, Yes: true}
	approving, approved := options, func() (*Signature, error) { return nil, errors.New("bob was never asked") }
	options.Trace.Serving = func(_ string, members []string) {
		if len(members) == 2 {
			approved = startApprove(ctx, g.members[1], approving)
		}
	}
	options.Trace.Waiting = func(w Wait) {
		if len(w.Missing) == 1 {
			cancel()
		}
	}
	_, err := g.members[0].Sign(ctx, keyName, Message(message), options)
	if serving, ok := errors.AsType[*ServingError](err); !ok || fmt.Sprint(serving.Members) != "[carol]" {
		t.Errorf("%#v: %v", serving, err)
	}
	if _, err = approved(); !errors.As(err, new(*Error)) || errors.As(err, new(*ServingError)) {
		t.Errorf("bob, who has not asked: %v", err)
	}
}
