//go:build !linux

package onetime

// isMemoryBacked cannot tell a disk in memory from any other here.
func isMemoryBacked(string) bool { return false }
