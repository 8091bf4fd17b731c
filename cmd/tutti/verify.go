package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
)

// localMessageLimit bounds a message that never leaves this process.
const localMessageLimit = 256 << 20

func (a *app) verifyCommand() *cobra.Command {
	var scheme, key, signature, batch string
	cmd := &cobra.Command{
		Use:   "verify --scheme S (--key HEX --signature HEX [message] | --batch FILE)",
		Short: "Verify one signature, or a file of them",
		Long: `Verify one signature, or a file of them. The exit code is 0 if all are valid,
1 if any is not, and 2 if the input cannot be understood.

A batch file is CSV with the columns public_key, message and signature, all in
hex, or JSON lines with those fields. It may come from a spreadsheet and have
any number of rows, each up to ` + byteSize(batchfile.MaxRowBytes) + `. Rows count from 1, without header, title
or empty rows.`,
		Example: `  tutti verify --scheme bip340 --key KEY --signature SIGNATURE --message hello
  tutti verify --scheme ed25519 --key KEY --signature SIGNATURE --file release.tar
  tutti verify --scheme musig2 --batch signatures.csv
  tutti schnorr sign --message hello --json | tutti verify --scheme bip340 --batch -`,
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	names := schemeNames(verifiers())
	flags := cmd.Flags()
	flags.StringVar(&scheme, "scheme", "", "the scheme `S`: "+strings.Join(names, ", "))
	flags.StringVar(&key, "key", "", "the public key, in `HEX`")
	flags.StringVar(&signature, "signature", "", "the signature, in `HEX`")
	flags.StringVar(&batch, "batch", "", "verify every row of `FILE` (- for standard input)")
	message := addMessageFlags(cmd, localMessageLimit)
	completeFlag(cmd, "scheme", names...)
	completeFlag(cmd, "key")
	completeFlag(cmd, "signature")

	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		_, v, err := pickScheme(verifiers(), scheme)
		switch {
		case err != nil:
			return err
		case !flags.Changed("batch"):
			return a.verifyOne(ctx, v, key, signature, message)
		case flags.Changed("key") || flags.Changed("signature") || message.isGiven():
			return fail(classUsage, "--batch takes keys, messages and signatures from its file").withHint("drop --batch, or --key, --signature and the message")
		}
		return a.verifyBatch(ctx, v, batch)
	})
	return cmd
}

func (a *app) verifyOne(ctx context.Context, v verifier, keyHex, signatureHex string, m *messageFlags) error {
	key, err := v.parseFlag("--key", batchfile.PublicKey, keyHex)
	if err != nil {
		return err
	}
	signature, err := v.parseFlag("--signature", batchfile.Signature, signatureHex)
	if err != nil {
		return err
	}
	message, err := a.readMessage(ctx, m)
	if err != nil {
		return err
	}
	if err := v.checkLength("the message", batchfile.Message, message); err != nil {
		return err
	}
	if err := v.verify(key, message, signature); err != nil {
		a.out.result(verdictEvent{Reason: err.Error()})
		return errAnsweredNo
	}
	a.out.result(verdictEvent{Valid: true})
	return nil
}

func (v verifier) parseFlag(flag string, column batchfile.Column, typed string) ([]byte, error) {
	if typed == "" {
		return nil, fail(classUsage, "%s is needed", flag).withHint("give --key, --signature and a message, or --batch FILE")
	}
	value, err := parseHex(flag, typed)
	if err != nil {
		return nil, err
	}
	return value, v.checkLength(flag, column, value)
}

type verdictEvent struct {
	Valid  bool   `json:"valid"`
	Reason string `json:"reason,omitempty"`
}

func (verdictEvent) kind() string { return "verdict" }

func (e verdictEvent) human() string {
	if e.Valid {
		return "valid"
	}
	return "invalid: " + e.Reason
}
