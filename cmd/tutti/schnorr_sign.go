package main

import (
	"context"
	"crypto/subtle"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

const (
	keyFileLimit = 4 << 10
	keyFileHint  = "--key-file names a file of 64 hex digits, never the key itself; tutti schnorr keygen makes one"
)

func (a *app) schnorrSignCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sign [message]",
		Short: "Sign a message with a key file",
		Long: `Sign a message with the secret key in a file, and print the signature.
BIP-340 signs a message of any length; the 2018 draft signs exactly 32 bytes.`,
		Example: `  tutti schnorr sign --message hello
  tutti schnorr sign --key-file release.key --file release.tar --json
  age -d schnorr.key.age | tutti schnorr sign --key-file - --message hello
  tutti schnorr sign --scheme schnorr2018 --key-file draft.key --message-hex DIGEST`,
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	scheme := addSoloSchemeFlag(cmd)
	keyFile := cmd.Flags().String("key-file", defaultKeyFile, "read the secret key from `FILE` (- for standard input)")
	message := addMessageFlags(cmd, localMessageLimit)
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error { return a.schnorrSign(ctx, *scheme, *keyFile, message) })
	return cmd
}

func (a *app) schnorrSign(ctx context.Context, scheme, keyFile string, m *messageFlags) error {
	scheme, load, err := pickScheme(soloSchemes(), scheme)
	if err != nil {
		return err
	}
	message, err := a.readMessage(ctx, m)
	if err != nil {
		return err
	}
	if err := verifiers()[scheme].checkLength("the message", batchfile.Message, message); err != nil {
		return err
	}
	secret, err := a.readSecretKey(ctx, keyFile)
	if err != nil {
		return err
	}
	key, err := load(secret)
	if err != nil {
		return fail(classUsage, "--key-file: the key is zero, or not below the order of the group").withHint(keyFileHint)
	}
	if isKeyFile(message, secret) {
		return fail(classUsage, "the message is the secret key, which the signature event would print").withHint("--file names the message, and --key-file the key")
	}
	signature, err := key.sign(message)
	if err != nil {
		return err
	}
	a.out.result(signatureEvent{Scheme: scheme, PublicKey: key.public, Message: message, Signature: signature[:]})
	return nil
}

func (a *app) readSecretKey(ctx context.Context, path string) ([]byte, error) {
	saved, err := a.readText(ctx, "--key-file", path, keyFileLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, asFailure(err).withHint(keyFileHint)
	}
	if err != nil {
		return nil, err
	}
	return parseSecretKey(saved)
}

// parseSecretKey never quotes its input, not even one character.
func parseSecretKey(saved string) ([]byte, error) {
	secret, err := text.ParseHex(saved)
	if notHex, ok := errors.AsType[*text.NotHexError](err); ok {
		return nil, fail(classUsage, "--key-file: character %d is not a hex digit", notHex.Position).withHint(keyFileHint)
	}
	if err != nil {
		return nil, fail(classUsage, "--key-file: the key has %w", err).withHint(keyFileHint)
	}
	if len(secret) != 32 {
		return nil, fail(classUsage, "--key-file: the key has %d bytes, not 32", len(secret)).withHint(keyFileHint)
	}
	return secret, nil
}

// isKeyFile catches the key, or its file, given as the message by mistake.
func isKeyFile(message, secret []byte) bool {
	if len(message) > keyFileLimit {
		return false
	}
	saved, _ := text.Decode(message)
	decoded, _ := text.ParseHex(saved)
	return subtle.ConstantTimeCompare(message, secret)|subtle.ConstantTimeCompare(decoded, secret) == 1
}
