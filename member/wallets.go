package member

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/member/internal/vault"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// A walletRecord is a descriptor that this home's user has given for the key of that name.
type walletRecord struct {
	Key        string `cbor:"1,keyasint"`
	ID         string `cbor:"2,keyasint"`
	Descriptor string `cbor:"3,keyasint"`
}

func (r *walletRecord) name() string { return r.ID + " " + r.Key }

func (r *walletRecord) open() (*descriptor.Descriptor, error) {
	if r == nil {
		return nil, fmt.Errorf("%w: a wallet is missing", ErrDamaged)
	}
	d, err := descriptor.Parse(r.Descriptor)
	if err != nil || d.ID() != r.ID || checkName("name", r.Key) != nil {
		return nil, fmt.Errorf("%w: the wallet %.64q of %.64q", ErrDamaged, r.ID, r.Key)
	}
	return d, nil
}

// RememberWallet makes a Bitcoin wallet known for the named key or [Participant], and reports
// whether it was new. A request's descriptor proves change only if it is known, and no request
// makes it so. Give the user's own copy, never one from a request.
//
// The key then counts as not backed up, until a [Member.Backup] holds the descriptor.
// A key's default wallet needs no descriptor, and is not stored.
func (m *Member) RememberWallet(key string, d *descriptor.Descriptor) (added bool, err error) {
	if added, err = m.rememberWallet(cleanName(key), d); err != nil {
		return false, classify(err)
	}
	return added, nil
}

func (m *Member) rememberWallet(name string, d *descriptor.Descriptor) (bool, error) {
	key, alone, err := m.signerIn(name, d)
	if err != nil || isDefaultWallet(key, d) {
		return false, err
	}
	r := &walletRecord{Key: name, ID: d.ID(), Descriptor: d.String()}
	if m.vault.Get(vault.Wallets, r.name(), new(walletRecord)) == nil {
		return false, nil
	}
	if err := m.outdateBackup(name, alone); err != nil {
		return false, err
	}
	return true, m.vault.Put(vault.Wallets, r.name(), r) // also in place of a damaged one
}

// outdateBackup notes that no backup so far finds all the coins of a key, or of a participant key if alone.
func (m *Member) outdateBackup(name string, alone bool) error {
	gone := failf(Local, "%w %q any more", ErrNoKey, name)
	if alone {
		return vault.Update(m.vault, vault.Participants, name, func(r *participantRecord) (*participantRecord, error) {
			if r == nil {
				return nil, gone
			}
			r.BackedUp = false
			return r, nil
		})
	}
	return vault.Update(m.vault, vault.Keys, name, func(k *keyRecord) (*keyRecord, error) {
		if k == nil {
			return nil, gone
		}
		for _, held := range k.all() {
			held.BackedUp = false
		}
		return k, nil
	})
}

