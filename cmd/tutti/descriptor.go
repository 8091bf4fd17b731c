package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func (a *app) descriptorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "descriptor KEY",
		Short: "Print a Bitcoin wallet's descriptor, or export it to watch",
		Long: `Print the descriptor of a key whose purpose is bitcoin, with its checksum. It
holds no secret, but shows every address of the wallet.

A recovery leaf makes another wallet, with other addresses. Pass its descriptor
to address and sign as --descriptor.

With KEY and --descriptor or --recovery, this home remembers the wallet. Only then
is its change shown as change, and only then do backups hold it. So give your own
copy of a descriptor, never one that came with a request.`,
		Example: `  tutti descriptor wallet --network testnet
  tutti descriptor wallet --recovery 'XPUB/<0;1>/*' --after 26280 > wallet.txt
  tutti descriptor wallet --descriptor @wallet.txt
  tutti descriptor wallet --list
  tutti descriptor rescue --key-expression > rescue.txt
  tutti descriptor --descriptor @wallet.txt --bitcoin-core`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	wallet := a.addWalletFlags(cmd)
	recovery := cmd.Flags().String("recovery", "", "add a leaf by which this `KEY_EXPRESSION`, multi_a() or @FILE spends alone after a delay")
	after := cmd.Flags().String("after", "", "the recovery leaf spends a coin that is this many `BLOCKS` old, at most 65535")
	forCore := cmd.Flags().Bool("bitcoin-core", false, "print the argument of Bitcoin Core's importdescriptors, for a watch-only wallet")
	asKey := cmd.Flags().Bool("key-expression", false, "print only the key and its paths, for another wallet's --recovery")
	completeFlag(cmd, "recovery")
	completeFlag(cmd, "after")
	list := cmd.Flags().Bool("list", false, "print the descriptors that this home remembers for KEY")
	forget := cmd.Flags().String("forget", "", "stop remembering the descriptor with this `ID` for KEY")
	completeFlag(cmd, "forget")
	for _, other := range []string{"descriptor", "recovery", "after", "bitcoin-core", "key-expression"} {
		cmd.MarkFlagsMutuallyExclusive("list", "forget", other)
	}
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		switch forgets := cmd.Flags().Changed("forget"); {
		case (*list || forgets) && len(args) == 0:
			return fail(classUsage, "--list and --forget need a KEY name")
		case *list:
			return a.listWallets(ctx, args[0])
		case forgets:
			return a.forgetWallet(ctx, args[0], *forget)
		}
		if cmd.Flags().Changed("recovery") != cmd.Flags().Changed("after") {
			return fail(classUsage, "--recovery and --after go together")
		}
		if *asKey && (wallet.hasDescriptor() || *forCore || cmd.Flags().Changed("recovery")) {
			return fail(classUsage, "--key-expression takes only a KEY name and --network")
		}
		name, key, err := a.walletKey(ctx, args, wallet.hasDescriptor())
		mayBeParticipant := errors.Is(err, member.ErrNoKey) && wallet.hasDescriptor() // remembering the wallet checks that
		if err != nil && !mayBeParticipant {
			return err
		}
		if *asKey {
			return wallet.showKeyExpression(name, key)
		}
		d, network, err := wallet.read(ctx, key)
		if err == nil && cmd.Flags().Changed("recovery") {
			d, err = a.withRecovery(ctx, d, *recovery, *after)
		}
		if err != nil {
			return err
		}
		if _, err := checkedOutput(d, network, name, key, 0, 0); err != nil {
			return err
		}
		if name != "" && (wallet.hasDescriptor() || cmd.Flags().Changed("recovery")) {
			if err := a.rememberWallet(ctx, name, key, d); err != nil {
				return err
			}
		}
		a.out.progress("Signers see this wallet by the ID %s.", d.ID())
		e := descriptorEvent{Descriptor: d.String(), ID: d.ID()}
		if *forCore {
			e.Import, err = coreImport(d, network)
		}
		if err == nil {
			a.out.result(e)
		}
		return err
	})
	return cmd
}

func (f *walletFlags) showKeyExpression(name string, key *payload.Key) error {
	if key.Algorithm != payload.BIP340 {
		return fail(classRefused, "%s makes no Schnorr signatures, so it could never spend by a leaf of tr()", name)
	}
	network, err := f.readNetwork()
	if err != nil {
		return err
	}
	expression, err := descriptor.KeyExpression(key, network)
	if err == nil {
		f.app.out.result(keyExpressionEvent{expression + "/<0;1>/*"})
	}
	return err
}

type keyExpressionEvent struct {
	KeyExpression string `json:"key_expression"`
}

func (keyExpressionEvent) kind() string    { return "key_expression" }
func (e keyExpressionEvent) human() string { return e.KeyExpression }

func (a *app) walletKey(ctx context.Context, args []string, optional bool) (string, *payload.Key, error) {
	switch {
	case len(args) == 0 && optional:
		return "", nil, nil
	case len(args) == 0:
		return "", nil, fail(classUsage, "tutti descriptor takes a KEY name, or a --descriptor")
	}
	key, purpose, err := a.payloadKey(ctx, args[0])
	if err == nil && purpose != member.PurposeBitcoin {
		err = fail(classRefused, "the purpose of %s is %s, so it has no descriptor", args[0], purpose)
	}
	return args[0], key, err
}

func (a *app) withRecovery(ctx context.Context, d *descriptor.Descriptor, spender, after string) (*descriptor.Descriptor, error) {
	blocks, err := parseCount("--after", after)
	if err == nil {
		spender, err = a.textOrFile(ctx, "--recovery", spender)
	}
	if err != nil {
		return nil, err
	}
	if d, err = d.WithRecovery(spender, blocks); err != nil {
		return nil, fail(classUsage, "%w", err)
	}
	a.out.progress("With a recovery leaf this is another wallet. Back up its descriptor: the key alone will not find its coins.")
	return d, nil
}

// An importRequest is one entry of the argument of importdescriptors.
type importRequest struct {
	Descriptor string `json:"desc"`
	// Timestamp 0 scans the whole chain, so that no earlier payment is missed.
	Timestamp int  `json:"timestamp"`
	Active    bool `json:"active"`
	Internal  bool `json:"internal"`
	// Range has the first and the last index, so that a node with a small keypool misses no change.
	Range []int `json:"range,omitempty"`
}

func coreImport(d *descriptor.Descriptor, network descriptor.Network) (json.RawMessage, error) {
	branches, err := d.Split(network)
	if err != nil {
		return nil, err
	}
	requests := make([]importRequest, len(branches))
	for i, branch := range branches {
		// Bitcoin Core hands out addresses of one ranged descriptor, and change of one more.
		requests[i] = importRequest{Descriptor: branch, Active: d.Ranged() && i < 2, Internal: i == 1}
		if d.Ranged() {
			requests[i].Range = []int{0, descriptor.SearchRange - 1}
		}
	}
	return json.Marshal(requests)
}

type descriptorEvent struct {
	Descriptor string          `json:"descriptor"`
	ID         string          `json:"id"`
	Import     json.RawMessage `json:"import,omitempty"`
}

func (descriptorEvent) kind() string { return "descriptor" }

func (e descriptorEvent) human() string {
	if e.Import != nil {
		return string(e.Import)
	}
	return e.Descriptor
}
