// Package alone has the commands that sign alone and verify.
package alone

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/keyfile"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/messageflag"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
)

// Commands returns the commands of this part of the help.
func Commands(u *ui.UI, h *local.Home) []*cobra.Command {
	return []*cobra.Command{verifyCommand(u), schnorrCommand(u), signAloneCommand(u, h), musig2Command(u)}
}

func signAloneCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sign-alone --scheme S --key-file FILE --message TEXT",
		Short:   "Sign with an exported key, offline",
		Long:    "Sign a message with a whole key, as the group would have. It needs no home.",
		Example: "  tutti sign-alone --scheme frost-ed25519 --key-file treasury.key --message hello --path 0/7",
	}
	scheme := cmd.Flags().String("scheme", "", "the `SCHEME` that the group had")
	keyFile := cmd.Flags().String("key-file", "", "the `FILE` that tutti export wrote (- for standard input)")
	cmdline.Must(cmd.MarkFlagRequired("scheme"))
	cmdline.Must(cmd.MarkFlagRequired("key-file"))
	cmdline.Complete(cmd, "scheme", member.Schemes()...)
	var on curve.Name
	schemeflag.AddCurve(cmd, &on)
	message, path := messageflag.Add(cmd, member.MaxPayloadSize).OrDigest(cmd), messageflag.AddPath(cmd)
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, _ []string) error {
		payload, err := messageflag.ReadPayload(ctx, u, message, path)
		if err != nil {
			return err
		}
		name := strings.ToLower(text.Trim(*scheme))
		key, err := keyfile.Read(ctx, u, *keyFile, name, on)
		if err != nil {
			return err
		}
		signature, err := member.SignAlone(name, key.Whole, payload)
		if err == nil {
			show.Result(u, h, &member.Result{Signature: signature})
		}
		return err
	})
	return cmd
}
