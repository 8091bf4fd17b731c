//go:build !unix

package onetime

// CheckPrivate has nothing to refuse: here each user has a temporary folder of their own.
func (g *Guard) CheckPrivate() error { return nil }
