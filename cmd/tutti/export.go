package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share/foreign"
)

func (a *app) exportCommand() *cobra.Command {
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
	must(cmd.MarkFlagRequired("out"))
	locks := addLockFlags(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		if *out == "" || *out == "-" {
			return fail(classUsage, "--out names a file; a secret key is never printed")
		}
		if err := checkNewFile("--out", *out); err != nil {
			return err
		}
		if err := a.mustConfirm("an export"); err != nil {
			return err
		}
		var backups []*member.Backup
		for _, path := range args[1:] {
			backup, err := a.readBackup(ctx, path, locks)
			if err != nil {
				return err
			}
			backups = append(backups, backup)
		}
		if err := a.confirmExport(ctx, args[0], *out); err != nil {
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
		if err := writeNewFile("--out", *out, text); err != nil {
			return err
		}
		a.out.result(keyEventOf(key))
		return nil
	})
	return cmd
}

func (a *app) confirmExport(ctx context.Context, name, path string) error {
	a.out.progressLines([]string{
		"",
		"WARNING: this puts the WHOLE secret key of " + name + " on this machine, unencrypted, in " + path + ".",
		"Whoever reads that file can sign alone, for this key and all its children, for ever.",
		"No refresh or reshare can undo that.",
		"",
	})
	if a.yes {
		return nil
	}
	answer, err := a.prompt(ctx, `Type "export" to go on: `, readLine)
	if err == nil && !strings.EqualFold(text.Trim(string(answer)), "export") {
		err = fail(classRefused, "nothing was exported")
	}
	return err
}

func (a *app) signAloneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "sign-alone --scheme S --key-file FILE --message TEXT",
		Short:             "Sign with an exported key, offline",
		Long:              "Sign a message with a whole key, as the group would have. It needs no home.",
		Example:           "  tutti sign-alone --scheme frost-ed25519 --key-file treasury.key --message hello --path 0/7",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	scheme := cmd.Flags().String("scheme", "", "the `SCHEME` that the group had")
	keyFile := cmd.Flags().String("key-file", "", "the `FILE` that tutti export wrote (- for standard input)")
	must(cmd.MarkFlagRequired("scheme"))
	must(cmd.MarkFlagRequired("key-file"))
	completeFlag(cmd, "scheme", member.Schemes()...)
	var on curve.Name
	addCurveFlag(cmd, &on)
	messageFlags, path := addMessageFlags(cmd, member.MaxPayloadSize).orDigest(cmd), addPathFlag(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, _ []string) error {
		payload, err := a.readPayload(ctx, messageFlags, path)
		if err != nil {
			return err
		}
		name := strings.ToLower(text.Trim(*scheme))
		key, err := a.readWholeKey(ctx, *keyFile, name, on)
		if err != nil {
			return err
		}
		signature, err := member.SignAlone(name, key.Whole, payload)
		if err == nil {
			a.showResult(&member.Result{Signature: signature})
		}
		return err
	})
	return cmd
}
