package cmdline

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

// A RunFunc is a command's work.
type RunFunc func(ctx context.Context, args []string) error

// Action makes a command's RunE. The context that do receives ends at --timeout
// or on an interrupt, and an error that is no failure counts as a local fault.
func Action(do RunFunc) func(*cobra.Command, []string) error { return ActionWithin(0, do) }

// BoundedAction is [Action] for a command whose prompts and waits have a deadline even without --timeout.
func BoundedAction(do RunFunc) func(*cobra.Command, []string) error {
	return ActionWithin(member.DefaultTimeout, do)
}

// ActionWithin is [Action] with a default for --timeout.
func ActionWithin(usual time.Duration, do RunFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		timeout, err := cmd.Flags().GetDuration("timeout")
		if Must(err); timeout < 0 {
			return errors.New("--timeout cannot be negative")
		}
		ctx := cmd.Context()
		if timeout = cmp.Or(timeout, usual); timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		if err := do(ctx, args); err != nil {
			return actionError{err}
		}
		return nil
	}
}

type actionError struct{ error }

func (e actionError) Unwrap() error { return e.error }

// Execute runs a command line. An error that no action returned is one of usage.
func Execute(ctx context.Context, u *ui.UI, root *cobra.Command, args []string) error {
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || errors.As(err, new(actionError)) {
		return err
	}
	u.JSON = u.JSON || asksForJSON(args)
	return usageFailure(cmd, err)
}

// asksForJSON finds a --json that flag parsing stopped short of.
func asksForJSON(args []string) (asked bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			asked, _ = strconv.ParseBool(value)
		}
		asked = asked || arg == "--json"
	}
	return asked
}
