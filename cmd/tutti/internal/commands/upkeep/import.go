package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/keyfile"
	"github.com/tutti/tutti/cmd/tutti/internal/keygen"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/foreign"
)

func importCommand(u *ui.UI, h *local.Home) *cobra.Command {
	key := importKeyCommand(u, h)
	tssLib := &cobra.Command{
		Use:   "tss-lib FILE",
		Short: "Move a tss-lib key here, without ever assembling it",
		Long: `Each holder brings only their own tss-lib share file. One begins with --name, as in
tutti create, and the others pass the invite to --join. Newcomers without a file
run tutti join. It takes a quorum of the old holders; the public key is unchanged.

The old files still make the key, so destroy them once the group shows the addresses
that you know, has signed, and has backups. An EdDSA key becomes
frost-ed25519, and an ECDSA key ` + schemeflag.ECDSASchemes()[0] + ` unless --scheme names another ECDSA scheme.`,
		Example: `  tutti import tss-lib share.json --dry-run
  alice$ tutti import tss-lib share.json --name treasury --members 5 --as alice --via ./mailbox
  bob$   tutti import tss-lib share.json --join INVITE --as bob`,
		Args: cmdline.OneArgument("FILE"),
	}
	chainCode := tssLib.Flags().String("chain-code", "", "the chain code in `HEX`, if children of the key are in use; the file holds none")
	invite := tssLib.Flags().String("join", "", "join the `INVITE` of the holder who began")
	makeImporter(u, h, tssLib, invite, func(ctx context.Context, path string, _ *member.KeySpec) (*share.Share, error) {
		return readTSSLib(ctx, u, path, *chainCode, tssLib.Flags().Changed("dry-run"))
	})
	return cmdline.WithSubcommands(&cobra.Command{Use: "import", Short: "Bring an existing key into a group", Example: key.Example}, key, tssLib)
}

// makeImporter gives cmd the flags of create, and read may settle the scheme. With an invite it joins instead.
func makeImporter(u *ui.UI, h *local.Home, cmd *cobra.Command, invite *string, read func(ctx context.Context, path string, spec *member.KeySpec) (*share.Share, error)) {
	f := keygen.AddCreateFlags(cmd)
	cmd.Flags().Lookup("scheme").DefValue, f.Spec.Scheme = "", ""
	cmd.Flags().StringVar(&f.Spec.Name, "name", "", "the name of the `KEY`")
	dryRun := cmd.Flags().Bool("dry-run", false, "only read FILE and print its public key; needs no home")
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		f.Spec.Scheme = strings.ToLower(text.Trim(f.Spec.Scheme))
		f.Spec.Purpose = f.ReadPurpose()
		own, err := read(ctx, args[0], &f.Spec)
		if err != nil {
			return err
		}
		public := own.Public()
		scheme, err := importScheme(f.Spec, own, invite != nil)
		switch {
		case err != nil:
			return err
		case *dryRun:
			u.Result(importedKeyEventOf(f.Spec.Name, scheme, public))
			return nil
		case invite != nil && *invite != "":
			return keygen.Join(ctx, u, h, member.JoinSpec{Invite: *invite, Name: f.Spec.Name, Import: own}, f.Seat, f.Task)
		case f.Spec.Name == "":
			return ui.Fail(ui.Usage, "--name is needed").WithHint("say what the group will call the key")
		}
		f.Spec.Scheme, f.Spec.Import = scheme, own
		if invite != nil && !cmd.Flags().Changed("threshold") {
			f.Spec.Threshold = public.Threshold()
		}
		return keygen.Create(ctx, u, h, cmd, f)
	})
}

// importScheme returns the scheme that a key or a tss-lib share will have, if it can have it.
func importScheme(spec member.KeySpec, own *share.Share, fromTSSLib bool) (string, error) {
	public := own.Public()
	scheme := cmp.Or(spec.Scheme, schemes.ForImport(public.Curve()))
	wasECDSA := fromTSSLib && public.Curve() != curve.Ed25519
	if wasECDSA {
		scheme = cmp.Or(spec.Scheme, schemeflag.ECDSASchemes()[0])
	}
	err := member.KeySpec{Name: "key", As: "holder", Members: max(public.Threshold(), 2), Scheme: scheme, Purpose: spec.Purpose, Curve: spec.Curve, Import: own}.Check()
	if err == nil && wasECDSA && !member.IsECDSA(scheme) {
		err = ui.Fail(ui.Usage, "this is a share of an ECDSA key, and %s makes other signatures", scheme).
			WithHint("choose one of %s", strings.Join(schemeflag.ECDSASchemes(), ", "))
	}
	return scheme, err
}

type importedKeyFields struct {
	Name      string `json:"name"`
	Scheme    string `json:"scheme"`
	Curve     string `json:"curve"`
	Threshold int    `json:"threshold"`
	Members   int    `json:"members"`
	Epoch     uint64 `json:"epoch"`
	PublicKey ui.Hex `json:"public_key"`
}

func importedKeyEventOf(name, scheme string, public *share.Public) ui.Event {
	e := importedKeyFields{
		Name: name, Scheme: scheme, Curve: string(public.Curve()), Threshold: public.Threshold(), Members: public.Holders(), PublicKey: schemeflag.PublicKeyUnder(scheme, public.Key()),
	}
	return ui.NewEvent("key", e, fmt.Sprintf("%s on %s, %d of %d\n  public key   %s", e.Scheme, e.Curve, e.Threshold, e.Members, e.PublicKey))
}

func readTSSLib(ctx context.Context, u *ui.UI, path, typed string, dryRun bool) (*share.Share, error) {
	saved, err := files.ReadText(ctx, u, "FILE", path, keyfile.MaxSize)
	if err != nil {
		return nil, err
	}
	if typed == "" && !dryRun && !u.Yes && u.CanAsk() {
		if typed, err = u.Ask(ctx, "tss-lib stores no chain code. If children of this key are in use, give it in hex; else press Enter: "); err != nil {
			return nil, err
		}
	}
	var chainCode *[32]byte
	if typed != "" {
		code, err := cmdline.ParseHex("the chain code", typed)
		if err == nil && len(code) != len(chainCode) {
			err = ui.Fail(ui.Usage, "the chain code has %d bytes, not 32", len(code))
		}
		if err != nil {
			return nil, err
		}
		chainCode = (*[32]byte)(code)
	}
	own, err := foreign.ParseTSSLib([]byte(saved), chainCode)
	if err != nil {
		return nil, ui.Fail(ui.Usage, "%s: %w", path, err)
	}
	return own, nil
}
