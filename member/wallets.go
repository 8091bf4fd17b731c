package member

import "github.com/tutti/tutti/payload/bitcoin/descriptor"

// RememberWallet makes a Bitcoin wallet known for the named key or [Participant], and reports
// whether it was new. A request's descriptor proves change only if it is known, and no request
// makes it so. Give the user's own copy, never one from a request.
//
// The key then counts as not backed up, until a [Member.Backup] has the descriptor.
// A key's default wallet needs no descriptor, and is not stored.
func (m *Member) RememberWallet(key string, d *descriptor.Descriptor) (added bool, err error) {
	added, err = m.home().RememberWallet(key, d)
	return added && err == nil, public(err)
}

// Wallets lists what [Member.RememberWallet] has stored for the named key, sorted by ID.
// If a record is damaged, it returns the others with the error.
func (m *Member) Wallets(key string) (wallets []*descriptor.Descriptor, err error) {
	wallets, err = m.home().Wallets(key)
	return wallets, public(err)
}

// ForgetWallet undoes [Member.RememberWallet] for the descriptor with that ID.
func (m *Member) ForgetWallet(key, id string) error {
	return public(m.home().ForgetWallet(key, id))
}
