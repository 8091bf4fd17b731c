package serve

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/service"
)

const limitsTimeout = 15 * time.Second

func limitsCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "limits",
		Short: "Show what each limit of this host's service has used",
		Long: `Ask this host's running signer what each rolling limit has used: all within its
window that has been signed, or may yet be. It needs no passphrase and no caller key.

Exit code 4 means that the signer is not running, has not answered, or is catching
up, so that the figures that it has given may be too low.`,
		Example: "  tutti limits --config tutti.toml\n  tutti limits --json",
	}
	locate := addLocationFlags(h, cmd)
	cmd.RunE = cmdline.ActionWithin(limitsTimeout, func(ctx context.Context, _ []string) error {
		location, err := locate()
		if err != nil {
			return err
		}
		// Another signer of the home must not answer for a file that leaves the state folder at its default.
		if config, err := service.LoadConfig(cmd.Flag("config").Value.String()); err == nil && config.State == "" {
			location.State = service.State(filepath.Join(location.Home, "service"))
		}
		report, err := location.Limits(ctx)
		if err != nil {
			return limitsFailure(err)
		}
		for _, trouble := range report.Troubles {
			u.Progress("The signer is not ready: %s.", trouble)
		}
		for _, limit := range report.Limits {
			u.Result(limitEvent(limit))
		}
		if len(report.Limits) == 0 {
			u.Progress("No rule of the running signer has a limit.")
		} else if report.CatchingUp {
			return ui.Fail(ui.Timeout, "the signer is catching up, so more may have been used").WithHint("ask again once it is ready, or ask another signer")
		}
		return nil
	})
	return cmd
}

func limitsFailure(err error) error {
	switch {
	case errors.Is(err, service.ErrNoState):
		return ui.Fail(ui.Usage, "%w", err).WithHint("give the service's --config, --home or --state")
	case errors.Is(err, service.ErrSeveralSigners):
		return ui.Fail(ui.Usage, "%w", err).WithHint("name one by its --config or --state")
	case errors.Is(err, service.ErrNotRunning):
		return ui.Fail(ui.Timeout, "%w", err).WithHint("only a signer that runs knows what the others have signed; tutti serve starts it")
	case errors.Is(err, service.ErrNoAnswer) && !errors.Is(err, context.Canceled):
		return ui.Fail(ui.Timeout, "%w", service.ErrNoAnswer).WithHint("look at its log; --timeout waits longer")
	}
	return err
}

func limitEvent(l service.Limit) ui.Event {
	per := l.Per.String()
	if l.Per%time.Hour == 0 {
		per = strings.TrimSuffix(per, "0m0s")
	} else if l.Per%time.Minute == 0 {
		per = strings.TrimSuffix(per, "0s")
	}
	return ui.NewEvent("limit", ui.Fields{"rule": l.Rule, "asset": l.Asset, "per": per, "amount": l.Amount, "used": l.Used},
		fmt.Sprintf("%s: %s of %s %s used within %s", text.Escape(l.Rule), l.Used, l.Amount, text.Escape(l.Asset), per))
}
