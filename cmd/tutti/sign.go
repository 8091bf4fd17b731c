package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) signCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sign KEY --message TEXT",
		Short: "Ask the group to sign a message",
		Long: `Send the message to the group, which counts as your approval, and wait until
the others have run tutti approve. Everyone who signed prints the signature.`,
		Example: `  tutti sign treasury --message "hello"
  tutti sign releases --file release.tar --timeout 1h --json
  tutti sign treasury --message-hex 00ff --detach`,
		Args:              oneArgument("KEY name, and the message as --message"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	messageFlags, flags := addMessageFlags(cmd, member.MaxPayloadSize), addGroupFlags(cmd)
	flags.addExpires(cmd, "request")
	out := cmd.Flags().String("out", "", "also write the signature, in hex, to a new `FILE`")
	cmd.MarkFlagsMutuallyExclusive("out", "detach")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		message, err := a.readMessage(ctx, messageFlags)
		if err != nil {
			return err
		}
		if err := checkNewFile("--out", *out); err != nil {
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
		if err != nil {
			return err
		}
		a.showResult(&member.Result{Signature: signature})
		return writeNewFile("--out", *out, fmt.Appendf(nil, "%x\n", signature.Bytes))
	})
	return cmd
}
