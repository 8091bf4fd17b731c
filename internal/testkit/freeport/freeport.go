// Package freeport finds an address for a server that must know its own before it starts.
package freeport

import (
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"
)

// Systems give higher ports to outgoing connections, one of which could take the address first.
const lowest, count = 10_000, 10_000

var (
	start = rand.Int32N(count)
	tried atomic.Int32
)

// Address is on loopback, and new to this process.
func Address(t testing.TB) *net.TCPAddr {
	for range count {
		address := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: lowest + int(start+tried.Add(1))%count}
		if listener, err := net.ListenTCP("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	t.Fatal("no port is free")
	return nil
}
