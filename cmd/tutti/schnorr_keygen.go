package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/curve/secp256k1"
)

func (a *app) schnorrKeygenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keygen",
		Short: "Make a key: save the secret in a file and print the public key",
		Long: `Make a key for one signer and print its public key. The secret key goes, as hex
and unencrypted, into a new file with mode 0600. No file is ever overwritten.`,
		Example: `  tutti schnorr keygen
  tutti schnorr keygen --scheme schnorr2018 --out draft.key`,
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	scheme := addSoloSchemeFlag(cmd)
	out := cmd.Flags().String("out", defaultKeyFile, "save the secret key in this new `FILE`")
	cmd.RunE = a.action(func(context.Context, []string) error { return a.schnorrKeygen(*scheme, *out) })
	return cmd
}

func (a *app) schnorrKeygen(scheme, path string) error {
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
	if err := writeSecretFile("--out", path, fmt.Appendf(nil, "%x\n", secret)); err != nil {
		return err
	}
	a.out.progress("The secret key is in %s. Keep it private. The public key is:", path)
	a.out.result(soloKeyEvent{Scheme: scheme, PublicKey: key.public, File: path})
	return nil
}

// writeSecretFile creates a private file. It leaves nothing behind if it fails.
func writeSecretFile(flag, path string, content []byte) error {
	if path == "-" {
		return fail(classUsage, "%s: a secret is never written to standard output", flag).withHint("name a file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fail(classUsage, "%s already exists, and is never overwritten", path).withHint("choose another name with %s", flag)
	}
	if err != nil {
		return fileFailure(flag, err)
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return fileFailure(flag, err)
}

// soloKeyEvent is the key event without the fields that only a group has.
type soloKeyEvent struct {
	Scheme    string   `json:"scheme"`
	PublicKey hexBytes `json:"public_key"`
	File      string   `json:"file"`
}

func (soloKeyEvent) kind() string    { return "key" }
func (e soloKeyEvent) human() string { return e.PublicKey.String() }
