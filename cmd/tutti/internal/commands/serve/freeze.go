package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/service"
)

// addLocationFlags returns the function that finds a service's files.
func addLocationFlags(h *local.Home, cmd *cobra.Command) func() (service.Location, error) {
	config := cmd.Flags().String("config", "", "take the home and the state folder from the service's `FILE`")
	state := cmd.Flags().String("state", "", "the service's state folder, `DIR` (default: the one that the home's signer uses)")
	cmd.MarkFlagsMutuallyExclusive("config", "state")
	return func() (service.Location, error) {
		usualHome, err := h.Dir()
		if err != nil && (h.Flag != "" || *config+*state == "") {
			return service.Location{}, err
		}
		location, err := service.Location{Home: h.Flag, State: service.State(*state)}.Complete(*config, usualHome)
		if err != nil {
			return location, ui.Fail(ui.Usage, "%w", err).WithHint("--home DIR or --state DIR works without the file")
		}
		return location, nil
	}
}

// frozenKey is "" for all keys. A pattern would be taken for a name, and freeze nothing.
func frozenKey(args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	if name := text.Trim(args[0]); name != "" && name[len(name)-1] != '*' {
		return name, nil
	}
	return "", ui.Fail(ui.Usage, "%s is no key's name", text.Quote(args[0])).WithHint("for all keys, name none")
}

func freezeCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "freeze [KEY]",
		Short: "Stop this host's service from signing, at once",
		Long: `Stop this host's service from signing with KEY, or with any key, until tutti
unfreeze. It needs no passphrase, and lasts across restarts.

It succeeds once every running signer of the home has confirmed that no further
contribution to a signature will leave it, or if none is running. Exit code 4 means
that one did not confirm within 15 seconds, or --timeout: end that process.

The other signers can still sign if they are a quorum: for 2-of-3, freeze two hosts.`,
		Example: "  tutti freeze\n  tutti freeze hot --config tutti.toml",
		Args:    cobra.MaximumNArgs(1),
	}
	locate := addLocationFlags(h, cmd)
	cmd.RunE = cmdline.Action(func(ctx context.Context, args []string) error {
		key, err := frozenKey(args)
		if err != nil {
			return err
		}
		location, err := locate()
		if err != nil {
			return fmt.Errorf("nothing is frozen: %w", err)
		}
		running, err := location.Freeze(ctx, key)
		if err != nil {
			return freezeFailure(key, err)
		}
		u.Result(freezeEvent{Key: key, Frozen: true, Home: location.Home, Confirmed: &running})
		return nil
	})
	return cmd
}

func freezeFailure(key string, err error) error {
	switch {
	case errors.Is(err, service.ErrNoState):
		return ui.Fail(ui.Usage, "nothing is frozen: %w", err).WithHint("give the service's --config, --home or --state")
	case errors.Is(err, service.ErrNoSuchKey):
		return ui.Fail(ui.Usage, "nothing is frozen: %s: %w", text.Quote(key), err).WithHint("capitals count; to freeze all keys, name none")
	case errors.Is(err, service.ErrUnconfirmed):
		return ui.Fail(ui.Timeout, "%w", err).WithHint("end that signer's process; the freeze is on the disk, and holds when it starts again")
	}
	return ui.Fail(ui.Local, "the signer may still be signing: %w", err).WithHint("run this as the signer's user, or end its process")
}

func unfreezeCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unfreeze [KEY]",
		Short: "Let this host's service sign again",
		Long: `Lift the freeze of KEY, or the one of all keys; each leaves the other in place.
It asks for the home's passphrase.`,
		Example: "  tutti unfreeze\n  tutti unfreeze hot --config tutti.toml",
		Args:    cobra.MaximumNArgs(1),
	}
	locate := addLocationFlags(h, cmd)
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		key, err := frozenKey(args)
		if err != nil {
			return err
		}
		location, err := locate()
		if err != nil {
			return err
		}
		h.Flag = location.Home
		if config, err := service.LoadConfig(cmd.Flag("config").Value.String()); err == nil {
			h.PassphraseFile = cmp.Or(h.PassphraseFile, config.PassphraseFile)
		}
		if _, err = h.Open(ctx); err == nil {
			err = location.Unfreeze(key)
		}
		if errors.Is(err, service.ErrNotFrozen) {
			return ui.Fail(ui.Usage, "%s: %w", location, err).WithHint("name the same KEY, or none, as for tutti freeze")
		}
		if err == nil {
			u.Result(freezeEvent{Key: key, Home: location.Home})
		}
		return err
	})
	return cmd
}

type freezeEvent struct {
	Key    string `json:"key,omitempty"`
	Frozen bool   `json:"frozen"`
	Home   string `json:"home,omitempty"`
	// Confirmed counts the running signers, after a freeze.
	Confirmed *int `json:"confirmed,omitempty"`
}

func (freezeEvent) Event() string { return "freeze" }

func (e freezeEvent) Human() string {
	what := "all keys"
	if e.Key != "" {
		what = text.Escape(e.Key)
	}
	if e.Home != "" {
		what += " in " + text.Escape(e.Home)
	}
	switch {
	case !e.Frozen:
		return "Lifted the freeze of " + what + "."
	case *e.Confirmed == 1:
		return "Froze " + what + ". The running signer has confirmed it."
	case *e.Confirmed > 1:
		return fmt.Sprintf("Froze %s. All %d running signers have confirmed it.", what, *e.Confirmed)
	case e.Key != "":
		return "Froze " + what + ". No signer is running there; the next will not start unless it has that key."
	}
	return "Froze " + what + ". No signer is running there; the next starts frozen."
}
