// Generate records the runs of package recorded. It takes about a minute of a quiet core.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/selfcheck/compare"
	"github.com/tutti/tutti/lab/internal/recorded"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	var runs recorded.Runs
	for _, size := range [][2]int{{2, 2}, {2, 3}, {3, 3}, {4, 4}} {
		for _, scheme := range []string{compare.MuSig2, "frost-bip340", "frost-ed25519", compare.DKLs, compare.Lindell, compare.CGGMP} {
			err := add(&runs, scheme, compare.Options{Threshold: size[0], Members: size[1]})
			if _, unfit := errors.AsType[*compare.UnfitError](err); err != nil && !unfit {
				log.Fatal(err)
			}
		}
	}
	if err := os.WriteFile(os.Args[1], wire.Marshal(runs), 0o644); err != nil {
		log.Fatal(err)
	}
}

// largestRace is the most members that the race offers, and so needs keys for.
const largestRace = 3

func add(runs *recorded.Runs, scheme string, options compare.Options) (err error) {
	if scheme == compare.Lindell || scheme == compare.CGGMP {
		if options.Key, err = compare.NewKey(context.Background(), scheme, options); err != nil {
			return err
		}
		if options.Members <= largestRace {
			runs.Keys = append(runs.Keys, recorded.Key{Scheme: scheme, Threshold: options.Threshold, Members: options.Members, Key: *options.Key})
		}
	}
	if options.Threshold < options.Members {
		return nil
	}
	results, err := compare.Run(context.Background(), scheme, options)
	for _, r := range results {
		runs.Signings = append(runs.Signings, recorded.Signing{Scheme: scheme, Variant: r.Variant, Signers: options.Threshold, Trace: r.Sign})
	}
	return err
}
