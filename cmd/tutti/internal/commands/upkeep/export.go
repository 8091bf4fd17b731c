package upkeep

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share/foreign"
)

func exportCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export KEY BACKUP... --out FILE",
		Short: "Rebuild the whole key from a quorum of backups",
		Long: `Rebuild the secret key from the backups of a quorum, and write it, unencrypted, to
a new file. It needs no home and no network; do it on an offline machine.

This ends joint custody: whoever has that file signs alone. A secp256k1 key is
written as an xprv. An Ed25519 key is a scalar and not a seed, so other wallets
cannot import it; tutti sign-alone signs with it.`,
		Example: "  tutti export treasury alice.age bob.age --out treasury.key",
		Args:    cobra.MinimumNArgs(2),
	}
	out := cmd.Flags().String("out", "", "write the key to this new `FILE`")
	cmdline.Must(cmd.MarkFlagRequired("out"))
	locks := addLockFlags(cmd)
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		if *out == "" || *out == "-" {
			return ui.Fail(ui.Usage, "--out names a file; a secret key is never printed")
		}
		if err := cmp.Or(files.CheckNew("--out", *out), u.MustConfirm("an export")); err != nil {
			return err
		}
		var backups []*member.Backup
		for _, path := range args[1:] {
			backup, err := readBackup(ctx, u, h, path, locks)
			if err != nil {
				return err
			}
			backups = append(backups, backup)
		}
		if err := confirmExport(ctx, u, args[0], *out); err != nil {
			return err
		}
		whole, key, err := member.Export(args[0], backups...)
		if err != nil {
			return err
		}
		text, err := foreign.Format(whole)
		if err != nil {
			return err
		}
		defer clear(text)
		if err := files.WriteNew("--out", *out, text); err != nil {
			return err
		}
		u.Result(show.KeyEventOf(key))
		return nil
	})
	return cmd
}

func confirmExport(ctx context.Context, u *ui.UI, name, path string) error {
	u.ProgressLines([]string{
		"",
		"WARNING: this puts the WHOLE secret key of " + name + " on this machine, unencrypted, in " + path + ".",
		"Whoever reads that file can sign alone, for this key and all its children, for ever.",
		"No refresh or reshare can undo that.",
		"",
	})
	if u.Yes {
		return nil
	}
	answer, err := u.Ask(ctx, `Type "export" to go on: `)
	if err == nil && !strings.EqualFold(answer, "export") {
		err = ui.Fail(ui.Refused, "nothing was exported")
	}
	return err
}