// signerIn returns the key of that name that signs in a wallet, and whether it is
// a participant key, which can share its name with a group's.
func (m *Member) signerIn(name string, d *descriptor.Descriptor) (key *payload.Key, alone bool, err error) {
	out, err := d.Derive(0, 0)
	if err != nil {
		return nil, false, &Error{Class: BadInput, Err: err}
	}
	signs := func(key *payload.Key, asParticipant bool) bool {
		return slices.ContainsFunc(out.Find(key), func(p descriptor.Place) bool { return p.Participant == asParticipant })
	}
	participant, participantErr := m.Participant(name)
	if participantErr == nil && signs(participant.Key, true) {
		return participant.Key, true, nil
	}
	k, h, err := m.held(name)
	if errors.Is(err, ErrNoKey) {
		err = participantErr
	} else if err == nil && k.Roster.Offer.Purpose == PurposeBitcoin && signs(h.payloadKey(), false) {
		return h.payloadKey(), false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return nil, false, failf(Refused, "%s is not among the keys that can sign for this descriptor", name)
}

func isDefaultWallet(key *payload.Key, d *descriptor.Descriptor) bool {
	network := descriptor.Mainnet
	if d.HasTestKeys() {
		network = descriptor.Testnet
	}
	plain, err := descriptor.Default(key, network)
	return err == nil && plain.ID() == d.ID()
}

// Wallets lists what [Member.RememberWallet] has stored for the named key, sorted by ID.
// If a record is damaged, it returns the others with the error.
func (m *Member) Wallets(key string) (wallets []*descriptor.Descriptor, err error) {
	if _, err = m.loadKey(key); errors.Is(err, ErrNoKey) {
		_, err = m.loadParticipant(key)
	}
	if err != nil {
		return nil, classify(err)
	}
	records, err := m.walletsOf(key)
	for _, r := range records {
		d, openErr := r.open()
		if err = cmp.Or(err, openErr); openErr == nil {
			wallets = append(wallets, d)
		}
	}
	if err != nil {
		return wallets, classify(err)
	}
	return wallets, nil
}

// ForgetWallet undoes [Member.RememberWallet] for the descriptor with that ID.
func (m *Member) ForgetWallet(key, id string) error {
	name := (&walletRecord{Key: cleanName(key), ID: id}).name()
	if errors.Is(m.vault.Get(vault.Wallets, name, new(walletRecord)), vault.ErrNotFound) {
		return failf(BadInput, "this home knows no wallet with the ID %.64q for %.64q", id, key)
	}
	if err := m.vault.Delete(vault.Wallets, name); err != nil {
		return classify(err)
	}
	return nil
}

func (m *Member) loadWallets() ([]*walletRecord, error) {
	records, err := vault.All[walletRecord](m.vault, vault.Wallets)
	slices.SortFunc(records, func(a, b *walletRecord) int { return cmp.Compare(a.name(), b.name()) })
	return records, err
}

func (m *Member) walletsOf(key string) ([]*walletRecord, error) {
	records, err := m.loadWallets()
	return slices.DeleteFunc(records, func(r *walletRecord) bool { return r.Key != cleanName(key) }), err
}

// knownWallets is for [payload.Key.Wallets]. A damaged record stops no signature: its change shows as a payment.
func (m *Member) knownWallets(key string) (ids []string) {
	records, _ := m.walletsOf(key)
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	return ids
}

// claimedWallet takes the requester's word. That is for the service alone, whose
// rules refuse every descriptor that their own setting does not list.
func (p payloadBody) claimedWallet() []string {
	if text, given := p.Params[bitcoin.ParamDescriptor]; given {
		if d, err := descriptor.Parse(text); err == nil { // decoding reports the error
			return []string{d.ID()}
		}
	}
	return nil
}

// dropWallets follows the removal of a key. Its wallets pass to the home's other
// keys in them, since a recovery key finds no coin without the descriptor.
func (m *Member) dropWallets(key string) error {
	wallets, _ := m.walletsOf(key) // a damaged record is of no use to any key
	if len(wallets) == 0 {
		return nil
	}
	names := m.bitcoinSigners()
	for _, r := range wallets {
		d, err := r.open()
		if err != nil {
			return err
		}
		heirs := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			_, _, err := m.signerIn(name, d)
			return err != nil
		})
		for _, heir := range heirs {
			if _, err := m.rememberWallet(heir, d); err != nil {
				return err
			}
		}
		if slices.Contains(heirs, r.Key) {
			continue
		}
		if err := m.vault.Delete(vault.Wallets, r.name()); err != nil {
			return err
		}
	}
	return nil
}

// bitcoinSigners names the readable keys that could be in a wallet.
func (m *Member) bitcoinSigners() (names []string) {
	keys, _ := m.loadKeys()
	for _, k := range keys {
		if k.Roster.Offer.Purpose == PurposeBitcoin {
			names = append(names, k.Name)
		}
	}
	participants, _ := m.loadParticipants()
	for _, r := range participants {
		names = append(names, r.Name)
	}
	return names
}

func (b *Backup) restoreWallets(home *Member) error {
	for _, r := range b.content().Wallets {
		if err := home.vault.Put(vault.Wallets, r.name(), r); err != nil {
			return classify(err)
		}
	}
	return nil
}

func (b *Backup) coversWallets(home *Member) error {
	records, err := home.loadWallets()
	for _, r := range records {
		if !slices.ContainsFunc(b.content().Wallets, func(saved *walletRecord) bool { return saved.name() == r.name() }) {
			return failf(Refused, "the backup lacks the descriptor of the wallet %s of %s", r.ID, r.Key)
		}
	}
	return err
}
