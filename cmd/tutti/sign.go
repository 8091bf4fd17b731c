package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) signCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sign KEY [message]",
		Short: "Ask the group to sign a message",
		Long: `Send the message to the group, which counts as your approval, and wait until
the others have run tutti approve. Everyone who signed prints the signature.`,
		Example: `  tutti sign treasury --message "hello"
  tutti sign releases --file release.tar --timeout 1h --json
  tutti sign treasury --message-hex 00ff --detach`,
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	messageFlags, flags := addMessageFlags(cmd, member.MaxPayloadSize), addGroupFlags(cmd)
	flags.addExpires(cmd, "request")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		message, err := a.readMessage(ctx, messageFlags)
		if err != nil {
			return err
		}
		m, err := a.openHome(ctx)
		if err != nil {
			return err
		}
		options := a.options(flags)
		options.Trace.Request = func(r member.Request) {
			a.out.progress("Sent request %s. The others run: %s", r.ID, commandLine([]string{"approve", r.Key}))
			if a.out.json {
				a.out.result(requestEventOf(r))
			}
		}
		signature, err := m.Sign(ctx, args[0], member.Message(message), options)
		if err == nil {
			a.showResult(&member.Result{Signature: signature})
		}
		return err
	})
	return cmd
}
