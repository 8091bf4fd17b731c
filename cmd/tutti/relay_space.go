package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/relay/server"
)

// addStoreFlags returns the function that finds a running relay's folder.
func (a *app) addStoreFlags(cmd *cobra.Command) func() (string, error) {
	dir := cmd.Flags().String("dir", "", "the running relay's `DIR` (default: relay-4222 in the home)")
	path := cmd.Flags().String("config", "", "the relay is hosted by the service with this `FILE`")
	cmd.MarkFlagsMutuallyExclusive("dir", "config")
	must(cmd.MarkFlagDirname("dir"))
	return func() (string, error) {
		switch {
		case *dir != "":
			return *dir, nil
		case *path == "":
			return a.defaultRelayDir(server.DefaultListen)
		}
		config, err := a.loadServiceConfig(*path)
		if err != nil {
			return "", fail(classUsage, "%w", err).withHint("--dir works without the file: it is relay in the service's state folder")
		}
		return config.RelayDir(), nil
	}
}

func (a *app) relayEnlargeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enlarge --gib N",
		Short: "Give a running relay more room for messages",
		Long: `Give a running relay more room for messages. Run it on the relay's host, as its
user; in a cluster, on any one host. The new size lasts across restarts.`,
		Example:           "  tutti relay enlarge --gib 4 --dir ./relay\n  tutti relay enlarge --gib 4 --config tutti.toml",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	findDir := a.addStoreFlags(cmd)
	gib := cmd.Flags().Uint32("gib", 0, "the new size, `N` GiB in all")
	completeFlag(cmd, "gib")
	must(cmd.MarkFlagRequired("gib"))
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		dir, err := findDir()
		if err != nil {
			return err
		}
		return a.showSpace(server.Enlarge(ctx, dir, int64(*gib)<<30))
	})
	return cmd
}

func (a *app) relayPurgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "purge --older-than DURATION",
		Short: "Delete a running relay's old messages",
		Long: `Delete a running relay's old messages, as if they had expired. Run it on the
relay's host, as its user; in a cluster, on any one host.

A saved task sends its messages again with tutti resume. A member that has
finished, or that waits without --detach, does not, so an open request that is
older than DURATION may have to be made again. No key is lost.`,
		Example:           "  tutti relay purge --older-than 24h --dir ./relay\n  tutti relay purge --older-than 0 --config tutti.toml",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	findDir := a.addStoreFlags(cmd)
	age := cmd.Flags().Duration("older-than", 0, "keep the messages of the last `DURATION`; 0 keeps none")
	completeFlag(cmd, "older-than", "1h", "24h")
	must(cmd.MarkFlagRequired("older-than"))
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		if *age < 0 {
			return fail(classUsage, "--older-than may not be negative").withHint("24h keeps the last day's messages")
		}
		dir, err := findDir()
		if err != nil {
			return err
		}
		return a.showSpace(server.Purge(ctx, dir, time.Now().Add(-*age)))
	})
	return cmd
}

func (a *app) showSpace(space server.Space, err error) error {
	switch {
	case errors.Is(err, server.ErrNotRunning):
		return fail(classUsage, "%w", err).withHint("give the --dir of a running tutti relay, or the --config of a running tutti serve")
	case errors.Is(err, server.ErrSmaller):
		return fail(classUsage, "%w", err).withHint("--gib is the new size in all; tutti relay purge frees the disk")
	case err == nil:
		a.out.result(relaySpaceEvent(space))
	}
	return err
}

type relaySpaceEvent struct {
	Used  int64 `json:"used"`
	Limit int64 `json:"limit"`
}

func (relaySpaceEvent) kind() string { return "relay_space" }

func (e relaySpaceEvent) human() string {
	return fmt.Sprintf("The relay holds %.1f MiB of its %.1f MiB.", float64(e.Used)/(1<<20), float64(e.Limit)/(1<<20))
}
