package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

func (a *app) unlockCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unlock KEY",
		Short: "Sign again with a lindell17 key that has locked itself",
		Long: `A lindell17 key locks when a signature fails after it was decrypted, or when the
command dies at that moment. Each such failure can tell the other member a bit of
your share, and a few hundred tell all of it.

Find out what went wrong. Then run tutti refresh, which makes what has leaked
useless; until then the key cannot be unlocked.`,
		Example:           "  tutti unlock treasury",
		Args:              oneArgument("KEY"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.memberAction(func(ctx context.Context, args []string) error {
			m, err := a.openHome(ctx)
			if err != nil {
				return err
			}
			if err = m.Unlock(args[0]); err == nil {
				a.out.progress("%s can sign again.", args[0])
			}
			return err
		}),
	}
}

type lockEvent struct {
	Key   string    `json:"key"`
	Since time.Time `json:"since"`
	Next  string    `json:"next"`
}

func (lockEvent) kind() string { return "lock" }

func (e lockEvent) human() string {
	return fmt.Sprintf("%s is locked since %s: a signature failed, or was interrupted, after it was decrypted\n  once you know why, refresh the key, and then: %s",
		e.Key, localTime(e.Since), text.Escape(e.Next))
}
