package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
)

func (a *app) keysCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "keys",
		Short:             "List the keys that this home has a share of",
		Example:           "  tutti keys\n  tutti keys --home ./alice --json",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.memberAction(func(ctx context.Context, _ []string) error {
			_, _, err := a.listKeys(ctx)
			return err
		}),
	}
}

// listKeys prints the keys. It returns no member where there is no home yet.
func (a *app) listKeys(ctx context.Context) (*member.Member, []member.Key, error) {
	m, err := a.openHome(ctx)
	var keys []member.Key
	if err == nil {
		keys, err = m.Keys()
	}
	for _, key := range keys {
		a.out.result(keyEventOf(key))
	}
	if len(keys) == 0 && (err == nil || errors.Is(err, member.ErrNoHome)) {
		dir, _ := a.homeDir()
		a.out.progress("%s has no keys. Make one with tutti create or tutti join.", dir)
		err = nil
	}
	return m, keys, err
}

type identityEvent struct {
	Identity hexBytes `json:"identity"`
}

func (identityEvent) kind() string    { return "identity" }
func (e identityEvent) human() string { return e.Identity.String() }

func (a *app) identityCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "identity",
		Short: "Print this home's public identity",
		Long: `Print the public key by which other members know this home, making the home if
there is none. Others can pin it with --expect when they create or join a group.`,
		Example:           "  tutti identity",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.memberAction(func(ctx context.Context, _ []string) error {
			m, err := a.openOrCreateHome(ctx)
			if err == nil {
				identity := m.Identity()
				a.out.result(identityEvent{identity[:]})
			}
			return err
		}),
	}
}
