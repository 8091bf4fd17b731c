package main

import (
	"crypto/rand"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/signature/bip340"
	"github.com/tutti/tutti/signature/schnorr2018"
)

const defaultKeyFile = "schnorr.key"

func (a *app) schnorrCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "schnorr",
		Short: "Make a key and sign alone, with BIP-340 or its 2018 draft",
		Example: `  tutti schnorr keygen
  tutti schnorr sign --message hello`,
	}, a.schnorrKeygenCommand(), a.schnorrSignCommand())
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
	names := schemeNames(soloSchemes())
	scheme := cmd.Flags().String("scheme", "bip340", "the scheme `S`: "+strings.Join(names, " or "))
	completeFlag(cmd, "scheme", names...)
	return scheme
}
