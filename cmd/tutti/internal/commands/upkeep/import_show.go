package upkeep

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/share/foreign"
)

// show lets the owner see that the group will hold the wallet, or the key, that they know.
func (w oldWallet) show(u *ui.UI, whole *share.Share, spec member.KeySpec, dryRun bool) error {
	scheme, err := importScheme(spec, whole, false)
	if err != nil {
		return err
	}
	row, _ := schemes.Find(scheme, "") // importScheme has checked the name
	public := &payload.Key{Algorithm: row.Algorithm(), PublicKey: whole.Public().Key(), ChainCode: whole.Public().ChainCode()}
	if w.key.Origin.Script == foreign.Uncompressed {
		u.Progress("The WIF is of an uncompressed key. The group's key is compressed, and does not have its Bitcoin address.")
	}
	if w.key.AlsoElectrum {
		u.Progress("These words could be an Electrum seed too. If Electrum made them, this is another wallet: stop, and import the zprv that electrum getmasterprivate prints.")
	}
	if len(w.account) > 0 && slices.Contains([]uint32{44, 48, 49, 84, 86}, w.account[0]) {
		u.Progress("The first step of --account is not hardened, so this is probably another wallet. A shell removes ' from a path: write %dh.", w.account[0])
	}
	isMultisig := spec.Purpose == member.PurposeBitcoin && (w.hasScriptHash() || w.account.Standard() == 48)
	if isMultisig {
		u.Progress("This is one key of a multisig wallet. Its addresses come only from that wallet's descriptor, which each member gives to tutti descriptor.")
	}
	if usualAccounts[spec.Purpose] != "" && !isMultisig {
		return w.showFirstAddress(u, public, spec.Purpose)
	}
	if !dryRun { // whose result is the public key
		u.Progress("The public key is %x. Go on only if it is the one that you know.", schemeflag.PublicKeyUnder(scheme, public.PublicKey))
	}
	return nil
}

func (w oldWallet) showFirstAddress(u *ui.UI, public *payload.Key, purpose member.Purpose) (err error) {
	var address, where string
	var path derive.Path
	kind, _ := payload.Lookup(purpose)
	network := descriptor.Mainnet
	if w.isTestnet() {
		network = descriptor.Testnet
	}
	switch extended := w.key.Extended; {
	case purpose == member.PurposeBitcoin && w.key.Origin.Form == foreign.WIF:
		address, err = singleKeyAddress(u, public, network)
	case purpose == member.PurposeBitcoin:
		address, err = kind.Address(public, derive.Path{0, 0}, string(network))
	case purpose == member.PurposeEthereum && extended != nil && slices.Contains([]int{3, 4}, extended.Depth+len(w.account)):
		// BIP-44 puts addresses two steps below an account, at depth 5.
		path = make(derive.Path, 5-extended.Depth-len(w.account))
		where = ", at --path " + path.String()
		fallthrough
	default:
		address, err = kind.Address(public, path, "")
	}
	if err != nil {
		return ui.Fail(ui.Usage, "%w", err)
	}
	u.Progress("The first address is %s%s. Go on only if your wallet shows it too.", address, where)
	u.ResultIfJSON(show.Address(address, path))
	return nil
}

// singleKeyAddress is the key's own address. Those of the group's default wallet are its children's.
func singleKeyAddress(u *ui.UI, public *payload.Key, network descriptor.Network) (string, error) {
	text := fmt.Sprintf("wpkh(%x)", public.PublicKey)
	if public.Algorithm != payload.ECDSA {
		text = fmt.Sprintf("tr(%x)", public.PublicKey[1:])
	}
	wallet, err := descriptor.Parse(text)
	if err != nil {
		return "", err
	}
	output, err := wallet.Derive(0, 0)
	if err != nil {
		return "", err
	}
	u.Progress("A WIF is one key, whose address is not in the group's default wallet. To use it, give --descriptor '%s'.", text)
	return output.Address(network)
}
