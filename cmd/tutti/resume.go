package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
)

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [KEY|ID]",
		Short: "Continue after --detach",
		Long: `Continue the saved tasks of this home: all of them, those of one key, or the one
with this id. It waits until they end; with --detach it takes one turn, and exits
with code 4 if more are needed.`,
		Example:           "  tutti resume\n  tutti resume treasury --detach --via /media/usb",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addViaFlag(cmd)
	flags.addDetach(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		m, chosen, listErr := a.chooseTasks(ctx, args)
		// Side by side, since another member may be waiting in a different order.
		errs := make([]error, len(chosen))
		var tasks sync.WaitGroup
		for i, task := range chosen {
			tasks.Go(func() {
				var result *member.Result
				if result, errs[i] = m.Resume(ctx, task.ID, a.options(flags)); errs[i] == nil {
					a.showResult(result)
				}
			})
		}
		tasks.Wait()
		return a.worstOf(append(errs, listErr))
	})
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel KEY|ID",
		Short: "Give up a saved task, and tell the others",
		Long: `End the saved tasks of a key, or the one with this id, and tell the other members
not to wait. It cannot take back a partial signature that was already sent, and
it never discards a share of a key that you have confirmed.`,
		Example:           "  tutti cancel treasury",
		Args:              oneArgument("KEY name or ID"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addViaFlag(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		m, chosen, err := a.chooseTasks(ctx, args)
		errs := []error{err}
		for _, task := range chosen {
			if err = m.Cancel(ctx, task.ID, a.options(flags)); err == nil {
				a.out.result(cancelledEvent{ID: task.ID, MayBeSigned: task.MayBeSigned})
			}
			errs = append(errs, err)
		}
		return a.worstOf(errs)
	})
	return cmd
}

type cancelledEvent struct {
	ID          string `json:"id"`
	MayBeSigned bool   `json:"may_be_signed"`
}

func (cancelledEvent) kind() string { return "cancelled" }

func (e cancelledEvent) human() string {
	if e.MayBeSigned {
		return "Gave up " + e.ID + ", but another member may hold the signature all the same. Treat the message as signed."
	}
	return "Gave up " + e.ID + "."
}

// chooseTasks returns the tasks that it could read, even with an error.
func (a *app) chooseTasks(ctx context.Context, args []string) (m *member.Member, chosen []member.Task, err error) {
	if m, err = a.openHome(ctx); err != nil {
		return nil, nil, err
	}
	tasks, err := m.Tasks()
	wanted := text.Trim(strings.Join(args, ""))
	key, keyErr := m.Key(wanted)
	for _, task := range tasks {
		switch {
		case strings.EqualFold(task.ID, wanted):
			chosen = append(chosen, task)
		case task.State == member.Running:
		case len(args) == 0 && task.State != member.Shelved, task.Key != "" && (task.Key == wanted || task.Key == key.Name):
			chosen = append(chosen, task)
		}
	}
	switch {
	case len(chosen) > 0 || err != nil:
	case len(args) > 0 && errors.Is(keyErr, member.ErrNoKey):
		return nil, nil, fail(classUsage, "this home has no key or task %s", text.Quote(wanted)).withHint("%s lists them", a.command("status"))
	default:
		a.out.progress("Nothing is pending.")
	}
	return m, chosen, err
}

// worstOf prints every failure but the gravest, which it returns for the exit code.
func (a *app) worstOf(errs []error) error {
	gravity := []class{classDetached, classTimeout, classUsage, classRefused, classLocal, classMisbehaved}
	var failures []*failure
	for _, err := range errs {
		if err != nil {
			failures = append(failures, asFailure(a.memberFailure(err)))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	slices.SortStableFunc(failures, func(x, y *failure) int { return slices.Index(gravity, x.class) - slices.Index(gravity, y.class) })
	last := len(failures) - 1
	for _, f := range failures[:last] {
		a.out.failure(f)
	}
	return failures[last]
}
