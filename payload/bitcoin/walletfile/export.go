package walletfile

import (
	"encoding/binary"
	"encoding/hex"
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

// unspendableKey is BIP-341's point H.
const unspendableKey = "0250929b74c1a04954b78b4b6035e97a5e078a5a0f28ec96d547bfee9ace803ac0"

var (
	sparrowWallet = regexp.MustCompile(`^((wpkh|tr)\([^,(]*pub[^,(]*\)#|(sh\()?wsh\(sortedmulti\()`)
	originAndKey  = regexp.MustCompile(`(\[[^\]]*\])?[xt]pub[0-9A-Za-z]+`)
	// usualOrigins are those of BIPs 84, 86 and 48, for a coin and an account.
	usualOrigins = map[descriptor.Type]string{
		descriptor.WPKH: "84h/%dh/%dh", descriptor.Taproot: "86h/%dh/%dh", descriptor.WSH: "48h/%dh/%dh/2h", descriptor.NestedWSH: "48h/%dh/%dh/1h",
	}
)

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
		if d, err = withOrigins(d); err != nil {
			return "", err
		}
		return bsmsRecord(d, network)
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
		if d, err = withOrigins(d); err != nil {
			return "", err
		}
		return forSparrow(d)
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

// withOrigins is for Sparrow and Nunchuk, which take no key without a path before it. A group's key has
// none, so it gets a usual one under a fingerprint of zero, which signers read as unknown.
func withOrigins(d *descriptor.Descriptor) (*descriptor.Descriptor, error) {
	text := withoutChecksum(d.String())
	kind, _, _ := strings.Cut(text, "(")
	layout, hasLayout := usualOrigins[descriptor.Type(kind)]
	if xpub, _ := soleKey(d); xpub != "" && strings.Contains(text, "musig(") {
		text = kind + "(" + xpub + "/**)"
	} else if !hasLayout || strings.Contains(text, "musig(") { // participants find themselves by their own fingerprints
		return d, nil
	}
	coin, accounts := 0, map[string]int{}
	if d.HasTestKeys() {
		coin = 1
	}
	return descriptor.Parse(originAndKey.ReplaceAllStringFunc(text, func(found string) string {
		xpub := found[strings.Index(found, "]")+1:]
		if strings.Contains(found, "/") || isUnspendable(xpub) {
			return found
		}
		if _, seen := accounts[xpub]; !seen {
			accounts[xpub] = len(accounts)
		}
		return "[00000000/" + fmt.Sprintf(layout, coin, accounts[xpub]) + "]" + xpub
	}))
}

// isUnspendable finds the internal key of a wallet with no key path, which is nobody's and so has no origin.
func isUnspendable(xpub string) bool {
	key, err := hdkeychain.NewKeyFromString(xpub)
	if err != nil {
		return false
	}
	point, err := key.ECPubKey()
	return err == nil && hex.EncodeToString(point.SerializeCompressed()) == unspendableKey
}

// forSparrow refuses what Sparrow would take for another wallet: it keeps each xpub once, and derives /0/* and /1/* whatever path follows.
func forSparrow(d *descriptor.Descriptor) (string, error) {
	text := d.String()
	if !sparrowWallet.MatchString(text) {
		return "", errors.New("only wallets of one xpub, and wsh(sortedmulti()), suit Sparrow; watch this one with Bitcoin Core")
	}
	usual := map[string]bool{}
	for _, key := range keyAndPath.FindAllStringSubmatch(withoutChecksum(text), -1) {
		if key[2] == "/<0;1>/*" {
			usual[key[1]] = true
		}
	}
	if len(usual) != max(1, strings.Count(text, ",")) {
		return "", errors.New("this wallet would have other addresses in Sparrow, where each key must be another xpub followed by /<0;1>/*; watch it with Bitcoin Core")
	}
	return text, nil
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
