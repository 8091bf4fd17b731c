package wallet

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/btcwallet"
	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func psbtCommand(u *ui.UI, h *local.Home) *cobra.Command {
	return cmdline.WithSubcommands(&cobra.Command{
		Use:   "psbt",
		Short: "Create or finalise a Bitcoin PSBT, without another wallet",
		Example: `  tutti psbt create wallet --funding deposit.hex --to ADDRESS=0.01btc --fee-rate 2 --out spend.psbt
  tutti psbt finalize --psbt signed.psbt`,
	}, psbtCreateCommand(u, h), psbtFinalizeCommand(u))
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

// draftFlags hold numbers as text, since a number flag would take 010 for 8.
type draftFlags struct {
	wallet                                             *btcwallet.Flags
	fundings, coins, payments                          []string
	feeRate, changeIndex, leaf, way, lockTime, version string
}

func psbtCreateCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create KEY --funding FILE --to ADDRESS=AMOUNT --fee-rate N",
		Short: "Make a PSBT from a wallet's coins and recipients",
		Long: `Make a PSBT that spends all the coins given, and print it in base64. What the
payments and the fee leave returns as change. With --descriptor it needs no KEY.

Tutti reads no blockchain. Get the transactions that paid the wallet, in hex,
from your node or a block explorer. An amount always has its unit: btc or sat.`,
		Example: `  tutti psbt create wallet --funding deposit.hex --to ADDRESS=0.01btc --fee-rate 2 --out spend.psbt
  tutti psbt create wallet --coin TXID:1:50000sat:0/7 --to ADDRESS=rest --fee-rate 1.5
  tutti psbt create --descriptor @wallet.txt --leaf 1 --funding deposit.hex --to ADDRESS=rest --fee-rate 2`,
		Args: cobra.MaximumNArgs(1),
	}
	f, flags := &draftFlags{wallet: btcwallet.AddFlags(u, cmd)}, cmd.Flags()
	flags.StringArrayVar(&f.fundings, "funding", nil, "spend what the transaction in this `FILE` pays to the wallet; may be repeated")
	flags.StringArrayVar(&f.coins, "coin", nil, "spend the Taproot coin `TXID:OUTPUT:AMOUNT:BRANCH/INDEX`; may be repeated")
	flags.StringArrayVar(&f.payments, "to", nil, "pay `ADDRESS=AMOUNT`, such as 0.01btc, 1500sat or rest; may be repeated")
	flags.StringVar(&f.feeRate, "fee-rate", "", "pay `N` satoshis per virtual byte")
	flags.StringVar(&f.changeIndex, "change-index", "", "send change to address `N` of branch 1, below 1000 (default: one above the coins' highest, and 0 after 999)")
	flags.StringVar(&f.leaf, "leaf", "0", "set the locks and the fee for the descriptor's script `N`, counted from 1; 0 is the key path")
	flags.StringVar(&f.way, "way", "1", "of a script's ways to spend, which differ in their locks, take number `N`; the shortest delay is first")
	flags.StringVar(&f.lockTime, "locktime", "0", "be valid only after this block height or Unix time `N`")
	flags.StringVar(&f.version, "psbt-version", "0", "write a PSBT of version `N`: 0 or 2")
	out := flags.String("out", "", "also write the PSBT to a new `FILE`")
	cmdline.Complete(cmd, "psbt-version", "0", "2")
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		switch {
		case len(args) == 0 && !flags.Changed("descriptor"):
			return ui.Fail(ui.Usage, "tutti psbt create takes a KEY name, or a --descriptor")
		case len(f.fundings)+len(f.coins) == 0 || len(f.payments) == 0 || f.feeRate == "":
			return ui.Fail(ui.Usage, "a transaction needs coins, a recipient and a fee").WithHint("give --funding or --coin, --to and --fee-rate")
		}
		if err := files.CheckNew("--out", *out); err != nil {
			return err
		}
		draft, err := readDraft(ctx, u, h, f, args)
		if err != nil {
			return err
		}
		packet, err := bitcoin.Create(draft)
		if err != nil {
			return ui.Fail(ui.Usage, "%w", err)
		}
		encoded := base64.StdEncoding.EncodeToString(packet)
		u.Result(ui.NewEvent("psbt", ui.Fields{"psbt": encoded}, encoded))
		return files.WriteNew("--out", *out, []byte(encoded+"\n"))
	})
	return cmd
}

func readDraft(ctx context.Context, u *ui.UI, h *local.Home, f *draftFlags, args []string) (d bitcoin.Draft, err error) {
	if err := f.parse(&d); err != nil {
		return d, err
	}
	name, key, err := walletKey(ctx, h, args, true)
	if err != nil {
		return d, err
	}
	if d.Descriptor, d.Network, err = f.wallet.Read(ctx, key); err != nil {
		return d, err
	}
	if _, err := btcwallet.CheckedOutput(d.Descriptor, d.Network, name, key, 0, 0); err != nil {
		return d, err
	}
	for _, path := range f.fundings {
		coins, err := readFunding(ctx, u, path, d)
		if err != nil {
			return d, err
		}
		d.Coins = append(d.Coins, coins...)
	}
	if d.ChangeIndex, err = f.chooseChangeIndex(d); err == nil && key != nil && f.wallet.HasDescriptor() {
		err = btcwallet.Remember(ctx, u, h, name, key, d.Descriptor)
	}
	return d, err
}

