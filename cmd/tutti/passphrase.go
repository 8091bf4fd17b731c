package main

import (
	"bytes"
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) passphraseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "passphrase",
		Short: "Change this home's passphrase",
		Long: `Replace the passphrase of this home with one of at least 10 characters. Backups
and copies of the home keep the one that they were made with. If someone may have
both such a copy and its passphrase, they can be this member: replace the member
with tutti reshare, from a new home.`,
		Example:           "  tutti passphrase\n  tutti passphrase --passphrase-file old.txt --new-passphrase-file new.txt",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	file := cmd.Flags().String("new-passphrase-file", "", "read the new passphrase from `FILE` instead of asking")
	cmd.RunE = a.memberAction(func(ctx context.Context, _ []string) error {
		if *file == "" && !a.canAsk() {
			return fail(classUsage, "there is no terminal to ask for the new passphrase on").withHint("use --new-passphrase-file")
		}
		m, err := a.openHome(ctx)
		if err != nil {
			return err
		}
		var passphrase []byte
		if *file != "" {
			passphrase, err = a.readPassphrase(ctx, "--new-passphrase-file", *file)
		} else {
			passphrase, err = a.choosePassphrase(ctx, "Choose the new passphrase: ")
		}
		defer clear(passphrase)
		if err == nil {
			err = m.ChangePassphrase(passphrase)
		}
		if err == nil {
			a.out.progress("Changed the passphrase. Earlier backups keep the old one; a service needs the new one when it next starts.")
		}
		return err
	})
	return cmd
}

func (a *app) choosePassphrase(ctx context.Context, question string) ([]byte, error) {
	first, err := a.askSecret(ctx, question)
	if err == nil {
		err = member.CheckNewPassphrase(first)
	}
	if err != nil {
		return nil, err
	}
	second, err := a.askSecret(ctx, "Once more: ")
	defer clear(second)
	if err == nil && !bytes.Equal(first, second) {
		err = fail(classUsage, "the two passphrases differ, so nothing was changed").withHint("run the command again")
	}
	return first, err
}
