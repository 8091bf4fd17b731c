package walletfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/btcutil/v2/hdkeychain"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share/derive"
)

// A Format is what another wallet imports in order to watch.
type Format string

// The formats of [Export].
const (
	// BitcoinCore is the argument of importdescriptors.
	BitcoinCore Format = "bitcoin-core"
	// BSMS is BIP-129's descriptor record, which Nunchuk imports.
	BSMS Format = "bsms"
	// Electrum is a zpub or a vpub.
	Electrum Format = "electrum"
	// Sparrow is a descriptor without musig().
	Sparrow Format = "sparrow"
)

// cosignerStep leads to the child that joins other wallets. Steps 0 and 1 are the default wallet's.
const cosignerStep = 2

var sparrowWallet = regexp.MustCompile(`^((wpkh|tr)\([^,(]*pub[^,(]*\)#|(sh\()?wsh\(sortedmulti\()`)

// Export writes a wallet for other software to watch. The result holds no secret, but shows every address.
func Export(d *descriptor.Descriptor, format Format, network descriptor.Network) (string, error) {
	d, err := onNetwork(d, network)
	if err != nil {
		return "", err
	}
	switch format {
	case BitcoinCore:
		return coreImport(d, network)
	case BSMS:
		return bsmsRecord(withOrigin(d), network)
	case Electrum:
		xpub, kind := soleKey(d)
		if kind != descriptor.WPKH {
			return "", errors.New("one key describes to Electrum only wpkh(XPUB/<0;1>/*), the default wallet of an ECDSA key; watch any other with Sparrow or Bitcoin Core")
		}
		if network == descriptor.Mainnet {
			return inForm(xpub, "zpub")
		}
		return inForm(xpub, "vpub")
	case Sparrow:
		text := withOrigin(d).String()
		if !sparrowWallet.MatchString(text) {
			return "", errors.New("only wallets of one xpub, and wsh(sortedmulti()), suit Sparrow; watch this one with Bitcoin Core")
		}
		return text, nil
	}
	return "", fmt.Errorf("there is no format %.40q", format)
}

// onNetwork writes every extended key in the network's form, which is the only one that wallets take.
func onNetwork(d *descriptor.Descriptor, network descriptor.Network) (_ *descriptor.Descriptor, err error) {
	if _, err := btc.Params(network); err != nil {
		return nil, err
	}
	if network == descriptor.Mainnet && d.HasTestKeys() {
		return nil, errors.New("the descriptor has a tpub, which is not for mainnet")
	} else if network == descriptor.Mainnet {
		return d, nil
	}
	return descriptor.Parse(keyAndPath.ReplaceAllStringFunc(withoutChecksum(d.String()), func(found string) string {
		parts := keyAndPath.FindStringSubmatch(found)
		tpub, _ := inForm(parts[1], "tpub") // a missing key fails to parse
		return tpub + parts[2]
	}))
}

func inForm(xpub, form string) (string, error) {
	key, err := hdkeychain.NewKeyFromString(xpub)
	if err == nil {
		key, err = key.CloneWithVersion(binary.BigEndian.AppendUint32(nil, btc.KeyForms[form].Version))
	}
	if err != nil {
		return "", err
	}
	return key.String(), nil
}

// soleKey returns nothing unless the wallet is one extended key's, at /<0;1>/*. A musig() counts as BIP-328's xpub.
func soleKey(d *descriptor.Descriptor) (xpub string, kind descriptor.Type) {
	first, err := d.Derive(0, 0)
	if err != nil || len(first.Leaves) > 0 || first.Type != descriptor.WPKH && first.Type != descriptor.Taproot ||
		!slices.Equal(first.Key.Path, derive.Path{0, 0}) || !strings.Contains(d.String(), "/<0;1>/*)#") {
		return "", ""
	}
	return first.Key.XPub, first.Type
}

// withOrigin is for Sparrow and Nunchuk, which take no key without a path before it. A group's key has
// none, so it gets the usual one under a fingerprint of zero, which signers read as unknown.
func withOrigin(d *descriptor.Descriptor) *descriptor.Descriptor {
	xpub, kind := soleKey(d)
	if first, err := d.Derive(0, 0); err != nil || xpub == "" || len(first.Key.Origin) > len(first.Key.Path) {
		return d
	}
	purpose, coin := 86, 0
	if kind == descriptor.WPKH {
		purpose = 84
	}
	if d.HasTestKeys() {
		coin = 1
	}
	if placed, err := descriptor.Parse(fmt.Sprintf("%s([00000000/%dh/%dh/0h]%s/**)", kind, purpose, coin, xpub)); err == nil {
		return placed
	}
	return d
}

func bsmsRecord(d *descriptor.Descriptor, network descriptor.Network) (string, error) {
	first, err := d.Derive(0, 0)
	if err != nil {
		return "", err
	}
	address, err := first.Address(network)
	text, paths := d.String(), noRestrictions
	if template := strings.ReplaceAll(withoutChecksum(text), "/<0;1>/*", "/**"); d.Branches() == 2 && !strings.Contains(template, "<") {
		text, paths = template, usualPaths
	}
	return strings.Join([]string{bsmsVersion, text, paths, address}, "\n"), err
}

// An importRequest is one entry of the argument of importdescriptors.
type importRequest struct {
	Descriptor string `json:"desc"`
	// Timestamp 0 scans the whole chain, so that no earlier payment is missed.
	Timestamp int  `json:"timestamp"`
	Active    bool `json:"active"`
	Internal  bool `json:"internal"`
	// Range has the first and the last index, so that a node with a small keypool misses no change.
	Range []int `json:"range,omitempty"`
}

func coreImport(d *descriptor.Descriptor, network descriptor.Network) (string, error) {
	branches, err := d.Split(network)
	if err != nil {
		return "", err
	}
	requests := make([]importRequest, len(branches))
	for i, branch := range branches {
		// Bitcoin Core hands out addresses of one ranged descriptor, and change of one more.
		requests[i] = importRequest{Descriptor: branch, Active: d.Ranged() && i < 2, Internal: i == 1}
		if d.Ranged() {
			requests[i].Range = []int{0, descriptor.SearchRange - 1}
		}
	}
	text, err := json.Marshal(requests)
	return string(text), err
}

// CosignerKey returns what a group gives to become one key of a Liana, Sparrow or
// Nunchuk wallet: the xpub of its child at m/2, after that origin. The last two take no key without a path.
func CosignerKey(key *payload.Key, network descriptor.Network) (string, error) {
	wallet, err := descriptor.Default(key, network)
	if err != nil {
		return "", err
	}
	xpub, _ := soleKey(wallet)
	child, err := hdkeychain.NewKeyFromString(xpub)
	if err == nil {
		child, err = child.Derive(cosignerStep)
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("[%x/%d]%s", btc.Fingerprint(key.PublicKey), cosignerStep, child), nil
}
