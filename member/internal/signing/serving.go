package signing

import (
	"slices"
	"time"

	"github.com/tutti/tutti/internal/home/presence"
	"github.com/tutti/tutti/internal/home/roster"
)

const (
	// firstAskAfter lets those answer who are waiting in approve already.
	firstAskAfter = 500 * time.Millisecond
	askEvery      = 2 * time.Second
)

// A lookout is how a requester finds the serving signers among those that it waits for.
// A service answers no member's request, so these wait for their operators.
type lookout struct {
	survey *presence.Survey
	due    time.Time
}

// lookOut relies on a live relay's inbox, which never waits long.
func (s *signer) lookOut() {
	live, awaited := s.task.Live(), s.yetToApprove()
	if live == nil || s.task.Options.Detach || s.Place != s.requester() || len(awaited) == 0 {
		return
	}
	l := &s.lookout
	if l.due.IsZero() {
		l.due = time.Now().Add(firstAskAfter)
	}
	if time.Now().Before(l.due) {
		return
	}
	if l.due = time.Now().Add(askEvery); l.survey == nil {
		l.survey, _ = presence.NewSurvey(s.key, live) // the task itself reports a relay that has closed
	}
	if l.survey != nil {
		l.survey.Ask(awaited)
	}
}

// yetToApprove lists those who could still say yes, unless a run has all that it needs.
func (s *signer) yetToApprove() []int {
	switch {
	case s.signature != nil:
	case !s.choosesQuorum() && s.run.Running() && !s.run.Started():
		return s.run.Missing()
	case s.choosesQuorum() && (!s.run.Running() || s.quorum.Failed):
		return slices.DeleteFunc(s.Everyone(), func(member int) bool {
			return member == s.Place || slices.Contains(s.heard.approvers, member) || s.isOut(member)
		})
	}
	return nil
}

func (s *signer) serving() []string {
	if s.lookout.survey == nil {
		return nil
	}
	return roster.NamesAt(s.Members, slices.DeleteFunc(s.yetToApprove(), func(member int) bool { return !s.lookout.survey.IsServing(member) }))
}

func (l *lookout) close() {
	if l.survey != nil {
		l.survey.Close()
	}
}
