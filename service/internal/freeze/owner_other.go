//go:build !unix

package freeze

// On Windows a new folder inherits who may use it.
func inheritOwner(string) error { return nil }
