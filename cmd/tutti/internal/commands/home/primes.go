package home

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

func primesCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "primes",
		Short: "Find primes ahead of time, for cggmp24 and lindell17",
		Long: `Each member of a cggmp24 or lindell17 key needs new safe primes whenever the key is
made, refreshed or reshared, and finding them takes seconds to minutes. This
command finds them now, on all cores, so that the group need not wait then.

They stay in the home, each serves one key, and no backup holds them. What has
been found is kept if you interrupt it. --keys 0 only counts them.`,
		Example: "  tutti primes\n  tutti primes --keys 10",
	}
	keys := cmd.Flags().Int("keys", 1, "stop when the home has enough for `N` keys")
	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error {
		if most := member.MaxPrimes / member.PrimesPerKey; *keys < 0 || *keys > most {
			return ui.Fail(ui.Usage, "--keys lies between 0 and %d, not at %d", most, *keys)
		}
		m, err := h.OpenOrCreate(ctx)
		if err != nil {
			return err
		}
		if err := m.FindPrimes(ctx, *keys*member.PrimesPerKey, show.Work(u)); err != nil {
			return err
		}
		stock, err := m.Primes()
		if err == nil {
			e := primesFields{Primes: stock, Keys: stock / member.PrimesPerKey}
			u.Result(ui.NewEvent("primes", e, fmt.Sprintf("Safe primes in stock: %d. Keys that they are enough for: %d.", e.Primes, e.Keys)))
		}
		return err
	})
	return cmd
}

type primesFields struct {
	Primes int `json:"primes"`
	Keys   int `json:"keys"`
}
