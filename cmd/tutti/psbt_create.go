package main

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// draftFlags hold numbers as text, since a number flag would take 010 for 8.
type draftFlags struct {
	wallet                                        *walletFlags
	fundings, coins, payments                     []string
	feeRate, changeIndex, leaf, lockTime, version string
}

func (a *app) psbtCreateCommand() *cobra.Command {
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
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f, flags := &draftFlags{wallet: a.addWalletFlags(cmd)}, cmd.Flags()
	flags.StringArrayVar(&f.fundings, "funding", nil, "spend what the transaction in this `FILE` pays to the wallet; may be repeated")
	flags.StringArrayVar(&f.coins, "coin", nil, "spend the Taproot coin `TXID:OUTPUT:AMOUNT:BRANCH/INDEX`; may be repeated")
	flags.StringArrayVar(&f.payments, "to", nil, "pay `ADDRESS=AMOUNT`, such as 0.01btc, 1500sat or rest; may be repeated")
	flags.StringVar(&f.feeRate, "fee-rate", "", "pay `N` satoshis per virtual byte")
	flags.StringVar(&f.changeIndex, "change-index", "", "send change to address `N` of branch 1, below 1000 (default: one above the coins' highest, and 0 after 999)")
	flags.StringVar(&f.leaf, "leaf", "0", "set the locks and the fee for the descriptor's script `N`, counted from 1; 0 is the key path")
	flags.StringVar(&f.lockTime, "locktime", "0", "be valid only after this block height or Unix time `N`")
	flags.StringVar(&f.version, "psbt-version", "0", "write a PSBT of version `N`: 0 or 2")
	out := flags.String("out", "", "also write the PSBT to a new `FILE`")
	for _, name := range []string{"coin", "to", "fee-rate", "change-index", "leaf", "locktime"} {
		completeFlag(cmd, name)
	}
	completeFlag(cmd, "psbt-version", "0", "2")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		switch {
		case len(args) == 0 && !flags.Changed("descriptor"):
			return fail(classUsage, "tutti psbt create takes a KEY name, or a --descriptor")
		case len(f.fundings)+len(f.coins) == 0 || len(f.payments) == 0 || f.feeRate == "":
			return fail(classUsage, "a transaction needs coins, a recipient and a fee").withHint("give --funding or --coin, --to and --fee-rate")
		}
		if err := checkNewFile("--out", *out); err != nil {
			return err
		}
		draft, err := a.readDraft(ctx, f, args)
		if err != nil {
			return err
		}
		packet, err := bitcoin.Create(draft)
		if err != nil {
			return fail(classUsage, "%w", err)
		}
		encoded := base64.StdEncoding.EncodeToString(packet)
		a.out.result(psbtEvent{encoded})
		return writeNewFile("--out", *out, []byte(encoded+"\n"))
	})
	return cmd
}

type psbtEvent struct {
	PSBT string `json:"psbt"`
}

func (psbtEvent) kind() string    { return "psbt" }
func (e psbtEvent) human() string { return e.PSBT }

func (a *app) readDraft(ctx context.Context, f *draftFlags, args []string) (d bitcoin.Draft, err error) {
	if err := f.parse(&d); err != nil {
		return d, err
	}
	name, key, err := a.walletKey(ctx, args, true)
	if err != nil {
		return d, err
	}
	if d.Descriptor, d.Network, err = f.wallet.read(ctx, key); err != nil {
		return d, err
	}
	if _, err := checkedOutput(d.Descriptor, d.Network, name, key, 0, 0); err != nil {
		return d, err
	}
	for _, path := range f.fundings {
		coins, err := a.readFunding(ctx, path, d)
		if err != nil {
			return d, err
		}
		d.Coins = append(d.Coins, coins...)
	}
	if d.ChangeIndex, err = f.chooseChangeIndex(d); err == nil && key != nil && f.wallet.hasDescriptor() {
		err = a.rememberWallet(ctx, name, key, d.Descriptor)
	}
	return d, err
}

func (f *draftFlags) chooseChangeIndex(d bitcoin.Draft) (index uint32, err error) {
	if f.changeIndex != "" {
		if index, err = parseCount("--change-index", f.changeIndex); index >= descriptor.SearchRange {
			err = fail(classUsage, "--change-index: a wallet is searched only below %d, so change at %d would not be found", descriptor.SearchRange, index)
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
			return fail(classUsage, "--coin %s: %w", text.Quote(typed), err)
		}
		d.Coins = append(d.Coins, coin)
	}
	for _, typed := range f.payments {
		payment, err := parsePayment(typed)
		if err != nil {
			return fail(classUsage, "--to: %w", err)
		}
		d.Payments = append(d.Payments, payment)
	}
	if d.FeeRate, err = bitcoin.ParseFeeRate(f.feeRate); err != nil {
		return fail(classUsage, "--fee-rate: %w", err)
	}
	lockTime, err := strconv.ParseUint(text.Trim(f.lockTime), 10, 32)
	if err != nil {
		return fail(classUsage, "--locktime: %s is no block height or Unix time", text.Quote(f.lockTime))
	}
	leaf, err := parseCount("--leaf", f.leaf)
	if err != nil {
		return err
	}
	d.LockTime, d.LeafNumber = uint32(lockTime), int(leaf)
	d.Version, err = parseCount("--psbt-version", f.version)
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
		if numbers[i], err = parseCount([]string{"its output", "its branch", "its index"}[i], number); err != nil {
			return coin, err
		}
	}
	coin.Output, coin.Branch, coin.Index = numbers[0], int(numbers[1]), numbers[2]
	coin.Amount, err = bitcoin.ParseAmount(parts[2])
	return coin, err
}

func (a *app) readFunding(ctx context.Context, path string, d bitcoin.Draft) ([]bitcoin.Coin, error) {
	flag := "--funding " + path
	typed, err := a.readText(ctx, "--funding", path, psbt.MaxTextSize)
	if err != nil {
		return nil, err
	}
	raw, err := parseHex(flag, typed)
	if err != nil {
		return nil, err
	}
	if _, err := psbt.ParseTransaction(raw); err != nil {
		return nil, fail(classUsage, "%s: %w", flag, err).withHint("give the whole transaction in hex, not its id")
	}
	coins, err := bitcoin.FindCoins(d.Descriptor, d.Network, raw)
	switch {
	case err != nil:
		return nil, fail(classUsage, "%s: %w", flag, err)
	case len(coins) == 0:
		return nil, fail(classUsage, "%s pays nothing to the wallet's first addresses", flag).withHint("check --descriptor, or name the coin with --coin")
	}
	return coins, nil
}
