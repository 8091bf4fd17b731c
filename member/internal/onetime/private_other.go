//go:build !unix && !windows

package onetime

func keepPrivate(string) error { return ErrNoMemory }
