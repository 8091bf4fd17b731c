package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
)

func (a *app) refreshCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refresh KEY",
		Short: "Give every member a new share of the same key",
		Long: `Replace all shares, so that one stolen before and one stolen after do not fit
together. Every other member runs tutti approve. The public key stays the same.

Old backups still hold old shares, and a quorum of those still makes the key.
Afterwards, make new backups and destroy the old ones.`,
		Example:           "  tutti refresh treasury",
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addGroupFlags(cmd)
	flags.addExpires(cmd, "proposal")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		return a.renew(ctx, flags, func(m *member.Member, options member.Options) (*member.Key, error) {
			return m.Refresh(ctx, args[0], options)
		})
	})
	return cmd
}

func (a *app) reshareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reshare KEY",
		Short: "Change a key's members, threshold or ECDSA scheme, and keep the key",
		Long: `Move the key to a changed group, all or nothing. Members who stay run tutti
approve, and answer its question or name the request; newcomers run tutti join with
the invite. A member who is removed is needed only if too few others are left for
a quorum of the old group.

To repair a lost or outdated share, remove and add the same name.

This revokes nothing: a quorum of old shares, or of old backups, still makes the
key. If you distrust that many old members, move to a new key.`,
		Example: `  tutti reshare treasury --remove alice --add dave
  tutti reshare treasury --add dave=IDENTITY --threshold 3 --yes
  tutti reshare treasury --remove carol --add carol`,
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var change member.Change
	remove := cmd.Flags().StringArray("remove", nil, "members who leave, as `NAME,...`")
	add := cmd.Flags().StringArray("add", nil, "newcomers, as `NAME=IDENTITY,...`; with a NAME alone, all members confirm the roster")
	cmd.Flags().IntVar(&change.Threshold, "threshold", 0, "how many members must sign from now on, `T` (default: unchanged)")
	scheme := cmd.Flags().String("scheme", "", "move an ECDSA key to this ECDSA `SCHEME` (default: unchanged)")
	completeFlag(cmd, "scheme", ecdsaSchemes()...)
	for _, name := range []string{"remove", "add", "threshold"} {
		completeFlag(cmd, name)
	}
	flags := addGroupFlags(cmd)
	flags.addExpires(cmd, "proposal")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) (err error) {
		if cmd.Flags().Changed("threshold") && change.Threshold == 0 {
			return errZeroThreshold()
		}
		if change.Scheme = strings.ToLower(text.Trim(*scheme)); change.Scheme == "" && cmd.Flags().Changed("scheme") {
			return fail(classUsage, "--scheme is empty").withHint("leave the flag out to keep the scheme")
		}
		change.Remove = splitList(*remove)
		if change.Add, err = parsePeers("--add", *add); err != nil {
			return err
		}
		if err := a.mustConfirm("the roster"); err != nil && len(change.Add) > 0 && !flags.detach {
			return err
		}
		return a.renew(ctx, flags, func(m *member.Member, options member.Options) (*member.Key, error) {
			return m.Reshare(ctx, args[0], change, options)
		})
	})
	return cmd
}

func (a *app) renew(ctx context.Context, flags *groupFlags, do func(*member.Member, member.Options) (*member.Key, error)) error {
	m, err := a.openHome(ctx)
	if err != nil {
		return err
	}
	options := a.options(flags)
	options.Trace.Request = func(r member.Request) {
		a.out.progress("The other members run: %s", commandLine([]string{"approve", r.Key, "--request", r.ID}))
		if a.out.json {
			a.out.result(requestEventOf(r))
		}
	}
	key, err := do(m, options)
	if err == nil {
		a.showResult(&member.Result{Key: key})
	}
	return err
}
