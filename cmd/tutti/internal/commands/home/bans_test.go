package home

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

func TestABanNamesItsCulpritAndTheWayBack(t *testing.T) {
	var stdout strings.Builder
	u := &ui.UI{JSON: true, Stdout: &stdout, Stderr: io.Discard}
	h := local.NewHome(u)
	h.Flag = "alice"
	f := ui.AsFailure(h.Explain(&member.Error{
		Class: member.Misbehaved, Culprits: []string{"carol"}, MayBeSigned: true, Err: fmt.Errorf("carol is %w", member.ErrBanned),
	}))
	if u.Exit(f) != 3 || !slices.Equal(f.Culprits, []string{"carol"}) || !strings.Contains(f.Hint, "tutti unban KEY MEMBER --home alice") {
		t.Errorf("%+v", f)
	}

	stdout.Reset()
	e := banEventOf(h, "petty cash", member.Ban{Member: "carol", Since: time.Unix(0, 0), Cause: "a check\x1b[2J"})
	u.Result(e)
	const want = `{"event":"ban","key":"petty cash","member":"carol","since":"1970-01-01T00:00:00Z","cause":"a check\u001b[2J","next":"tutti unban 'petty cash' carol --home alice"}`
	if stdout.String() != want+"\n" || strings.Contains(e.Human(), "\x1b") {
		t.Errorf("%s, %q", &stdout, e.Human())
	}
}
