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
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share/foreign"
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
	var source keyfile.Source
	source.AddPassphraseFlag(cmd)
	cmd.Flags().StringVar(&source.Path, "key-file", "", "the `FILE` that tutti export wrote (- for standard input)")
	cmdline.Must(cmd.MarkFlagRequired("scheme"))
	cmdline.Must(cmd.MarkFlagRequired("key-file"))
	cmdline.Complete(cmd, "scheme", member.Schemes()...)
	schemeflag.AddCurve(cmd, &source.Curve)
	message, path := messageflag.Add(cmd, member.MaxPayloadSize).OrDigest(cmd), messageflag.AddPath(cmd)
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, _ []string) error {
		payload, err := messageflag.ReadPayload(ctx, u, message, path)
		if err != nil {
			return err
		}
		source.Scheme = strings.ToLower(text.Trim(*scheme))
		key, err := source.Read(ctx, u)
		if err != nil {
			return err
		}
		if key.Origin.Form == foreign.Words {
			return ui.Fail(ui.Usage, "--key-file: %w", foreign.ErrAccountNeeded).WithHint("export the one key from the wallet")
		}
		signature, err := member.SignAlone(source.Scheme, key.Whole, payload)
		if err == nil {
			show.Result(u, h, &member.Result{Signature: signature})
		}
		return err
	})
	return cmd
}
