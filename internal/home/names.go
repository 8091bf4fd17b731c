package home

import (
	"errors"
	"path/filepath"

	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/payload/directory"
)

const nameFilesRecord = "files"

// nameFiles has bytes, since a path need not be UTF-8.
type nameFiles struct {
	Registry []byte `cbor:"1,keyasint,omitempty"`
	Tokens   []byte `cbor:"2,keyasint,omitempty"`
}

// HasNames reports whether the home in dir has ever stored a contact or a path. It needs no passphrase.
func HasNames(dir string) bool { return vault.HasAny(dir, vault.Names) }

// NameFiles returns the paths that this home remembers.
func (h *Home) NameFiles() (directory.Files, error) {
	var stored nameFiles
	if err := h.vault.Get(vault.Names, nameFilesRecord, &stored); err != nil && !errors.Is(err, vault.ErrNotFound) {
		return directory.Files{}, err
	}
	return directory.Files{Registry: string(stored.Registry), Tokens: string(stored.Tokens)}, nil
}

// SetNameFiles remembers these paths in place of the earlier ones, made absolute.
func (h *Home) SetNameFiles(files directory.Files) (err error) {
	for _, path := range []*string{&files.Registry, &files.Tokens} {
		if *path == "" {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if stored, err := h.NameFiles(); err == nil && stored == files {
		return nil
	}
	return h.vault.Put(vault.Names, nameFilesRecord, nameFiles{[]byte(files.Registry), []byte(files.Tokens)})
}

// Directory returns what this home knows. If a record is damaged, it returns the rest with the error.
func (h *Home) Directory() (*directory.Directory, error) {
	contacts, contactsErr := h.Contacts()
	files, filesErr := h.NameFiles()
	return directory.New(contacts, files), errors.Join(contactsErr, filesErr)
}
