//go:build unix

package holder

import "syscall"

// detached keeps a process from ending with its starter's terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
