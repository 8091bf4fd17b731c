package wallet

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/btcwallet"
	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/kinds"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func descriptorCommand(u *ui.UI, h *local.Home) *cobra.Command {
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
		Args: cobra.MaximumNArgs(1),
	}
	wallet := btcwallet.AddFlags(u, cmd)
	recovery := cmd.Flags().String("recovery", "", "add a leaf by which this `KEY_EXPRESSION`, multi_a() or @FILE spends alone after a delay")
	after := cmd.Flags().String("after", "", "the recovery leaf spends a coin that is this many `BLOCKS` old, at most 65535")
	forCore := cmd.Flags().Bool("bitcoin-core", false, "print the argument of Bitcoin Core's importdescriptors, for a watch-only wallet")
	asKey := cmd.Flags().Bool("key-expression", false, "print only the key and its paths, for another wallet's --recovery")
	list := cmd.Flags().Bool("list", false, "print the descriptors that this home remembers for KEY")
	forget := cmd.Flags().String("forget", "", "stop remembering the descriptor with this `ID` for KEY")
	for _, other := range []string{"descriptor", "recovery", "after", "bitcoin-core", "key-expression"} {
		cmd.MarkFlagsMutuallyExclusive("list", "forget", other)
	}
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		if *list || cmd.Flags().Changed("forget") {
			if len(args) == 0 {
				return ui.Fail(ui.Usage, "--list and --forget need a KEY name")
			}
			m, err := h.Open(ctx)
			if err != nil {
				return err
			} else if *list {
				return listWallets(u, m, args[0])
			}
			return forgetWallet(u, m, args[0], *forget)
		}
		if cmd.Flags().Changed("recovery") != cmd.Flags().Changed("after") {
			return ui.Fail(ui.Usage, "--recovery and --after go together")
		}
		if *asKey && (wallet.HasDescriptor() || *forCore || cmd.Flags().Changed("recovery")) {
			return ui.Fail(ui.Usage, "--key-expression takes only a KEY name and --network")
		}
		name, key, err := walletKey(ctx, h, args, wallet.HasDescriptor())
		mayBeParticipant := errors.Is(err, member.ErrNoKey) && wallet.HasDescriptor() // remembering the wallet checks that
		if err != nil && !mayBeParticipant {
			return err
		}
		if *asKey {
			return showKeyExpression(u, wallet, name, key)
		}
		d, network, err := wallet.Read(ctx, key)
		if err == nil && cmd.Flags().Changed("recovery") {
			d, err = withRecovery(ctx, u, d, *recovery, *after)
		}
		if err != nil {
			return err
		}
		if _, err := btcwallet.CheckedOutput(d, network, name, key, 0, 0); err != nil {
			return err
		}
		if name != "" && (wallet.HasDescriptor() || cmd.Flags().Changed("recovery")) {
			if err := btcwallet.Remember(ctx, u, h, name, key, d); err != nil {
				return err
			}
		}
		u.Progress("Signers see this wallet by the ID %s.", d.ID())
		e := descriptorEvent{Descriptor: d.String(), ID: d.ID()}
		if *forCore {
			e.Import, err = coreImport(d, network)
		}
		if err == nil {
			u.Result(e)
		}
		return err
	})
	return cmd
}

func showKeyExpression(u *ui.UI, f *btcwallet.Flags, name string, key *payload.Key) error {
	if key.Algorithm != payload.BIP340 {
		return ui.Fail(ui.Refused, "%s makes no Schnorr signatures, so it could never spend by a leaf of tr()", name)
	}
	network, err := f.ReadNetwork()
	if err != nil {
		return err
	}
	expression, err := descriptor.KeyExpression(key, network)
	if expression += "/<0;1>/*"; err == nil {
		u.Result(ui.NewEvent("key_expression", ui.Fields{"key_expression": expression}, expression))
	}
	return err
}

func walletKey(ctx context.Context, h *local.Home, args []string, optional bool) (string, *payload.Key, error) {
	switch {
	case len(args) == 0 && optional:
		return "", nil, nil
	case len(args) == 0:
		return "", nil, ui.Fail(ui.Usage, "tutti descriptor takes a KEY name, or a --descriptor")
	}
	key, purpose, err := kinds.Key(ctx, h, args[0])
	if err == nil && purpose != member.PurposeBitcoin {
		err = ui.Fail(ui.Refused, "the purpose of %s is %s, so it has no descriptor", args[0], purpose)
	}
	return args[0], key, err
}

func withRecovery(ctx context.Context, u *ui.UI, d *descriptor.Descriptor, spender, after string) (*descriptor.Descriptor, error) {
	blocks, err := btcwallet.ParseCount("--after", after)
	if err == nil {
		spender, err = btcwallet.TextOrFile(ctx, u, "--recovery", spender)
	}
	if err != nil {
		return nil, err
	}
	if d, err = d.WithRecovery(spender, blocks); err != nil {
		return nil, ui.Fail(ui.Usage, "%w", err)
	}
	u.Progress("With a recovery leaf this is another wallet. Back up its descriptor: the key alone will not find its coins.")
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

func (descriptorEvent) Event() string { return "descriptor" }

func (e descriptorEvent) Human() string {
	if e.Import != nil {
		return string(e.Import)
	}
	return e.Descriptor
}

func listWallets(u *ui.UI, m *member.Member, name string) error {
	wallets, err := m.Wallets(name)
	for _, d := range wallets {
		u.Progress("The wallet with the ID %s:", d.ID())
		u.Result(descriptorEvent{Descriptor: d.String(), ID: d.ID()})
	}
	if err == nil && len(wallets) == 0 {
		u.Progress("This home has been given no descriptor for %s.", name)
	}
	return err
}

// forgetWallet prints the descriptor first, since the home's may be the last copy.
func forgetWallet(u *ui.UI, m *member.Member, name, id string) error {
	id = strings.ToLower(text.Trim(id))
	wallets, _ := m.Wallets(name) // a damaged one can be forgotten too
	for _, d := range wallets {
		if d.ID() == id {
			u.Result(descriptorEvent{Descriptor: d.String(), ID: id})
		}
	}
	err := m.ForgetWallet(name, id)
	if err == nil {
		u.Progress("This home no longer knows the wallet %s of %s. Keep its descriptor if it has coins.", id, name)
	}
	return err
}
