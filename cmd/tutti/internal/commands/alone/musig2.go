package alone

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/scheme/musig2"
)

func musig2Command(u *ui.UI) *cobra.Command {
	const example = `  tutti musig2 aggregate KEY1 KEY2 KEY3
  tutti musig2 aggregate --sort --json $(cat keys.txt)`
	aggregate := &cobra.Command{
		Use:   "aggregate [--sort] KEY...",
		Short: "Compute the group key of some public keys",
		Long: `Compute the MuSig2 (BIP-327) key of compressed public keys, 33 bytes each in hex.
Their order changes the result; with --sort it does not. The Taproot key is the
group key tweaked for spending by key path only. Both are x-only.`,
		Example: example,
		Args:    cobra.ArbitraryArgs,
	}
	sort := aggregate.Flags().Bool("sort", false, "sort the keys first, as BIP-327's KeySort does")
	aggregate.RunE = cmdline.Action(func(_ context.Context, args []string) error { return musig2Aggregate(u, args, *sort) })
	return cmdline.WithSubcommands(&cobra.Command{Use: "musig2", Short: "Work with MuSig2 public keys", Example: example}, aggregate)
}

func musig2Aggregate(u *ui.UI, args []string, sort bool) error {
	keys, err := parseCompressedKeys(args)
	if err != nil {
		return err
	}
	// Aggregate in the order given first, so that an error counts as the user does.
	group, err := musig2.AggregateKeys(keys)
	if bad, ok := errors.AsType[*musig2.ContributionError](err); ok && len(bad.Signers) > 0 {
		return ui.Fail(ui.Usage, "key %d is not a public key: %w", bad.Signers[0]+1, bad.Err).WithHint("ask its owner for it again")
	}
	if err == nil && sort {
		group, err = musig2.AggregateKeys(musig2.SortKeys(keys))
	}
	if err != nil {
		return ui.Fail(ui.Usage, "these keys have no group key: %w", err)
	}
	taproot, err := group.TweakTaproot(nil)
	if err != nil {
		return ui.Fail(ui.Usage, "these keys have no Taproot key: %w", err)
	}
	publicKey, taprootKey := fmt.Sprintf("%x", group.XOnly()), fmt.Sprintf("%x", taproot.XOnly())
	u.Result(ui.NewEvent("aggregate", ui.Fields{"public_key": publicKey, "taproot_key": taprootKey}, "public key:  "+publicKey+"\ntaproot key: "+taprootKey))
	return nil
}

func parseCompressedKeys(args []string) ([]musig2.PublicKey, error) {
	const hint = "give each key as one argument in compressed form: 02 or 03, then 32 bytes, in hex"
	if len(args) == 0 {
		return nil, ui.Fail(ui.Usage, "no keys were given").WithHint(hint)
	}
	keys := make([]musig2.PublicKey, len(args))
	for i, arg := range args {
		key, err := cmdline.ParseHex(fmt.Sprint("key ", i+1), arg)
		switch {
		case err != nil:
			return nil, err
		case len(key) == 32:
			return nil, ui.Fail(ui.Usage, "key %d has 32 bytes, not 33: it looks like an x-only key", i+1).WithHint(hint)
		case len(key) != len(keys[i]):
			return nil, ui.Fail(ui.Usage, "key %d has %d bytes, not 33", i+1, len(key)).WithHint(hint)
		}
		keys[i] = musig2.PublicKey(key)
	}
	return keys, nil
}
