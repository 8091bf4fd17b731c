package home

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/payload/directory"
)

// The book is one record, so that an import is taken whole or not at all.
const contactsRecord = "contacts"

// A Contact is a [directory.Contact] as it is stored.
type Contact struct {
	Name    string `cbor:"1,keyasint"`
	Chain   string `cbor:"2,keyasint"`
	Address string `cbor:"3,keyasint"`
}

// StoredContacts returns the address book, sorted by name.
func (h *Home) StoredContacts() (book []Contact, err error) {
	if err := h.vault.Get(vault.Names, contactsRecord, &book); err != nil && !errors.Is(err, vault.ErrNotFound) {
		return nil, bookError(err)
	}
	return book, nil
}

func bookError(err error) error {
	if errors.Is(err, vault.ErrDamaged) {
		return fmt.Errorf("%w; that file is the address book: delete it, and then restore a backup or import the contacts again", err)
	}
	return err
}

// Contacts is [Home.StoredContacts] in the public type.
func (h *Home) Contacts() (contacts []directory.Contact, err error) {
	book, err := h.StoredContacts()
	for _, c := range book {
		contacts = append(contacts, directory.Contact(c))
	}
	return contacts, err
}

// RestoreContacts leaves a home's own book alone, since a backup's may name an address that has been given up.
func (h *Home) RestoreContacts(book []Contact) error {
	if len(book) == 0 {
		return nil
	}
	if err := h.vault.Add(vault.Names, contactsRecord, book); !errors.Is(err, vault.ErrExists) {
		return err
	}
	return nil
}

// AddContacts stores all or none. It returns the entries that it has given another name, as they were.
func (h *Home) AddContacts(contacts []directory.Contact) (renamed []directory.Contact, err error) {
	err = h.editBook(func(book map[contactPlace]Contact) error {
		for _, given := range contacts {
			c, err := given.Normalize()
			if err != nil {
				return fault.BadInput.Wrap(err)
			}
			if old, exists := book[placeOf(Contact(c))]; exists && old.Name != c.Name {
				renamed = append(renamed, directory.Contact(old))
			}
			book[placeOf(Contact(c))] = Contact(c)
		}
		if len(book) > directory.MaxContacts {
			return fault.BadInput.Errorf("an address book holds at most %d contacts", directory.MaxContacts)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return renamed, nil
}

// RemoveContacts removes all or none, by their chain and address as [Home.Contacts] gives them.
func (h *Home) RemoveContacts(contacts []directory.Contact) error {
	return h.editBook(func(book map[contactPlace]Contact) error {
		for _, c := range contacts {
			if _, exists := book[placeOf(Contact(c))]; !exists {
				return fault.BadInput.Errorf("the address book has no entry for %.200q on %.100q", c.Address, c.Chain)
			}
			delete(book, placeOf(Contact(c)))
		}
		return nil
	})
}

type contactPlace struct{ chain, address string }

func placeOf(c Contact) contactPlace { return contactPlace{c.Chain, c.Address} }

func (h *Home) editBook(edit func(map[contactPlace]Contact) error) error {
	return bookError(vault.Update(h.vault, vault.Names, contactsRecord, func(stored *[]Contact) (*[]Contact, error) {
		book := map[contactPlace]Contact{}
		for _, c := range *cmp.Or(stored, new([]Contact)) {
			book[placeOf(c)] = c
		}
		if err := edit(book); err != nil {
			return nil, err
		}
		return new(slices.SortedFunc(maps.Values(book), func(a, b Contact) int {
			return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Chain, b.Chain), cmp.Compare(a.Address, b.Address))
		})), nil
	}))
}
