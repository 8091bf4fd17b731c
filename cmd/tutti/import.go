package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/foreign"
)

const importLimit = 4 << 20

func (a *app) importCommand() *cobra.Command {
	key := &cobra.Command{
		Use:   "key FILE --name KEY",
		Short: "Share an existing key among a new group",
		Long: `Deal shares of a whole key to a new group, as tutti create does for a new key; the
others run tutti join. FILE holds a key in hex, an xprv, an OpenSSH Ed25519 key,
or what tutti export wrote; - reads standard input.

The key has been whole, so it is only as safe as every copy of FILE. Destroy
them once the members have made backups.`,
		Example: `  tutti import key id_ed25519 --name releases --threshold 2 --members 3 --as alice --via ./mailbox
  tutti import key secret.hex --scheme frost-bip340 --dry-run`,
		Args: oneArgument("FILE"),
	}
	tssLib := &cobra.Command{
		Use:   "tss-lib FILE",
		Short: "Move a tss-lib key here, without ever assembling it",
		Long: `Each holder brings only their own tss-lib share file. One begins with --name, as in
tutti create, and the others pass the invite to --join. Newcomers without a file
run tutti join. It takes a quorum of the old holders; the public key is unchanged.

The old files still make the key, so destroy them afterwards. ECDSA files can be
read with --dry-run, but this release cannot sign with them.`,
		Example: `  tutti import tss-lib share.json --dry-run
  alice$ tutti import tss-lib share.json --name treasury --members 5 --as alice --via ./mailbox
  bob$   tutti import tss-lib share.json --join INVITE --as bob`,
		Args: oneArgument("FILE"),
	}
	a.makeImporter(key, nil, func(ctx context.Context, path, scheme string) (*share.Share, error) {
		whole, hasChainCode, err := a.readWholeKey(ctx, path, scheme)
		if err == nil && !hasChainCode {
			a.out.progress("The key has no chain code, so it gets one that follows from its public key. Anyone who knows that key can link its children.")
		}
		return whole, err
	})
	chainCode := tssLib.Flags().String("chain-code", "", "the chain code in `HEX`, if children of the key are in use; the file holds none")
	invite := tssLib.Flags().String("join", "", "join the `INVITE` of the holder who began")
	a.makeImporter(tssLib, invite, func(ctx context.Context, path, _ string) (*share.Share, error) {
		return a.readTSSLib(ctx, path, *chainCode, tssLib.Flags().Changed("dry-run"))
	})
	return withSubcommands(&cobra.Command{Use: "import", Short: "Bring an existing key into a group", Example: key.Example}, key, tssLib)
}

// makeImporter gives cmd the flags of create. With an invite it joins instead.
func (a *app) makeImporter(cmd *cobra.Command, invite *string, read func(ctx context.Context, path, scheme string) (*share.Share, error)) {
	f := addCreateFlags(cmd)
	cmd.Flags().Lookup("scheme").DefValue, f.spec.Scheme = "", ""
	cmd.Flags().StringVar(&f.spec.Name, "name", "", "the name of the `KEY`")
	dryRun := cmd.Flags().Bool("dry-run", false, "only read FILE and print its public key; needs no home")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		scheme := strings.ToLower(text.Trim(f.spec.Scheme))
		own, err := read(ctx, args[0], scheme)
		if err != nil {
			return err
		}
		public := own.Public()
		isECDSA := invite != nil && public.Curve() != curve.Name("ed25519")
		suite := frost.Suite(cmp.Or(scheme, defaultSchemeOn(public.Curve())))
		if err := (member.KeySpec{Name: "key", As: "holder", Members: max(public.Threshold(), 2), Scheme: string(suite), Import: own}).Check(); err != nil && !isECDSA {
			return err
		}
		switch {
		case *dryRun && isECDSA:
			a.out.result(importedKeyEvent{f.spec.Name, "ecdsa", string(public.Curve()), public.Threshold(), public.Holders(), 0, public.Key()})
			return nil
		case *dryRun:
			a.out.result(importedKeyEvent{f.spec.Name, string(suite), string(public.Curve()), public.Threshold(), public.Holders(), 0, suite.PublicKey(public.Key())})
			return nil
		case isECDSA:
			return fail(classUsage, "this is a share of an ECDSA key, and this release has no threshold ECDSA").withHint("--dry-run checks the file")
		case invite != nil && *invite != "":
			return a.join(ctx, member.JoinSpec{Invite: *invite, Name: f.spec.Name, Import: own}, f.seat, f.group)
		case f.spec.Name == "":
			return fail(classUsage, "--name is needed").withHint("say what the group will call the key")
		}
		f.spec.Scheme, f.spec.Import = string(suite), own
		if invite != nil && !cmd.Flags().Changed("threshold") {
			f.spec.Threshold = public.Threshold()
		}
		return a.create(ctx, cmd, f)
	})
}

func defaultSchemeOn(c curve.Name) string {
	if c == curve.Name("secp256k1") {
		return "frost-bip340"
	}
	return "frost-" + string(c)
}

type importedKeyEvent struct {
	Name      string   `json:"name"`
	Scheme    string   `json:"scheme"`
	Curve     string   `json:"curve"`
	Threshold int      `json:"threshold"`
	Members   int      `json:"members"`
	Epoch     uint64   `json:"epoch"`
	PublicKey hexBytes `json:"public_key"`
}

func (importedKeyEvent) kind() string { return "key" }

func (e importedKeyEvent) human() string {
	return fmt.Sprintf("%s on %s, %d of %d\n  public key   %s", e.Scheme, e.Curve, e.Threshold, e.Members, e.PublicKey)
}

func (a *app) readWholeKey(ctx context.Context, path, scheme string) (*share.Share, bool, error) {
	var on curve.Name
	if scheme != "" {
		var err error
		if on, err = member.CurveOf(scheme); err != nil {
			return nil, false, err
		}
	}
	saved, err := a.readText(ctx, "FILE", path, importLimit)
	if err != nil {
		return nil, false, err
	}
	whole, hasChainCode, err := foreign.ParseKey(on, []byte(saved), func() ([]byte, error) {
		if !a.canAsk() {
			return nil, fail(classUsage, "the key has a passphrase, and there is no terminal to ask on")
		}
		return a.askSecret(ctx, "Passphrase for "+path+": ")
	})
	if err != nil {
		return nil, false, fail(classUsage, "%s: %w", hideLongHex(path), err).withHint("a key in bare hex needs --scheme")
	}
	return whole, hasChainCode, nil
}

func (a *app) readTSSLib(ctx context.Context, path, typed string, dryRun bool) (*share.Share, error) {
	saved, err := a.readText(ctx, "FILE", path, importLimit)
	if err != nil {
		return nil, err
	}
	if typed == "" && !dryRun && !a.yes && a.canAsk() {
		answer, err := a.prompt(ctx, "tss-lib stores no chain code. If children of this key are in use, give it in hex; else press Enter: ", readLine)
		if typed = text.Trim(string(answer)); err != nil {
			return nil, err
		}
	}
	var chainCode *[32]byte
	if typed != "" {
		code, err := parseHex("the chain code", typed)
		if err == nil && len(code) != len(chainCode) {
			err = fail(classUsage, "the chain code has %d bytes, not 32", len(code))
		}
		if err != nil {
			return nil, err
		}
		chainCode = (*[32]byte)(code)
	}
	own, err := foreign.ParseTSSLib([]byte(saved), chainCode)
	if err != nil {
		return nil, fail(classUsage, "%s: %w", path, err)
	}
	return own, nil
}
