package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share/derive"
)

func (a *app) participantCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "participant [NAME]",
		Short: "Make or show a key of your own for a musig() descriptor",
		Long: `Print the xpub of a key that you hold alone, to put beside other wallets' keys in
a musig() descriptor. It signs only through tutti cosign. Without NAME, list all.

With --descriptor, check that the key is a participant there, and remember that
wallet. Do so before anyone pays to it, and then make a backup.`,
		Example:           "  tutti participant joint --new --network testnet\n  tutti participant joint --descriptor @wallet.txt --network testnet",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	isNew := cmd.Flags().Bool("new", false, "make the key")
	wallet := a.addWalletFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("new", "descriptor")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		network, err := wallet.readNetwork()
		if err != nil {
			return err
		}
		if len(args) == 0 && (*isNew || wallet.hasDescriptor()) {
			return fail(classUsage, "--new and --descriptor need the NAME of a key")
		}
		participants, err := a.participants(ctx, args, *isNew)
		if err == nil && wallet.hasDescriptor() {
			err = wallet.checkParticipant(ctx, participants[0])
		}
		if err != nil {
			return err
		}
		for _, p := range participants {
			xpub, err := descriptor.KeyExpression(p.Key, network)
			if err != nil {
				return err
			}
			a.out.result(participantEvent{Name: p.Name, XPub: xpub, PublicKey: p.Key.PublicKey, BackedUp: p.BackedUp, named: len(args) == 1})
		}
		a.warnOfParticipants(participants)
		return nil
	})
	return cmd
}

func (a *app) warnOfParticipants(participants []member.Participant) {
	for _, p := range participants {
		if !p.BackedUp {
			a.out.progress("%s has no backup, and with MuSig2 one lost key loses the funds. Run: %s", p.Name, a.command("backup", "FILE"))
		}
	}
}

// showParticipants lists participant keys among a home's other keys.
func (a *app) showParticipants(participants ...member.Participant) {
	for _, p := range participants {
		xpub, _ := derive.XPub(p.Key.PublicKey, p.Key.ChainCode) // the key is computed from its secret
		a.out.result(participantEvent{Name: p.Name, XPub: xpub, PublicKey: p.Key.PublicKey, BackedUp: p.BackedUp, amongKeys: true})
	}
}

func (a *app) participants(ctx context.Context, args []string, isNew bool) ([]member.Participant, error) {
	open, get := a.openHome, (*member.Member).Participant
	if isNew {
		open, get = a.openOrCreateHome, (*member.Member).NewParticipant
	}
	m, err := open(ctx)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return m.Participants()
	}
	p, err := get(m, args[0])
	if errors.Is(err, member.ErrNoKey) {
		return nil, fail(classUsage, "this home has no participant key %q", args[0]).withHint("%s lists them, and --new makes one", a.command("participant"))
	}
	return []member.Participant{p}, err
}

func (f *walletFlags) checkParticipant(ctx context.Context, p member.Participant) error {
	d, network, err := f.read(ctx, nil)
	if err != nil {
		return err
	}
	out, err := checkedOutput(d, network, "", nil, 0, 0)
	if err != nil {
		return err
	}
	places := slices.DeleteFunc(out.Find(p.Key), func(place descriptor.Place) bool { return !place.Participant })
	if len(places) == 0 {
		return fail(classRefused, "%s is not a participant of a musig() in this tr() descriptor", p.Name)
	}
	f.app.showPlaces(p.Name, out, places)
	return f.app.rememberWallet(ctx, p.Name, nil, d)
}

type participantEvent struct {
	Name      string   `json:"name"`
	XPub      string   `json:"xpub"`
	PublicKey hexBytes `json:"public_key"`
	BackedUp  bool     `json:"backed_up"`

	named, amongKeys bool
}

func (participantEvent) kind() string { return "participant" }

func (e participantEvent) human() string {
	if e.amongKeys {
		return e.Name + "  a MuSig2 participant key, held alone\n  " + e.XPub
	}
	if e.named {
		return e.XPub
	}
	return e.XPub + "  " + e.Name
}
