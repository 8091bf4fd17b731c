// Package loopback decides, for client and server alike, which hosts are this machine.
package loopback

import "net/netip"

// Name is the one host name that counts. A resolver may still send it elsewhere.
const Name = "localhost"

// Is reports whether a host is [Name] or a loopback address. It looks nothing up.
func Is(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == Name || err == nil && ip.IsLoopback()
}
