package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/scheme/musig2"
)

func (a *app) musig2Command() *cobra.Command {
	const example = `  tutti musig2 aggregate KEY1 KEY2 KEY3
  tutti musig2 aggregate --sort --json $(cat keys.txt)`
	aggregate := &cobra.Command{
		Use:   "aggregate [--sort] KEY...",
		Short: "Compute the group key of some public keys",
		Long: `Compute the MuSig2 (BIP-327) key of compressed public keys, 33 bytes each in hex.
Their order changes the result; with --sort it does not. The Taproot key is the
group key tweaked for spending by key path only. Both are x-only.`,
		Example:           example,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	sort := aggregate.Flags().Bool("sort", false, "sort the keys first, as BIP-327's KeySort does")
	aggregate.RunE = a.action(func(_ context.Context, args []string) error { return a.musig2Aggregate(args, *sort) })
	return withSubcommands(&cobra.Command{Use: "musig2", Short: "Work with MuSig2 public keys", Example: example}, aggregate)
}

func (a *app) musig2Aggregate(args []string, sort bool) error {
	keys, err := parseCompressedKeys(args)
	if err != nil {
		return err
	}
	// Aggregate in the order given first, so that an error counts as the user does.
	group, err := musig2.AggregateKeys(keys)
	if bad, ok := errors.AsType[*musig2.ContributionError](err); ok && len(bad.Signers) > 0 {
		return fail(classUsage, "key %d is not a public key: %w", bad.Signers[0]+1, bad.Err).withHint("ask its owner for it again")
	}
	if err == nil && sort {
		group, err = musig2.AggregateKeys(musig2.SortKeys(keys))
	}
	if err != nil {
		return fail(classUsage, "these keys have no group key: %w", err)
	}
	taproot, err := group.TweakTaproot(nil)
	if err != nil {
		return fail(classUsage, "these keys have no Taproot key: %w", err)
	}
	publicKey, taprootKey := group.XOnly(), taproot.XOnly()
	a.out.result(aggregateEvent{PublicKey: publicKey[:], TaprootKey: taprootKey[:]})
	return nil
}

func parseCompressedKeys(args []string) ([]musig2.PublicKey, error) {
	const hint = "give each key as one argument in compressed form: 02 or 03, then 32 bytes, in hex"
	if len(args) == 0 {
		return nil, fail(classUsage, "no keys were given").withHint(hint)
	}
	keys := make([]musig2.PublicKey, len(args))
	for i, arg := range args {
		key, err := parseHex(fmt.Sprint("key ", i+1), arg)
		switch {
		case err != nil:
			return nil, err
		case len(key) == 32:
			return nil, fail(classUsage, "key %d has 32 bytes, not 33: it looks like an x-only key", i+1).withHint(hint)
		case len(key) != len(keys[i]):
			return nil, fail(classUsage, "key %d has %d bytes, not 33", i+1, len(key)).withHint(hint)
		}
		keys[i] = musig2.PublicKey(key)
	}
	return keys, nil
}

type aggregateEvent struct {
	PublicKey  hexBytes `json:"public_key"`
	TaprootKey hexBytes `json:"taproot_key"`
}

func (aggregateEvent) kind() string { return "aggregate" }

func (e aggregateEvent) human() string {
	return fmt.Sprintf("public key:  %s\ntaproot key: %s", e.PublicKey, e.TaprootKey)
}
