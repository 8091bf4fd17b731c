package main

import (
	"context"
	"errors"
	"strings"

	"filippo.io/age"
	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/member"
)

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write an encrypted backup of this home, or check one",
		Long: `Write this member's identity and shares to a new age file. It is encrypted with
the home's passphrase, unless --backup-passphrase-file or --recipient is given.
It never holds a nonce, so restoring it is always safe.

With --check nothing is written: FILE is opened, each share in it is checked
against its public key, and compared with this home and the group's folder.`,
		Example: `  tutti backup alice.age
  tutti backup alice.age --recipient age1...
  tutti backup alice.age --check`,
		Args: oneArgument("FILE"),
	}
	check := cmd.Flags().Bool("check", false, "check that FILE is usable and current; exit 1 if it is outdated")
	recipients := cmd.Flags().StringArray("recipient", nil, "encrypt to this age `RECIPIENT` instead of a passphrase")
	completeFlag(cmd, "recipient")
	locks, flags := addLockFlags(cmd), addViaFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("recipient", "check")
	cmd.MarkFlagsMutuallyExclusive("recipient", "backup-passphrase-file")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		if *check {
			return a.checkBackup(ctx, args[0], locks, flags)
		}
		return a.writeBackup(ctx, args[0], *recipients, locks)
	})
	return cmd
}

func (a *app) writeBackup(ctx context.Context, path string, typed []string, locks *lockFlags) error {
	if path == "" || path == "-" || len(locks.passphraseFiles) > 1 || len(locks.identityFiles) > 0 {
		return fail(classUsage, "a backup is written to one new file, under one passphrase or to --recipient")
	}
	if err := checkNewFile("FILE", path); err != nil {
		return err
	}
	var recipients []age.Recipient
	if len(typed) > 0 {
		var err error
		if recipients, err = age.ParseRecipients(strings.NewReader(strings.Join(typed, "\n"))); err != nil {
			return fail(classUsage, "--recipient is not an age recipient").withHint("age-keygen -y prints one, starting with age1")
		}
	}
	m, err := a.openHome(ctx)
	if err != nil {
		return err
	}
	if recipients == nil {
		passphrase := a.homePassphrase
		if len(locks.passphraseFiles) > 0 {
			if passphrase, err = a.readPassphrase(ctx, "--backup-passphrase-file", locks.passphraseFiles[0]); err != nil {
				return err
			}
		}
		if err := member.CheckNewPassphrase(passphrase); err != nil {
			return fail(classUsage, "no backup was written: %w", err).
				withHint("give a longer one with --backup-passphrase-file, or change the home's with %s", a.command("passphrase"))
		}
		recipient, err := age.NewScryptRecipient(composed(passphrase))
		if err != nil {
			return err
		}
		recipient.SetWorkFactor(passcost.Scrypt())
		recipients = append(recipients, recipient)
	}
	keys, err := m.Backup(func(file []byte) error { return writeNewFile("FILE", path, file) }, recipients...)
	if err == nil {
		a.showKeys(keys)
		a.out.progress("Wrote %s. Keep it apart from this machine, and from the other members' backups.", path)
	}
	return err
}

func (a *app) checkBackup(ctx context.Context, path string, locks *lockFlags, flags *groupFlags) error {
	home, err := a.openHome(ctx)
	if err != nil && !errors.Is(err, member.ErrNoHome) {
		return err
	}
	backup, err := a.readBackup(ctx, path, locks)
	if err != nil {
		return err
	}
	a.showKeys(backup.Keys())
	if err := backup.CheckCurrent(ctx, home, member.Options{Via: flags.via}); err != nil {
		return err
	}
	a.out.progress("%s is usable and current.", path)
	return nil
}
