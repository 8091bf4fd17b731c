package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func (a *app) bitcoinCommands() []*cobra.Command {
	return []*cobra.Command{a.descriptorCommand(), a.cosignCommand(), a.participantCommand()}
}

// walletFlags name a wallet: a descriptor, or a key's default one, on a network.
type walletFlags struct {
	app                 *app
	cmd                 *cobra.Command
	descriptor, network string
}

func (a *app) addWalletFlags(cmd *cobra.Command) *walletFlags {
	f := &walletFlags{app: a, cmd: cmd}
	cmd.Flags().StringVar(&f.descriptor, "descriptor", "", "the Bitcoin wallet is this `DESCRIPTOR`, or the one in @FILE")
	cmd.Flags().StringVar(&f.network, "network", string(descriptor.Mainnet), "the Bitcoin `NETWORK`: mainnet, testnet, signet or regtest")
	completeFlag(cmd, "descriptor")
	completeFlag(cmd, "network", "mainnet", "testnet", "signet", "regtest")
	return f
}

// textOrFile returns a flag's value, or the text of FILE for the value @FILE.
func (a *app) textOrFile(ctx context.Context, flag, value string) (string, error) {
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		return a.readText(ctx, flag, path, 4*descriptor.MaxSize) // UTF-32 takes four bytes a character
	}
	return value, nil
}

// readDescriptor parses the value of --descriptor.
func (a *app) readDescriptor(ctx context.Context, value string) (*descriptor.Descriptor, error) {
	typed, err := a.textOrFile(ctx, "--descriptor", value)
	if err != nil {
		return nil, err
	}
	d, err := descriptor.Parse(typed)
	if err != nil && !strings.Contains(typed, "(") && typed == value {
		return nil, fail(classUsage, "%w", err).withHint("to read it from a file, write --descriptor @FILE")
	}
	if err != nil {
		return nil, fail(classUsage, "%w", err)
	}
	return d, nil
}

func (f *walletFlags) hasDescriptor() bool { return f.cmd.Flags().Changed("descriptor") }

func (f *walletFlags) readNetwork() (descriptor.Network, error) {
	network, err := descriptor.ParseNetwork(text.Trim(f.network))
	if err != nil {
		return "", fail(classUsage, "--network: %w", err)
	}
	return network, nil
}

// read takes a nil key only if --descriptor was given.
func (f *walletFlags) read(ctx context.Context, key *payload.Key) (*descriptor.Descriptor, descriptor.Network, error) {
	network, err := f.readNetwork()
	if err != nil {
		return nil, "", err
	}
	if f.hasDescriptor() {
		d, err := f.app.readDescriptor(ctx, f.descriptor)
		return d, network, err
	}
	d, err := descriptor.Default(key, network)
	if err != nil {
		return nil, "", fail(classUsage, "%w", err)
	}
	return d, network, nil
}

// checkedOutput derives an output, and refuses it if a key is named that cannot sign for it.
func checkedOutput(d *descriptor.Descriptor, network descriptor.Network, name string, key *payload.Key, branch int, index uint32) (*descriptor.Output, error) {
	if network == descriptor.Mainnet && d.HasTestKeys() {
		return nil, fail(classUsage, "the descriptor has a tpub, which is not for mainnet").withHint("name its network with --network")
	}
	out, err := d.Derive(branch, index)
	if err != nil {
		return nil, fail(classUsage, "%w", err)
	}
	if key != nil && !slices.ContainsFunc(out.Find(key), func(p descriptor.Place) bool { return !p.Participant }) {
		return nil, fail(classRefused, "%s is not among the keys that can sign for this descriptor", name).
			withHint("a Schnorr key signs in tr(), an ECDSA key in wpkh(), and no group's key inside another musig()")
	}
	return out, nil
}

// showPlaces says who can spend, since a key that is in a wallet need not control it.
func (a *app) showPlaces(name string, out *descriptor.Output, places []descriptor.Place) {
	for leaf := descriptor.KeyPath; leaf < len(out.Leaves); leaf++ {
		way, part := "The key path", "does not involve"
		if leaf != descriptor.KeyPath {
			way = fmt.Sprintf("Leaf %d", leaf+1)
		}
		if slices.ContainsFunc(places, func(p descriptor.Place) bool { return p.Leaf == leaf }) {
			part = "involves"
		}
		a.out.progress("%s %s %s.", way, part, name)
	}
}

// parseCount reads a flag in decimal, since a number flag would take 010 for 8.
func parseCount(flag, value string) (uint32, error) {
	n, err := strconv.ParseUint(text.Trim(value), 10, 31)
	if err != nil {
		return 0, fail(classUsage, "%s: %s is not a whole number from 0 to 2147483647", flag, text.Quote(value))
	}
	return uint32(n), nil
}

func (a *app) addBitcoinAddressFlags(cmd *cobra.Command, path *pathFlag) addresser {
	wallet := a.addWalletFlags(cmd)
	change := cmd.Flags().String("change", "0", "take branch `N` of a Bitcoin wallet: 0 receives, 1 is for change")
	index := cmd.Flags().String("index", "0", "take address `N` of that branch")
	completeFlag(cmd, "change", "0", "1")
	completeFlag(cmd, "index")
	show := func(ctx context.Context, name string, key *payload.Key) error {
		if path.given {
			return fail(classUsage, "a Bitcoin address takes no --path").withHint("for the path 0/7, write --change 0 --index 7")
		}
		branch, err := parseCount("--change", *change)
		if err != nil {
			return err
		}
		number, err := parseCount("--index", *index)
		if err != nil {
			return err
		}
		d, network, err := wallet.read(ctx, key)
		if err != nil {
			return err
		}
		out, err := checkedOutput(d, network, name, key, int(branch), number)
		if err != nil {
			return err
		}
		if key != nil && len(out.Leaves) > 0 {
			a.showPlaces(name, out, out.Find(key))
		}
		address, err := out.Address(network)
		if err == nil && key != nil && wallet.hasDescriptor() {
			err = a.rememberWallet(ctx, name, key, d)
		}
		if err == nil {
			a.out.result(addressEvent{Address: address})
		}
		return err
	}
	return addresser{
		flags: []string{"descriptor", "network", "change", "index"},
		ofKey: show,
		withoutKey: func(ctx context.Context) (bool, error) {
			if !wallet.hasDescriptor() {
				return false, nil
			}
			return true, show(ctx, "", nil)
		},
	}
}
