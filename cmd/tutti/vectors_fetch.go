package main

import (
	"context"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
)

func (a *app) vectorsFetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch",
		Short: "Download the official test vectors into your cache",
		Long: `Download the official test vectors, at pinned commits, into your cache. Every
file must match its pinned SHA-256 sum, so a mirror need not be trusted. Files
that are already there and intact are not downloaded again.`,
		Example: `  tutti vectors fetch
  tutti vectors fetch --mirror https://mirror.example/github`,
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	mirror := cmd.Flags().String("mirror", vectors.Upstream, "the base `URL`, which serves OWNER/REPOSITORY/COMMIT/PATH")
	completeFlag(cmd, "mirror")
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error { return a.vectorsFetch(ctx, *mirror) })
	return cmd
}

func (a *app) vectorsFetch(ctx context.Context, mirror string) error {
	base, err := url.Parse(mirror)
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return fail(classUsage, "--mirror is not a web address").withHint("start it with https:// or http://")
	}
	dir, err := vectors.CacheDir()
	if err != nil {
		return err
	}
	a.out.progress("Fetching the test vectors from %s", base.Redacted())
	written, err := vectors.Fetch(ctx, mirror, dir)
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fail(classLocal, "%w", err).withHint("try again, or use another source with --mirror")
	}
	a.out.progress("The vectors are in %s (%d files downloaded). Next: tutti vectors run", dir, len(written))
	return nil
}
