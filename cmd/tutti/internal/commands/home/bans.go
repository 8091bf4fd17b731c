package home

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

func unbanCommand(u *ui.UI, h *local.Home) *cobra.Command {
	return &cobra.Command{
		Use:   "unban KEY MEMBER",
		Short: "Sign again with a member who failed a check",
		Long: `A member who fails certain checks of ECDSA signing is banned: this home signs
with them no more. tutti status lists the bans, with their causes.

An honest member on a sound machine never fails those checks. Find out what went
wrong before you lift a ban, or remove the member with tutti reshare.`,
		Example: "  tutti unban treasury carol",
		Args:    cobra.ExactArgs(2),
		RunE: cmdline.BoundedAction(func(ctx context.Context, args []string) error {
			m, err := h.Open(ctx)
			if err != nil {
				return err
			}
			if err = m.Unban(args[0], args[1]); err == nil {
				u.Progress("%s may sign with you again under %s. Other members keep their own bans.", args[1], args[0])
			}
			return err
		}),
	}
}

type banFields struct {
	Key    string    `json:"key"`
	Member string    `json:"member"`
	Since  time.Time `json:"since"`
	Cause  string    `json:"cause"`
	Next   string    `json:"next"`
}

func banEventOf(h *local.Home, key string, ban member.Ban) ui.Event {
	e := banFields{Key: key, Member: ban.Member, Since: ban.Since.UTC(), Cause: ban.Cause, Next: h.Command("unban", key, ban.Member)}
	return ui.NewEvent("ban", e, fmt.Sprintf("%s is banned from %s since %s: %s\n  once you know why, and it is mended: %s",
		e.Member, e.Key, show.LocalTime(e.Since), text.Escape(e.Cause), text.Escape(e.Next)))
}

func unlockCommand(u *ui.UI, h *local.Home) *cobra.Command {
	return &cobra.Command{
		Use:   "unlock KEY",
		Short: "Sign again with a lindell17 key that has locked itself",
		Long: `A lindell17 key locks when a signature fails after it was decrypted, or when the
command dies at that moment. Each such failure can tell the other member a bit of
your share, and a few hundred tell all of it.

Find out what went wrong. Then run tutti refresh, which makes what has leaked
useless; until then the key cannot be unlocked.`,
		Example: "  tutti unlock treasury",
		Args:    cmdline.OneArgument("KEY"),
		RunE: cmdline.BoundedAction(func(ctx context.Context, args []string) error {
			m, err := h.Open(ctx)
			if err != nil {
				return err
			}
			if err = m.Unlock(args[0]); err == nil {
				u.Progress("%s can sign again.", args[0])
			}
			return err
		}),
	}
}

type lockFields struct {
	Key   string    `json:"key"`
	Since time.Time `json:"since"`
	Next  string    `json:"next"`
}

func lockEventOf(h *local.Home, key string, since time.Time) ui.Event {
	e := lockFields{Key: key, Since: since.UTC(), Next: h.Command("unlock", key)}
	return ui.NewEvent("lock", e, fmt.Sprintf("%s is locked since %s: a signature failed, or was interrupted, after it was decrypted\n  once you know why, refresh the key, and then: %s",
		e.Key, show.LocalTime(e.Since), text.Escape(e.Next)))
}
