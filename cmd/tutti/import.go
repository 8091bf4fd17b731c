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
	key := a.importKeyCommand()
	tssLib := &cobra.Command{
		Use:   "tss-lib FILE",
		Short: "Move a tss-lib key here, without ever assembling it",
		Long: `Each holder brings only their own tss-lib share file. One begins with --name, as in
tutti create, and the others pass the invite to --join. Newcomers without a file
run tutti join. It takes a quorum of the old holders; the public key is unchanged.

The old files still make the key, so destroy them once the group shows the addresses
that you know, has signed, and has backups. An EdDSA key becomes
frost-ed25519, and an ECDSA key ` + ecdsaSchemes()[0] + ` unless --scheme names another ECDSA scheme.`,
		Example: `  tutti import tss-lib share.json --dry-run
  alice$ tutti import tss-lib share.json --name treasury --members 5 --as alice --via ./mailbox
  bob$   tutti import tss-lib share.json --join INVITE --as bob`,
		Args: oneArgument("FILE"),
	}
	chainCode := tssLib.Flags().String("chain-code", "", "the chain code in `HEX`, if children of the key are in use; the file holds none")
	invite := tssLib.Flags().String("join", "", "join the `INVITE` of the holder who began")
	a.makeImporter(tssLib, invite, func(ctx context.Context, path string, _ *member.KeySpec) (*share.Share, error) {
		return a.readTSSLib(ctx, path, *chainCode, tssLib.Flags().Changed("dry-run"))
	})
	return withSubcommands(&cobra.Command{Use: "import", Short: "Bring an existing key into a group", Example: key.Example}, key, tssLib)
}

// makeImporter gives cmd the flags of create, and read may settle the scheme. With an invite it joins instead.
func (a *app) makeImporter(cmd *cobra.Command, invite *string, read func(ctx context.Context, path string, spec *member.KeySpec) (*share.Share, error)) {
	f := addCreateFlags(cmd)
	cmd.Flags().Lookup("scheme").DefValue, f.spec.Scheme = "", ""
	cmd.Flags().StringVar(&f.spec.Name, "name", "", "the name of the `KEY`")
	dryRun := cmd.Flags().Bool("dry-run", false, "only read FILE and print its public key; needs no home")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		f.spec.Scheme = strings.ToLower(text.Trim(f.spec.Scheme))
		f.spec.Purpose = f.readPurpose()
		own, err := read(ctx, args[0], &f.spec)
		if err != nil {
			return err
		}
		public := own.Public()
		scheme, err := importScheme(f.spec, own, invite != nil)
		switch {
		case err != nil:
			return err
		case *dryRun:
			a.out.result(importedKeyEventOf(f.spec.Name, scheme, public))
			return nil
		case invite != nil && *invite != "":
			return a.join(ctx, member.JoinSpec{Invite: *invite, Name: f.spec.Name, Import: own}, f.seat, f.group)
		case f.spec.Name == "":
			return fail(classUsage, "--name is needed").withHint("say what the group will call the key")
		}
		f.spec.Scheme, f.spec.Import = scheme, own
		if invite != nil && !cmd.Flags().Changed("threshold") {
			f.spec.Threshold = public.Threshold()
		}
		return a.create(ctx, cmd, f)
	})
}

// importScheme returns the scheme that a key or a tss-lib share will have, if it can have it.
func importScheme(spec member.KeySpec, own *share.Share, fromTSSLib bool) (string, error) {
	public := own.Public()
	scheme := cmp.Or(spec.Scheme, defaultSchemeOn(public.Curve()))
	wasECDSA := fromTSSLib && public.Curve() != curve.Ed25519
	if wasECDSA {
		scheme = cmp.Or(spec.Scheme, ecdsaSchemes()[0])
	}
	err := member.KeySpec{Name: "key", As: "holder", Members: max(public.Threshold(), 2), Scheme: scheme, Purpose: spec.Purpose, Curve: spec.Curve, Import: own}.Check()
	if err == nil && wasECDSA && !member.IsECDSA(scheme) {
		err = fail(classUsage, "this is a share of an ECDSA key, and %s makes other signatures", scheme).
			withHint("choose one of %s", strings.Join(ecdsaSchemes(), ", "))
	}
	return scheme, err
}

func defaultSchemeOn(c curve.Name) string {
	if c == curve.Secp256k1 {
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

func importedKeyEventOf(name, scheme string, public *share.Public) importedKeyEvent {
	e := importedKeyEvent{
		Name: name, Scheme: scheme, Curve: string(public.Curve()), Threshold: public.Threshold(), Members: public.Holders(), PublicKey: public.Key(),
	}
	if !member.IsECDSA(scheme) {
		e.PublicKey = frost.Suite(scheme).PublicKey(public.Key())
	}
	return e
}

func (importedKeyEvent) kind() string { return "key" }

func (e importedKeyEvent) human() string {
	return fmt.Sprintf("%s on %s, %d of %d\n  public key   %s", e.Scheme, e.Curve, e.Threshold, e.Members, e.PublicKey)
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
