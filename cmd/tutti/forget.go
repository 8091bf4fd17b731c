package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
)

func (a *app) forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget KEY",
		Short: "Remove a key's share from this home",
		Long: `Delete this home's share of the key, or its participant key of that name, and give
up the key's saved tasks. It says what that would cost, and whether the share has a
backup, and asks you to type the key's name. Only a backup or a reshare brings a
share back. The other members are not told, and keep this one on their roster.`,
		Example:           "  tutti forget treasury",
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addViaFlag(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		if err := a.mustConfirm("forgetting a key"); err != nil {
			return err
		}
		m, err := a.openHome(ctx)
		if err != nil {
			return err
		}
		e, cost, err := costOfForgetting(m, args[0])
		if err != nil {
			return err
		}
		backup := "It has NO BACKUP. To make one first, run: " + a.command("backup", "FILE")
		if e.BackedUp {
			backup = "It has been backed up. To see that the backup still opens, run: " + a.command("backup", "FILE", "--check")
		}
		a.out.progressLines([]string{"", "WARNING: this deletes this home's part of " + e.Key + " for good.", cost, backup, ""})
		if !a.yes {
			answer, err := a.prompt(ctx, "Type the key's name to delete it: ", readLine)
			if err != nil {
				return err
			}
			if text.Trim(string(answer)) != e.Key {
				return fail(classRefused, "that is not %s, so nothing was deleted", e.Key)
			}
		}
		if err = m.Forget(ctx, e.Key, a.options(flags)); err == nil {
			a.out.result(e)
		}
		return err
	})
	return cmd
}

func costOfForgetting(m *member.Member, name string) (forgottenEvent, string, error) {
	key, err := m.Key(name)
	if errors.Is(err, member.ErrNoKey) {
		participant, err := m.Participant(name)
		return forgottenEvent{participant.Name, participant.BackedUp}, "Nobody else holds this key. Coins that need it are LOST without it.", err
	}
	others := len(key.Group.Members) - 1
	cost := fmt.Sprintf("It takes %d of the other %d members to sign without it.", key.Group.Threshold, others)
	switch {
	case key.Left:
		cost = "This member has left the group, so only its record of the key is left."
	case key.Group.Threshold > others:
		cost = "Every member must sign, so the key and all that it guards are LOST without it."
	}
	return forgottenEvent{key.Name, key.BackedUp}, cost, err
}

type forgottenEvent struct {
	Key      string `json:"key"`
	BackedUp bool   `json:"backed_up"`
}

func (forgottenEvent) kind() string    { return "forgotten" }
func (e forgottenEvent) human() string { return "Forgot " + e.Key + "." }
