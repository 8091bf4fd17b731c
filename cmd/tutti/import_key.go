package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/solana"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/share/foreign"
)

func (a *app) importKeyCommand() *cobra.Command {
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
		Args: oneArgument("FILE"),
	}
	typed := cmd.Flags().String("account", "", "import the child of a master xprv at this `PATH`, such as m/84h/0h/0h; m is the key itself")
	completeFlag(cmd, "account", "m/84h/0h/0h", "m/86h/0h/0h", "m/44h/60h/0h", "m")
	a.makeImporter(cmd, nil, func(ctx context.Context, path string, spec *member.KeySpec) (*share.Share, error) {
		given := cmd.Flags().Changed("account")
		account, err := derive.ParseAccount(*typed)
		if err == nil && given && text.Trim(*typed) == "" {
			err = errors.New("it is empty; m is the key itself")
		}
		if err != nil {
			return nil, fail(classUsage, "--account: %w", err)
		}
		key, err := a.readWholeKey(ctx, path, spec.Scheme, spec.Curve)
		if err != nil {
			return nil, err
		}
		if !given && key.Extended != nil && key.Extended.Depth == 0 && usualAccounts[spec.Purpose] != "" {
			return nil, fail(classUsage, "this is a master key, and a wallet's addresses are in one of its accounts, so --account is needed").
				withHint("give the path that the wallet shows, usually %s; for what tutti export wrote, give m", usualAccounts[spec.Purpose])
		}
		if account.Standard() != 0 && !cmd.Flags().Changed("purpose") && !cmd.Flags().Changed("dry-run") {
			return nil, fail(classUsage, "--account names a wallet, and a key for messages cannot spend, so --purpose is needed").withHint("give bitcoin or ethereum")
		}
		whole, err := key.Account(account)
		if err != nil {
			return nil, fail(classUsage, "--account: %w", err)
		}
		if spec.Purpose == member.PurposeBitcoin && key.Extended != nil {
			if spec.Scheme, err = bitcoinScheme(account, spec.Scheme); err != nil {
				return nil, err
			}
		}
		if spec.Purpose == member.PurposeEthereum {
			spec.Scheme = cmp.Or(spec.Scheme, ecdsaSchemes()[0])
		}
		if !key.HasChainCode {
			a.out.progress("The key has no chain code, so it gets one that follows from its public key. Anyone who knows that key can link its children.")
		}
		return whole, a.showFirstAddress(key, account, whole, *spec)
	})
	return cmd
}

var usualAccounts = map[member.Purpose]string{
	member.PurposeBitcoin:  "m/84h/0h/0h for bc1q addresses or m/86h/0h/0h for bc1p",
	member.PurposeEthereum: "m/44h/60h/0h",
}

// bitcoinScheme returns a scheme whose addresses are those that the account has had.
func bitcoinScheme(account derive.Account, chosen string) (string, error) {
	const taproot = "frost-bip340"
	switch standard := account.Standard(); {
	case standard == 44 || standard == 49:
		return "", fail(classUsage, "an account of BIP-%d has addresses that begin with 1 or 3, which Tutti cannot spend from", standard).
			withHint("make a key with tutti create, and send the coins there from the old wallet")
	case (standard == 84 || standard == 86) && (len(account) != 3 || account[1]&account[2] < 1<<31):
		return "", fail(classUsage, "an account of BIP-%d has three hardened steps, and its addresses are below it", standard).
			withHint("give a path such as m/%dh/0h/0h", standard)
	case standard == 84 && (chosen == "" || member.IsECDSA(chosen)):
		return cmp.Or(chosen, ecdsaSchemes()[0]), nil
	case standard == 86 && (chosen == "" || chosen == taproot):
		return taproot, nil
	case standard == 84 || standard == 86:
		return "", fail(classUsage, "with %s the key would have other addresses than an account of BIP-%d has", chosen, standard).withHint("leave out --scheme")
	case chosen == "":
		return "", fail(classUsage, "the key does not say which kind of addresses its wallet has, so --scheme is needed").
			withHint("give %s for bc1q addresses, or %s for bc1p", ecdsaSchemes()[0], taproot)
	}
	return chosen, nil
}

// showFirstAddress lets the owner see that the group will hold the wallet that they know.
func (a *app) showFirstAddress(key foreign.Key, account derive.Account, whole *share.Share, spec member.KeySpec) error {
	scheme, err := importScheme(spec, whole, false)
	if err != nil {
		return err
	}
	public := &payload.Key{Algorithm: payload.BIP340, PublicKey: whole.Public().Key(), ChainCode: whole.Public().ChainCode()}
	if member.IsECDSA(scheme) {
		public.Algorithm = payload.ECDSA
	}
	var e addressEvent
	switch spec.Purpose {
	case member.PurposeBitcoin:
		e.Address, err = firstBitcoinAddress(public, key.Extended != nil && key.Extended.Testnet)
	case member.PurposeEthereum:
		// BIP-44 puts addresses two steps below an account, at depth 5.
		var path derive.Path
		if key.Extended != nil && slices.Contains([]int{3, 4}, key.Extended.Depth+len(account)) {
			path = make(derive.Path, 5-key.Extended.Depth-len(account))
			e.Path = path.String()
		}
		var child []byte
		if child, err = public.Child(path); err == nil {
			e.Address, err = ethereum.Address(child)
		}
	case member.PurposeSolana:
		e.Address, err = solana.Address(public.PublicKey)
	default:
		return nil
	}
	if err != nil {
		return fail(classUsage, "%w", err)
	}
	where := ""
	if e.Path != "" {
		where = ", at --path " + e.Path
	}
	a.out.progress("The first address is %s%s. Go on only if your wallet shows it too.", e.Address, where)
	if a.out.json {
		a.out.result(e)
	}
	return nil
}

func firstBitcoinAddress(key *payload.Key, testnet bool) (string, error) {
	network := descriptor.Mainnet
	if testnet {
		network = descriptor.Testnet
	}
	wallet, err := descriptor.Default(key, network)
	if err != nil {
		return "", err
	}
	first, err := wallet.Derive(0, 0)
	if err != nil {
		return "", err
	}
	return first.Address(network)
}
