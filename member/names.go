package member

import "github.com/tutti/tutti/payload/directory"

// Contacts lists this home's address book, sorted by name.
func (m *Member) Contacts() ([]directory.Contact, error) {
	contacts, err := m.home().Contacts()
	return contacts, public(err)
}

// AddContacts normalises and stores all of them, or none. An address has one name on a chain, so it returns
// the entries that it has renamed, as they were. Give the user's own word, never a name from a request.
func (m *Member) AddContacts(contacts ...directory.Contact) (renamed []directory.Contact, err error) {
	renamed, err = m.home().AddContacts(contacts)
	return renamed, public(err)
}

// RemoveContacts removes entries that [Member.Contacts] has listed: all of them, or none.
func (m *Member) RemoveContacts(contacts ...directory.Contact) error {
	return public(m.home().RemoveContacts(contacts))
}

// NameFiles returns where this home looks for descriptors and token lists.
func (m *Member) NameFiles() (directory.Files, error) {
	files, err := m.home().NameFiles()
	return files, public(err)
}

// SetNameFiles remembers both paths, made absolute. An empty one is forgotten. It reads neither: see [directory.Directory.Check].
func (m *Member) SetNameFiles(files directory.Files) error {
	return public(m.home().SetNameFiles(files))
}

// Directory returns this home's contacts and files. If a record is damaged, it returns the rest with the error.
func (m *Member) Directory() (*directory.Directory, error) {
	names, err := m.home().Directory()
	return names, public(err)
}

func (m *Member) withNames(options Options) Options {
	if options.Directory == nil {
		options.Directory, _ = m.Directory() // damage stops no signature: the addresses show without names
	}
	return options
}