func (f *draftFlags) chooseChangeIndex(d bitcoin.Draft) (index uint32, err error) {
	if f.changeIndex != "" {
		if index, err = btcwallet.ParseCount("--change-index", f.changeIndex); index >= descriptor.SearchRange {
			err = ui.Fail(ui.Usage, "--change-index: a wallet is searched only below %d, so change at %d would not be found", descriptor.SearchRange, index)
		}
		return index, err
	}
	if d.Descriptor.Ranged() {
		for _, coin := range d.Coins {
			index = max(index, coin.Index+1)
		}
	}
	return index % descriptor.SearchRange, nil
}

func (f *draftFlags) parse(d *bitcoin.Draft) (err error) {
	for _, typed := range f.coins {
		coin, err := parseCoin(typed)
		if err != nil {
			return ui.Fail(ui.Usage, "--coin %s: %w", text.Quote(typed), err)
		}
		d.Coins = append(d.Coins, coin)
	}
	for _, typed := range f.payments {
		payment, err := parsePayment(typed)
		if err != nil {
			return ui.Fail(ui.Usage, "--to: %w", err)
		}
		d.Payments = append(d.Payments, payment)
	}
	if d.FeeRate, err = bitcoin.ParseFeeRate(f.feeRate); err != nil {
		return ui.Fail(ui.Usage, "--fee-rate: %w", err)
	}
	lockTime, err := strconv.ParseUint(text.Trim(f.lockTime), 10, 32)
	if err != nil {
		return ui.Fail(ui.Usage, "--locktime: %s is no block height or Unix time", text.Quote(f.lockTime))
	}
	leaf, err := btcwallet.ParseCount("--leaf", f.leaf)
	if err != nil {
		return err
	}
	way, err := btcwallet.ParseCount("--way", f.way)
	if err != nil {
		return err
	}
	d.LockTime, d.LeafNumber, d.Way = uint32(lockTime), int(leaf), int(way)
	d.Version, err = btcwallet.ParseCount("--psbt-version", f.version)
	return err
}

func parsePayment(typed string) (payment bitcoin.Payment, err error) {
	address, amount, ok := strings.Cut(typed, "=")
	if !ok || strings.Contains(address, "?") {
		return payment, errors.New("write it as ADDRESS=AMOUNT")
	}
	payment = bitcoin.Payment{Address: text.Trim(address), Amount: bitcoin.Rest}
	if !strings.EqualFold(text.Trim(amount), "rest") {
		payment.Amount, err = bitcoin.ParseAmount(amount)
	}
	return payment, err
}

func parseCoin(typed string) (coin bitcoin.Coin, err error) {
	parts := strings.Split(typed, ":")
	if len(parts) != 4 || strings.Count(parts[3], "/") != 1 {
		return coin, errors.New("write it as TXID:OUTPUT:AMOUNT:BRANCH/INDEX")
	}
	id, err := text.ParseHex(parts[0])
	if err != nil || len(id) != 32 {
		return coin, errors.New("a transaction's id has 64 hex digits")
	}
	coin.TxID = hex.EncodeToString(id)
	branch, index, _ := strings.Cut(parts[3], "/")
	var numbers [3]uint32
	for i, number := range []string{parts[1], branch, index} {
		if numbers[i], err = btcwallet.ParseCount([]string{"its output", "its branch", "its index"}[i], number); err != nil {
			return coin, err
		}
	}
	coin.Output, coin.Branch, coin.Index = numbers[0], int(numbers[1]), numbers[2]
	coin.Amount, err = bitcoin.ParseAmount(parts[2])
	return coin, err
}

func readFunding(ctx context.Context, u *ui.UI, path string, d bitcoin.Draft) ([]bitcoin.Coin, error) {
	flag := "--funding " + path
	typed, err := files.ReadText(ctx, u, "--funding", path, psbt.MaxTextSize)
	if err != nil {
		return nil, err
	}
	raw, err := cmdline.ParseHex(flag, typed)
	if err != nil {
		return nil, err
	}
	if _, err := psbt.ParseTransaction(raw); err != nil {
		return nil, ui.Fail(ui.Usage, "%s: %w", flag, err).WithHint("give the whole transaction in hex, not its id")
	}
	coins, err := bitcoin.FindCoins(d.Descriptor, d.Network, raw)
	switch {
	case err != nil:
		return nil, ui.Fail(ui.Usage, "%s: %w", flag, err)
	case len(coins) == 0:
		return nil, ui.Fail(ui.Usage, "%s pays nothing to the wallet's first addresses", flag).WithHint("check --descriptor, or name the coin with --coin")
	}
	return coins, nil
}
