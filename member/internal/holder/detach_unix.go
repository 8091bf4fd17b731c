//go:build unix

package holder

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// startDetached keeps a process from ending with its starter's terminal, and from
// holding on to a lock or pipe that the starter has inherited.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	highest := 2
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		descriptor, _ := strconv.Atoi(entry.Name())
		highest = max(highest, descriptor)
	}
	cmd := command()
	cmd.ExtraFiles = make([]*os.File, highest-2) // a nil one is closed
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}
