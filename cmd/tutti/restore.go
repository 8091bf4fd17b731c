package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup's shares into a home",
		Long: `Make the home from a backup, or add the backup's shares to the same member's
home. A newer share in the home is never replaced.

Each key's relay is then asked whether the group has replaced that share. If it
has, the command says how to get a current one, and exits with code 1.`,
		Example: "  tutti restore alice.age\n  tutti restore alice.age --identity key.txt --home ./alice",
		Args:    oneArgument("FILE"),
	}
	locks, flags := addLockFlags(cmd), addViaFlag(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		backup, err := a.readBackup(ctx, args[0], locks)
		if err != nil {
			return err
		}
		dir, err := a.homeDir()
		if err != nil {
			return err
		}
		passphrase, err := a.passphrase(ctx, dir, !member.Exists(dir))
		if err != nil {
			return err
		}
		keys, err := backup.Restore(dir, passphrase)
		a.showKeys(keys)
		for i, saved := range backup.Keys()[:len(keys)] {
			if keys[i].Epoch > saved.Epoch {
				a.out.progress("Kept the home's share of %s: it is of epoch %d, and the backup's of epoch %d.", saved.Name, keys[i].Epoch, saved.Epoch)
			}
		}
		if err != nil {
			return err
		}
		m, err := member.Open(dir, passphrase)
		if err != nil {
			return err
		}
		return a.checkRestored(ctx, m, keys, flags)
	})
	return cmd
}

// checkRestored fails only for a share that is known to be outdated, since a restore must work offline.
func (a *app) checkRestored(ctx context.Context, m *member.Member, keys []member.Key, flags *groupFlags) error {
	var outdated []error
	for _, key := range keys {
		err := m.CheckCurrent(ctx, key.Name, member.Options{Via: flags.via})
		if _, known := errors.AsType[*member.OutdatedError](err); known {
			outdated = append(outdated, err)
		} else if err != nil {
			a.out.progress("Restored %s, but %v. Once the group's relay is in reach, run: %s", key.Name, err, a.command("status", "--via", "RELAY"))
		}
	}
	return a.worstOf(outdated)
}
