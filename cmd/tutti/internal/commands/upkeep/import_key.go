package upkeep

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/keyfile"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
)

func importKeyCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "key FILE --name KEY",
		Short: "Share an existing key among a new group",
		Long: `Deal shares of a whole key to a new group, as tutti create does for a new key; the
others run tutti join. FILE holds a key in hex, WIF, PEM or DER, an xprv or zprv,
BIP-39 words, an Ethereum keystore, a Solana key pair, an OpenSSH Ed25519 key, or
what tutti export wrote; - reads standard input.

A wallet keeps its coins in an account below its words or master xprv, so those
need --account, and the group gets that account alone. The first address, or the
public key, is shown before any share is dealt: compare it with the wallet's.

The key has been whole, so it is only as safe as every copy of FILE. Keep FILE
until the group has signed and has backups, and for as long as any of its other
accounts may hold coins.`,
		Example: `  tutti import key id_ed25519 --name releases --threshold 2 --members 3 --as alice --via ./mailbox
  tutti import key master.xprv --purpose bitcoin --account "m/84'/0'/0'" --dry-run
  tutti import key words.txt --purpose solana --account m/44h/501h/0h/0h --dry-run
  tutti import key keystore.json --purpose ethereum --key-passphrase-file password.txt --dry-run
  tutti import key secret.hex --scheme dkls23 --curve p256 --dry-run`,
		Args: cmdline.OneArgument("FILE"),
	}
	var source keyfile.Source
	source.AddPassphraseFlag(cmd)
	typed := cmd.Flags().String("account", "", "import the child of a master xprv or of words at this `PATH`, such as m/84h/0h/0h; m is the key itself")
	cmdline.Complete(cmd, "account", "m/84h/0h/0h", "m/86h/0h/0h", "m/44h/60h/0h", "m/44h/501h/0h/0h", "m")
	makeImporter(u, h, cmd, nil, func(ctx context.Context, path string, spec *member.KeySpec) (*share.Share, error) {
		given := cmd.Flags().Changed("account")
		account, err := derive.ParseAccount(*typed)
		if err == nil && given && text.Trim(*typed) == "" {
			err = errors.New("it is empty; m is the key itself")
		}
		if err != nil {
			return nil, ui.Fail(ui.Usage, "--account: %w", err)
		}
		w, dryRun := oldWallet{account: account}, cmd.Flags().Lookup("dry-run").Value.String() == "true"
		source.Path, source.Scheme, source.Curve = path, spec.Scheme, spec.Curve
		source.Implied = cmp.Or(onlyCurves[spec.Purpose], onlyCurves[w.accountPurpose()])
		if w.key, err = source.Read(ctx, u); err != nil {
			return nil, err
		}
		if !given {
			err = w.needsAccount(spec.Purpose)
		}
		if err = cmp.Or(err, w.checkPurpose(spec.Purpose, dryRun || cmd.Flags().Changed("purpose"))); err != nil {
			return nil, err
		}
		whole, err := w.key.Account(account)
		if err != nil {
			return nil, ui.Fail(ui.Usage, "--account: %w", err)
		}
		if spec.Scheme, err = w.scheme(*spec); err != nil {
			return nil, err
		}
		if !w.key.HasChainCode {
			u.Progress("The key has no chain code, so it gets one that follows from its public key. Anyone who knows that key can link its children.")
		}
		return whole, w.show(u, whole, *spec, dryRun)
	})
	return cmd
}

// onlyCurves settle the curve of words and of bare hex. Bitcoin's needs --scheme in any case.
var onlyCurves = map[member.Purpose]curve.Name{member.PurposeEthereum: curve.Secp256k1, member.PurposeSolana: curve.Ed25519}
