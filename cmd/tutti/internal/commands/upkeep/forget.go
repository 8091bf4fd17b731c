package upkeep

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/task"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

func forgetCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget KEY",
		Short: "Remove a key's share from this home",
		Long: `Delete this home's share of the key, or its participant key of that name, and give
up the key's saved tasks and history. It says what that would cost, and whether the
share has a backup, and asks you to type the key's name. Only a backup or a reshare
brings a share back. The other members are not told, and keep this one on their roster.`,
		Example: "  tutti forget treasury",
		Args:    cmdline.OneArgument("KEY name"),
	}
	flags := task.AddViaFlag(cmd)
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		if err := u.MustConfirm("forgetting a key"); err != nil {
			return err
		}
		m, err := h.Open(ctx)
		if err != nil {
			return err
		}
		e, cost, err := costOfForgetting(m, args[0])
		if err != nil {
			return err
		}
		backup := "It has NO BACKUP. To make one first, run: " + h.Command("backup", "FILE")
		if e.BackedUp {
			backup = "It has been backed up. To see that the backup still opens, run: " + h.Command("backup", "FILE", "--check")
		}
		u.ProgressLines([]string{"", "WARNING: this deletes this home's part of " + e.Key + " for good.", cost, backup, ""})
		if !u.Yes {
			answer, err := u.Ask(ctx, "Type the key's name to delete it: ")
			if err != nil {
				return err
			}
			if answer != e.Key {
				return ui.Fail(ui.Refused, "that is not %s, so nothing was deleted", e.Key)
			}
		}
		if err = m.Forget(ctx, e.Key, task.Options(u, h, flags)); err == nil {
			u.Result(ui.NewEvent("forgotten", e, "Forgot "+e.Key+"."))
		}
		return err
	})
	return cmd
}

func costOfForgetting(m *member.Member, name string) (forgottenFields, string, error) {
	key, err := m.Key(name)
	if errors.Is(err, member.ErrNoKey) {
		participant, err := m.Participant(name)
		return forgottenFields{participant.Name, participant.BackedUp}, "Nobody else holds this key. Coins that need it are LOST without it.", err
	}
	others := len(key.Group.Members) - 1
	cost := fmt.Sprintf("It takes %d of the other %d members to sign without it.", key.Group.Threshold, others)
	switch {
	case key.Left:
		cost = "This member has left the group, so only its record of the key is left."
	case key.Group.Threshold > others:
		cost = "Every member must sign, so the key and all that it guards are LOST without it."
	}
	return forgottenFields{key.Name, key.BackedUp}, cost, err
}

type forgottenFields struct {
	Key      string `json:"key"`
	BackedUp bool   `json:"backed_up"`
}
