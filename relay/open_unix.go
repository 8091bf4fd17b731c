//go:build unix

package relay

import "syscall"

const nonBlocking = syscall.O_NONBLOCK
