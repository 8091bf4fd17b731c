//go:build !unix && !windows

package holder

import "syscall"

func detached() *syscall.SysProcAttr { return nil }
