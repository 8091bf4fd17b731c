package alone

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/messageflag"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

// localMessageLimit bounds a message that never leaves this process.
const localMessageLimit = 256 << 20

func verifyCommand(u *ui.UI) *cobra.Command {
	var scheme, key, signature, batch string
	cmd := &cobra.Command{
		Use:   "verify --scheme S (--key HEX --signature HEX [message] | --batch FILE)",
		Short: "Verify one signature, or a file of them",
		Long: `Verify one signature, or a file of them. The exit code is 0 if all are valid,
1 if any is not, and 2 if the input cannot be understood.

A batch file is CSV with the columns public_key, message and signature, all in
hex, or JSON lines with those fields. It may come from a spreadsheet and have
any number of rows, each up to ` + messageflag.ByteSize(batchfile.MaxRowBytes) + `. Rows count from 1, without header, title
or empty rows.

ECDSA verifies the message's SHA-256, or a digest that you computed. A key is
compressed or not. A signature is r and s in 64 bytes, those and a recovery byte,
or DER. A high s is valid, as the standard has it, unless --low-s is given.`,
		Example: `  tutti verify --scheme bip340 --key KEY --signature SIGNATURE --message hello
  tutti verify --scheme ed25519 --key KEY --signature SIGNATURE --file release.tar
  tutti verify --scheme ecdsa --curve p256 --key KEY --signature SIGNATURE --digest-hex DIGEST
  tutti verify --scheme musig2 --batch signatures.csv
  tutti schnorr sign --message hello --json | tutti verify --scheme bip340 --batch -`,
	}
	names := slices.Sorted(maps.Keys(verifiers()))
	flags := cmd.Flags()
	flags.StringVar(&scheme, "scheme", "", "the scheme `S`: "+strings.Join(names, ", "))
	flags.StringVar(&key, "key", "", "the public key, in `HEX`")
	flags.StringVar(&signature, "signature", "", "the signature, in `HEX`")
	flags.StringVar(&batch, "batch", "", "verify every row of `FILE` (- for standard input)")
	message := messageflag.Add(cmd, localMessageLimit).OrDigest(cmd)
	var rules ecdsaRules
	schemeflag.AddCurve(cmd, &rules.curve)
	flags.BoolVar(&rules.lowS, "low-s", false, "refuse an ECDSA signature with a high s, as Bitcoin and Ethereum do")
	digests := flags.Bool("digests", false, "the ECDSA batch has a column digest, which is read in place of message")
	cmdline.Complete(cmd, "scheme", names...)

	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error {
		rules.prehashed = *digests || message.IsDigest()
		v, err := pickVerifier(scheme, rules)
		switch {
		case err != nil:
			return err
		case *digests && !flags.Changed("batch"):
			return ui.Fail(ui.Usage, "--digests describes a --batch file").WithHint("give one digest as --digest-hex")
		case !flags.Changed("batch"):
			return verifyOne(ctx, u, v, key, signature, message)
		case flags.Changed("key") || flags.Changed("signature") || message.IsGiven():
			return ui.Fail(ui.Usage, "--batch takes keys, messages and signatures from its file").WithHint("drop --batch, or --key, --signature and the message")
		}
		return verifyBatch(ctx, u, v, batch, *digests)
	})
	return cmd
}

func pickVerifier(typed string, rules ecdsaRules) (verifier, error) {
	scheme, v, err := pickScheme(verifiers(), typed)
	switch {
	case err != nil:
		return v, err
	case scheme == plainECDSA || member.IsECDSA(scheme):
		v = rules.verifier()
	case rules.prehashed:
		return v, schemeflag.DigestNeedsECDSA(scheme)
	case rules.lowS:
		return v, ui.Fail(ui.Usage, "--low-s is for ECDSA, not for %s", scheme).WithHint("check --scheme, or leave the flag out")
	}
	return v, schemeflag.CheckCurve(scheme, v.curves, rules.curve)
}

func verifyOne(ctx context.Context, u *ui.UI, v verifier, keyHex, signatureHex string, m *messageflag.Flags) error {
	key, err := v.parseFlag("--key", batchfile.PublicKey, keyHex)
	if err != nil {
		return err
	}
	signature, err := v.parseFlag("--signature", batchfile.Signature, signatureHex)
	if err != nil {
		return err
	}
	message, err := messageflag.Read(ctx, u, m)
	if err != nil {
		return err
	}
	if err := v.checkLength("the message", batchfile.Message, message); err != nil {
		return err
	}
	if err := v.explain(key, message, signature); err != nil {
		u.Result(ui.NewEvent("verdict", verdictFields{Reason: err.Error()}, "invalid: "+err.Error()))
		return ui.ErrAnsweredNo
	}
	verdict := verdictFields{Valid: true, HighS: v.hasHighS != nil && v.hasHighS(key, message, signature)}
	u.Result(ui.NewEvent("verdict", verdict, "valid"))
	if verdict.HighS {
		u.Progress("Note: this signature has %s.", highSNote)
	}
	return nil
}

func (v verifier) parseFlag(flag string, column batchfile.Column, typed string) ([]byte, error) {
	if typed == "" {
		return nil, ui.Fail(ui.Usage, "%s is needed", flag).WithHint("give --key, --signature and a message, or --batch FILE")
	}
	value, err := cmdline.ParseHex(flag, typed)
	if err != nil {
		return nil, err
	}
	return value, v.checkLength(flag, column, value)
}

const highSNote = "a high s, which Bitcoin, Ethereum and --low-s refuse"

type verdictFields struct {
	Valid  bool   `json:"valid"`
	Reason string `json:"reason,omitempty"`
	HighS  bool   `json:"high_s,omitempty"`
}
