//go:build !unix

package relay

const nonBlocking = 0
