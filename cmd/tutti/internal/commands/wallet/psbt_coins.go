package wallet

import (
	"context"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/btcwallet"
	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
)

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
