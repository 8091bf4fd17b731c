// Package named writes a signer's name for an address, never without the address.
package named

import "github.com/tutti/tutti/payload"

// Address writes "Alice (ADDRESS)" for a contact, and else the address alone. names may be nil.
func Address(names payload.Names, chain, address string) string {
	if names != nil {
		if name, known := names.Contact(chain, address); known {
			return name + " (" + address + ")"
		}
	}
	return address
}
