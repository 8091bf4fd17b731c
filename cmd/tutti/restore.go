package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup's shares into a home",
		Long: `Make the home from a backup, or add the backup's shares to the same member's
home. A newer share in the home is never replaced.`,
		Example: "  tutti restore alice.age\n  tutti restore alice.age --identity key.txt --home ./alice",
		Args:    oneArgument("FILE"),
	}
	locks := addLockFlags(cmd)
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
		return err
	})
	return cmd
}
