// Package member is one participant of any number of groups: an identity, an
// encrypted home, and the steps that people and servers take with them.
//
// One member calls [Member.Create] and hands the invite to the others, who call
// [Member.Join]. Later one calls [Member.Sign] and the others [Member.Approve].
// [Member.Reshare] changes a group and keeps its key, and [Member.Backup] saves a share.
// The package keeps nonces single-use, stores before it sends, ends every wait
// at a deadline, and reports each failure as an [*Error].
//
// Each call waits for the other members, unless [Options.Detach] is set. Then it
// does what it can, and [Member.Resume] continues later, in any process.
package member

import (
	"errors"
	"path/filepath"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/member/internal/vault"
)

// Causes for which a home does not open.
var (
	ErrNoHome     = vault.ErrNoVault
	ErrPassphrase = vault.ErrPassphrase
	ErrDamaged    = vault.ErrDamaged
)

// ErrShortPassphrase refuses a new passphrase of fewer than 10 characters.
var ErrShortPassphrase = vault.ErrShortPassphrase

// A Member is an unlocked home. It is safe for concurrent use, and several
// processes may open one home.
type Member struct {
	home     string
	vault    *vault.Vault
	identity *ceremony.Identity
	links    linkCache
}

// Exists reports whether the folder home holds a member, even a damaged one.
func Exists(home string) bool { return vault.Exists(home) }

// Open unlocks an existing home. It changes nothing on disk.
func Open(home string, passphrase []byte) (*Member, error) {
	return open(home, func(dir string) (*vault.Vault, error) { return vault.Open(dir, passphrase) })
}

// OpenOrCreate is like [Open], but makes the home and a new identity if needed.
func OpenOrCreate(home string, passphrase []byte) (*Member, error) {
	return open(home, func(dir string) (*vault.Vault, error) { return vault.OpenOrCreate(dir, passphrase) })
}

// CheckNewPassphrase says whether a new home would take the passphrase. Hold a backup's to the same.
func CheckNewPassphrase(passphrase []byte) error {
	if err := vault.CheckNewPassphrase(passphrase); err != nil {
		return classify(err)
	}
	return nil
}

// ChangePassphrase makes passphrase the only one that opens this home. Backups
// and copies of the home keep theirs, and processes that have it open go on.
func (m *Member) ChangePassphrase(passphrase []byte) error {
	if err := m.vault.SetPassphrase(passphrase); err != nil {
		return classify(err)
	}
	return nil
}

func open(home string, unlock func(dir string) (*vault.Vault, error)) (*Member, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return nil, classify(err)
	}
	v, err := unlock(home)
	if errors.Is(err, ErrNoHome) || errors.Is(err, ErrPassphrase) {
		return nil, failf(BadInput, "%s: %w", home, err)
	}
	if err != nil {
		return nil, classify(err)
	}
	return &Member{home: home, vault: v, identity: ceremony.NewIdentity(v.IdentitySeed())}, nil
}

// Identity returns the public key by which other members know this one.
func (m *Member) Identity() ceremony.ID { return m.identity.ID() }
