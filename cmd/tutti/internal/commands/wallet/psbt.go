package wallet

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/btcwallet"
	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/payload/bitcoin"
)

func psbtCommand(u *ui.UI, h *local.Home) *cobra.Command {
	return cmdline.WithSubcommands(&cobra.Command{
		Use:   "psbt",
		Short: "Create, bump or finalise a Bitcoin PSBT, without another wallet",
		Example: `  tutti psbt create wallet --funding deposit.hex --to ADDRESS=0.01btc --fee-rate 2 --out spend.psbt
  tutti psbt bump wallet --psbt spend.psbt --fee-rate 10 --out faster.psbt
  tutti psbt finalize --psbt signed.psbt`,
	}, psbtCreateCommand(u, h), psbtBumpCommand(u, h), psbtFinalizeCommand(u))
}

func psbtFinalizeCommand(u *ui.UI) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "finalize --psbt FILE",
		Short: "Turn a PSBT with enough signatures into a transaction",
		Long: `Check the signatures in a PSBT, and print the transaction in hex, ready to broadcast.
If an input is not ready, say which and exit with code 1. It needs no home.

tutti sign does this itself. Use it when another wallet has signed last.`,
		Example: "  tutti psbt finalize --psbt signed.psbt --out spend.hex",
		Args:    cobra.NoArgs,
	}
	path := cmd.Flags().String("psbt", "", "the PSBT is in this `FILE`: binary, base64 or hex")
	out := cmd.Flags().String("out", "", "also write the transaction to a new `FILE`")
	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error {
		if *path == "" {
			return ui.Fail(ui.Usage, "there is no PSBT to finalise").WithHint("give it as --psbt FILE")
		}
		packet, err := btcwallet.ReadPSBT(ctx, u, *path)
		if err := cmp.Or(err, files.CheckNew("--out", *out)); err != nil {
			return err
		}
		output, err := bitcoin.Finalize(packet.Bytes())
		if err != nil {
			return ui.Fail(ui.Usage, "--psbt: %w", err)
		}
		if reason, ok := output.Fields["incomplete"]; ok {
			return ui.Fail(ui.Refused, "the transaction is not complete: %s", reason).WithHint("pass the PSBT to whoever signs that input")
		}
		u.Result(show.Signed(output))
		return files.WriteNew("--out", *out, []byte(output.Text+"\n"))
	})
	return cmd
}
