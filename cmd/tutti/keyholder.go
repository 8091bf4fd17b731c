package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

const keyHolderName = "key-holder"

func (a *app) keyHolderCommand() *cobra.Command {
	return &cobra.Command{
		Use:   keyHolderName + " DIR",
		Short: "Keep one-time keys in memory",
		Long: `Other commands start this one by themselves, where the system has no folder in
memory for the one-time keys of saved tasks. It listens in the private folder DIR,
and ends once it has no key left. Ending it sooner loses those tasks, as a reboot does.`,
		Example: "  tutti key-holder ~/.cache/tutti/run",
		Hidden:  true,
		Args:    oneArgument("DIR"),
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.memberFailure(member.HoldKeys(ctx, args[0]))
		}),
	}
}

// keyHolder is the command line that runs this program as a key holder.
func keyHolder() []string {
	program, err := os.Executable()
	if err != nil {
		program = os.Args[0]
	}
	return []string{program, keyHolderName}
}
