package alone

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/messageflag"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/signature/bip340"
	"github.com/tutti/tutti/signature/schnorr2018"
)

const defaultKeyFile = "schnorr.key"

func schnorrCommand(u *ui.UI) *cobra.Command {
	return cmdline.WithSubcommands(&cobra.Command{
		Use:   "schnorr",
		Short: "Make a key and sign alone, with BIP-340 or its 2018 draft",
		Example: `  tutti schnorr keygen
  tutti schnorr sign --message hello`,
	}, schnorrKeygenCommand(u), schnorrSignCommand(u))
}

// A soloKey is one signer's whole key, in either Schnorr scheme.
type soloKey struct {
	public []byte
	sign   func(message []byte) ([64]byte, error)
}

// soloSchemes maps each scheme to the function that loads its secret key.
func soloSchemes() map[string]func(secret []byte) (soloKey, error) {
	return map[string]func([]byte) (soloKey, error){
		"bip340": func(secret []byte) (soloKey, error) {
			key, err := bip340.NewPrivateKey(secret)
			if err != nil {
				return soloKey{}, err
			}
			public := key.Public().Bytes()
			return soloKey{public[:], func(message []byte) ([64]byte, error) { return key.Sign(rand.Reader, message) }}, nil
		},
		"schnorr2018": func(secret []byte) (soloKey, error) {
			key, err := schnorr2018.NewPrivateKey(secret)
			if err != nil {
				return soloKey{}, err
			}
			public := key.Public().Bytes()
			return soloKey{public[:], key.Sign}, nil
		},
	}
}

func addSoloSchemeFlag(cmd *cobra.Command) *string {
	names := slices.Sorted(maps.Keys(soloSchemes()))
	scheme := cmd.Flags().String("scheme", "bip340", "the scheme `S`: "+strings.Join(names, " or "))
	cmdline.Complete(cmd, "scheme", names...)
	return scheme
}

func schnorrKeygenCommand(u *ui.UI) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keygen",
		Short: "Make a key: save the secret in a file and print the public key",
		Long: `Make a key for one signer and print its public key. The secret key goes, as hex
and unencrypted, into a new file with mode 0600. No file is ever overwritten.`,
		Example: `  tutti schnorr keygen
  tutti schnorr keygen --scheme schnorr2018 --out draft.key`,
	}
	scheme := addSoloSchemeFlag(cmd)
	out := cmd.Flags().String("out", defaultKeyFile, "save the secret key in this new `FILE`")
	cmd.RunE = cmdline.Action(func(context.Context, []string) error { return schnorrKeygen(u, *scheme, *out) })
	return cmd
}

func schnorrKeygen(u *ui.UI, scheme, path string) error {
	scheme, load, err := pickScheme(soloSchemes(), scheme)
	if err != nil {
		return err
	}
	scalar, err := secp256k1.RandomScalar(rand.Reader)
	if err != nil {
		return err
	}
	secret := scalar.Bytes()
	key, err := load(secret[:])
	if err != nil {
		return err
	}
	if path == "-" || path == "" {
		return ui.Fail(ui.Usage, "--out: a secret is never written to standard output").WithHint("name a file")
	}
	if err = files.CheckNew("--out", path); err == nil {
		err = files.WriteNew("--out", path, fmt.Appendf(nil, "%x\n", secret))
	}
	if err != nil {
		return err
	}
	u.Progress("The secret key is in %s. Keep it private. The public key is:", path)
	u.Result(ui.NewEvent("key", soloKeyFields{Scheme: scheme, PublicKey: key.public, File: path}, ui.Hex(key.public).String()))
	return nil
}

// soloKeyFields are those of the key event, without the ones that only a group has.
type soloKeyFields struct {
	Scheme    string `json:"scheme"`
	PublicKey ui.Hex `json:"public_key"`
	File      string `json:"file"`
}

const (
	keyFileLimit = 4 << 10
	keyFileHint  = "--key-file names a file of 64 hex digits, never the key itself; tutti schnorr keygen makes one"
)

func schnorrSignCommand(u *ui.UI) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sign [message]",
		Short: "Sign a message with a key file",
		Long: `Sign a message with the secret key in a file, and print the signature.
BIP-340 signs a message of any length; the 2018 draft signs exactly 32 bytes.`,
		Example: `  tutti schnorr sign --message hello
  tutti schnorr sign --key-file release.key --file release.tar --json
  age -d schnorr.key.age | tutti schnorr sign --key-file - --message hello
  tutti schnorr sign --scheme schnorr2018 --key-file draft.key --message-hex DIGEST`,
	}
	scheme := addSoloSchemeFlag(cmd)
	keyFile := cmd.Flags().String("key-file", defaultKeyFile, "read the secret key from `FILE` (- for standard input)")
	message := messageflag.Add(cmd, localMessageLimit)
	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error { return schnorrSign(ctx, u, *scheme, *keyFile, message) })
	return cmd
}

func schnorrSign(ctx context.Context, u *ui.UI, scheme, keyFile string, m *messageflag.Flags) error {
	scheme, load, err := pickScheme(soloSchemes(), scheme)
	if err != nil {
		return err
	}
	message, err := messageflag.Read(ctx, u, m)
	if err != nil {
		return err
	}
	if err := verifiers()[scheme].checkLength("the message", batchfile.Message, message); err != nil {
		return err
	}
	secret, err := readSecretKey(ctx, u, keyFile)
	if err != nil {
		return err
	}
	key, err := load(secret)
	if err != nil {
		return ui.Fail(ui.Usage, "--key-file: the key is zero, or not below the order of the group").WithHint(keyFileHint)
	}
	if isKeyFile(message, secret) {
		return ui.Fail(ui.Usage, "the message is the secret key, which the signature event would print").WithHint("--file names the message, and --key-file the key")
	}
	signature, err := key.sign(message)
	if err != nil {
		return err
	}
	u.Result(show.SignatureEvent{Scheme: scheme, PublicKey: key.public, Message: message, Signature: signature[:]})
	return nil
}

func readSecretKey(ctx context.Context, u *ui.UI, path string) ([]byte, error) {
	saved, err := files.ReadText(ctx, u, "--key-file", path, keyFileLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ui.AsFailure(err).WithHint(keyFileHint)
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
		return nil, ui.Fail(ui.Usage, "--key-file: character %d is not a hex digit", notHex.Position).WithHint(keyFileHint)
	}
	if err != nil {
		return nil, ui.Fail(ui.Usage, "--key-file: the key has %w", err).WithHint(keyFileHint)
	}
	if len(secret) != 32 {
		return nil, ui.Fail(ui.Usage, "--key-file: the key has %d bytes, not 32", len(secret)).WithHint(keyFileHint)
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
