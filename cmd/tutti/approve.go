package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve KEY",
		Short: "See a request, and sign it if you agree",
		Long: `Take the oldest open request for the key, waiting if there is none, show it and
ask. A yes signs it, or joins the refresh or reshare that it proposes; a no
ends it if the others cannot do without you. With --yes it is approved
unasked, but a reshare only if --request names it.`,
		Example: `  tutti approve treasury
  tutti approve releases --save release.tar
  tutti approve treasury --request ID --yes --json`,
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	id := cmd.Flags().String("request", "", "take the request with this `ID`, as tutti status shows it")
	save := cmd.Flags().String("save", "", "write the whole message or payload to a new `FILE` before asking")
	completeFlag(cmd, "request")
	flags := addGroupFlags(cmd)
	flags.addAllow(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		if cmd.Flags().Changed("request") && *id == "" {
			return fail(classUsage, "--request is empty").withHint("give an id, or leave the flag out to take the oldest request")
		}
		if err := cmp.Or(a.mustConfirm("a request"), checkNewFile("--save", *save)); err != nil {
			return err
		}
		m, err := a.openHome(ctx)
		if err != nil {
			return err
		}
		options := a.options(flags)
		options.Trace.Request = a.showRequest
		if *save != "" {
			options = a.savingFirst(options, *save, *id != "")
		}
		result, err := m.Approve(ctx, args[0], *id, options)
		if err == nil {
			a.showResult(result)
		}
		return err
	})
	return cmd
}

// savingFirst writes the message to a file before it is approved, also under --yes.
func (a *app) savingFirst(options member.Options, path string, named bool) member.Options {
	ask := options.ConfirmRequest
	options.ConfirmRequest = func(ctx context.Context, r member.Request) (bool, error) {
		if r.Proposal != nil {
			if a.yes && !named && r.Proposal.Origin != member.Refreshed {
				return false, &member.Error{Class: member.BadInput, Err: &member.ConsentError{Key: r.Key, Request: r.ID, From: r.From}}
			}
			path = "" // there is no message
		}
		if err := writeNewFile("--save", path, r.Payload.Data); err != nil || a.yes {
			return err == nil, err
		}
		return ask(ctx, r)
	}
	if a.yes {
		options.Yes = false
		options.ConfirmGroup = func(context.Context, member.Group) (bool, error) { return true, nil }
	}
	return options
}
