package upkeep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/keyfile"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/share/foreign"
)

func importKeyCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "key FILE --name KEY",
		Short: "Share an existing key among a new group",
		Long: `Deal shares of a whole key to a new group, as tutti create does for a new key; the
others run tutti join. FILE holds a key in hex, an xprv, an OpenSSH Ed25519 key,
or what tutti export wrote; - reads standard input.

A wallet keeps its coins in an account below its master xprv, so such a key needs
--account, and the group gets that account alone. The first address is shown
before any share is dealt: compare it with the wallet's.

The key has been whole, so it is only as safe as every copy of FILE. Keep FILE
until the group has signed and has backups, and for as long as any of its other
accounts may hold coins.`,
		Example: `  tutti import key id_ed25519 --name releases --threshold 2 --members 3 --as alice --via ./mailbox
  tutti import key master.xprv --purpose bitcoin --account "m/84'/0'/0'" --dry-run
  tutti import key secret.hex --scheme dkls23 --curve p256 --dry-run`,
		Args: cmdline.OneArgument("FILE"),
	}
	typed := cmd.Flags().String("account", "", "import the child of a master xprv at this `PATH`, such as m/84h/0h/0h; m is the key itself")
	cmdline.Complete(cmd, "account", "m/84h/0h/0h", "m/86h/0h/0h", "m/44h/60h/0h", "m")
	makeImporter(u, h, cmd, nil, func(ctx context.Context, path string, spec *member.KeySpec) (*share.Share, error) {
		given := cmd.Flags().Changed("account")
		account, err := derive.ParseAccount(*typed)
		if err == nil && given && text.Trim(*typed) == "" {
			err = errors.New("it is empty; m is the key itself")
		}
		if err != nil {
			return nil, ui.Fail(ui.Usage, "--account: %w", err)
		}
		key, err := keyfile.Read(ctx, u, path, spec.Scheme, spec.Curve)
		if err != nil {
			return nil, err
		}
		if !given && key.Extended != nil && key.Extended.Depth == 0 && usualAccounts[spec.Purpose] != "" {
			return nil, ui.Fail(ui.Usage, "this is a master key, and a wallet's addresses are in one of its accounts, so --account is needed").
				WithHint("give the path that the wallet shows, usually %s; for what tutti export wrote, give m", usualAccounts[spec.Purpose])
		}
		if account.Standard() != 0 && !cmd.Flags().Changed("purpose") && !cmd.Flags().Changed("dry-run") {
			return nil, ui.Fail(ui.Usage, "--account names a wallet, and a key for messages cannot spend, so --purpose is needed").WithHint("give bitcoin or ethereum")
		}
		whole, err := key.Account(account)
		if err != nil {
			return nil, ui.Fail(ui.Usage, "--account: %w", err)
		}
		if spec.Purpose == member.PurposeBitcoin && key.Extended != nil {
			if spec.Scheme, err = bitcoinScheme(account, spec.Scheme); err != nil {
				return nil, err
			}
		}
		if spec.Purpose == member.PurposeEthereum {
			spec.Scheme = cmp.Or(spec.Scheme, schemeflag.ECDSASchemes()[0])
		}
		if !key.HasChainCode {
			u.Progress("The key has no chain code, so it gets one that follows from its public key. Anyone who knows that key can link its children.")
		}
		return whole, showFirstAddress(u, key, account, whole, *spec)
	})
	return cmd
}

var usualAccounts = map[member.Purpose]string{
	member.PurposeBitcoin:  "m/84h/0h/0h for bc1q addresses or m/86h/0h/0h for bc1p",
	member.PurposeEthereum: "m/44h/60h/0h",
}

// bitcoinScheme returns a scheme whose addresses are those that the account has had.
func bitcoinScheme(account derive.Account, chosen string) (string, error) {
	switch standard := account.Standard(); {
	case standard == 44 || standard == 49:
		return "", ui.Fail(ui.Usage, "an account of BIP-%d has addresses that begin with 1 or 3, which Tutti cannot spend from", standard).
			WithHint("make a key with tutti create, and send the coins there from the old wallet")
	case (standard == 84 || standard == 86) && (len(account) != 3 || account[1]&account[2] < 1<<31):
		return "", ui.Fail(ui.Usage, "an account of BIP-%d has three hardened steps, and its addresses are below it", standard).
			WithHint("give a path such as m/%dh/0h/0h", standard)
	case standard == 84 && (chosen == "" || member.IsECDSA(chosen)):
		return cmp.Or(chosen, schemeflag.ECDSASchemes()[0]), nil
	case standard == 86 && (chosen == "" || chosen == schemes.ForImport(curve.Secp256k1)):
		return schemes.ForImport(curve.Secp256k1), nil
	case standard == 84 || standard == 86:
		return "", ui.Fail(ui.Usage, "with %s the key would have other addresses than an account of BIP-%d has", chosen, standard).WithHint("leave out --scheme")
	case chosen == "":
		return "", ui.Fail(ui.Usage, "the key does not say which kind of addresses its wallet has, so --scheme is needed").
			WithHint("give %s for bc1q addresses, or %s for bc1p", schemeflag.ECDSASchemes()[0], schemes.ForImport(curve.Secp256k1))
	}
	return chosen, nil
}

// showFirstAddress lets the owner see that the group will hold the wallet that they know.
func showFirstAddress(u *ui.UI, key foreign.Key, account derive.Account, whole *share.Share, spec member.KeySpec) error {
	scheme, err := importScheme(spec, whole, false)
	if err != nil {
		return err
	}
	row, _ := schemes.Find(scheme, "") // importScheme has checked the name
	public := &payload.Key{Algorithm: row.Algorithm(), PublicKey: whole.Public().Key(), ChainCode: whole.Public().ChainCode()}
	var path, shownPath derive.Path
	var network descriptor.Network
	kind, _ := payload.Lookup(spec.Purpose)
	switch {
	case kind.Address == nil || spec.Purpose == member.PurposeSSH:
		return nil
	case spec.Purpose == member.PurposeBitcoin:
		if path, network = (derive.Path{0, 0}), descriptor.Mainnet; key.Extended != nil && key.Extended.Testnet {
			network = descriptor.Testnet
		}
	case spec.Purpose == member.PurposeEthereum && key.Extended != nil && slices.Contains([]int{3, 4}, key.Extended.Depth+len(account)):
		// BIP-44 puts addresses two steps below an account, at depth 5.
		path = make(derive.Path, 5-key.Extended.Depth-len(account))
		shownPath = path
	}
	address, err := kind.Address(public, path, string(network))
	if err != nil {
		return ui.Fail(ui.Usage, "%w", err)
	}
	where := ""
	if shownPath != nil {
		where = ", at --path " + shownPath.String()
	}
	u.Progress("The first address is %s%s. Go on only if your wallet shows it too.", address, where)
	u.ResultIfJSON(show.Address(address, shownPath))
	return nil
}
