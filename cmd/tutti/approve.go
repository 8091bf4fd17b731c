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
		options.Review = func(r member.Request) error {
			if r.Proposal != nil {
				return nil // there is no message
			}
			return writeNewFile("--save", *save, r.Payload.Data)
		}
		result, err := m.Approve(ctx, args[0], *id, options)
		if err == nil {
			a.showResult(result)
		}
		return err
	})
	return cmd
}
