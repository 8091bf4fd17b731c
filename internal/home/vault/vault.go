// Package vault is a member's encrypted storage: a header that the passphrase
// opens, and one file per record.
//
// A file per record, rather than a database, means that a replaced secret does
// not linger in free pages, that damage costs one record, and that several
// commands can use one home at once.
package vault

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/internal/base/transcript"
)

const (
	formatVersion = 1
	headerName    = "vault"
	lockFolder    = "locks"
)

// The reasons why a vault or a record cannot be had.
var (
	ErrNoVault         = errors.New("no vault here")
	ErrPassphrase      = errors.New("wrong passphrase")
	ErrShortPassphrase = fmt.Errorf("a new passphrase needs at least %d characters", minPassphrase)
	ErrDamaged         = errors.New("the vault is damaged")
	ErrNotFound        = errors.New("no such record")
	ErrExists          = errors.New("the record exists")
)

// A Vault is an unlocked home. It is safe for concurrent use, also by several processes.
type Vault struct {
	dir string
	// secrets is a closure so that no formatting by reflection reaches them.
	secrets func() *roots
}

// Exists reports whether dir has a vault, whole or not.
func Exists(dir string) bool {
	_, err := readHeader(dir)
	return !errors.Is(err, ErrNoVault)
}

// Open unlocks the vault in dir. It writes nothing.
func Open(dir string, passphrase []byte) (*Vault, error) {
	h, err := readHeader(dir)
	if err != nil {
		return nil, err
	}
	secrets, err := h.unlock(passphrase)
	if err != nil {
		return nil, err
	}
	return &Vault{dir, func() *roots { return &secrets }}, nil
}

// OpenOrCreate is like Open, but makes a vault where there is none.
func OpenOrCreate(dir string, passphrase []byte) (*Vault, error) {
	var identity [32]byte
	rand.Read(identity[:])
	return OpenOrCreateAs(dir, passphrase, identity)
}

// OpenOrCreateAs gives a new vault the identity that a backup holds.
func OpenOrCreateAs(dir string, passphrase []byte, identity [32]byte) (*Vault, error) {
	if Exists(dir) {
		return Open(dir, passphrase)
	}
	secrets := roots{Identity: identity}
	rand.Read(secrets.Master[:])
	data, err := sealHeader(passphrase, &secrets)
	if err != nil {
		return nil, err
	}
	v := &Vault{dir, func() *roots { return &secrets }}
	err = v.exclusively(func() error {
		if Exists(dir) {
			return ErrExists
		}
		return atomicfile.Write(filepath.Join(dir, headerName), data, 0o600)
	})
	if errors.Is(err, ErrExists) {
		return Open(dir, passphrase)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

// SetPassphrase replaces the header, so that a crash leaves exactly one passphrase that opens the vault.
func (v *Vault) SetPassphrase(passphrase []byte) error {
	data, err := sealHeader(passphrase, v.secrets())
	if err != nil {
		return err
	}
	return v.exclusively(func() error { return atomicfile.Write(filepath.Join(v.dir, headerName), data, 0o600) })
}

func readHeader(dir string) (header, error) {
	path := filepath.Join(dir, headerName)
	data, err := readFile(path, maxHeaderSize)
	if errors.Is(err, fs.ErrNotExist) {
		// A new header would hide the loss of the one that opens these keys.
		if names, _ := recordFiles(filepath.Join(dir, string(Keys))); len(names) > 0 {
			return header{}, damaged(path, errors.New("it is missing"))
		}
		return header{}, ErrNoVault
	}
	if err != nil {
		return header{}, err
	}
	h, err := parseHeader(data)
	if err != nil {
		return h, damaged(path, err)
	}
	return h, nil
}

func readFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, damaged(path, fmt.Errorf("it is not a file of at most %d bytes", limit))
	}
	return os.ReadFile(path)
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%w: %s: %w", ErrDamaged, path, cause)
}

// IdentitySeed returns the secret behind the member's identity.
func (v *Vault) IdentitySeed() [32]byte { return v.secrets().Identity }

func (v *Vault) derive(tag string, items ...[]byte) *[32]byte {
	return new(transcript.Derive(&v.secrets().Master, tag, items...))
}

// binding ties a ciphertext to the format version and to its place in the home.
func binding(place string) []byte {
	sum := transcript.Sum("tutti/vault/binding", transcript.Int(formatVersion), []byte(place))
	return sum[:]
}

func (v *Vault) exclusively(do func() error) error {
	return lockfile.With(filepath.Join(v.dir, lockFolder, "write"), do)
}
