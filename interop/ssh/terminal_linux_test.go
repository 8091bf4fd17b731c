package ssh_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

func TestPromptAndProgressReachTheTerminalBehindGit(t *testing.T) {
	s := newStage(t)
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("needs a pseudo-terminal:", err)
	}
	defer func() { _ = user.Close() }()
	s.Check(unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	s.Check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	s.Check(err)
	s.found()

	git := s.Command(t.Context(), "alice", "git", "-C", "project", "commit", "-S", "--allow-empty", "-m", "second")
	git.Env = append(git.Env, "TUTTI_PASSPHRASE=")
	git.ExtraFiles, git.SysProcAttr = []*os.File{terminal}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	s.Check(git.Start())
	s.Check(terminal.Close()) // so that reading ends when git does
	defer time.AfterFunc(2*time.Minute, func() { _ = git.Process.Kill() }).Stop()

	screen := bufio.NewReader(user)
	prompt, _ := screen.ReadString(':')
	s.expect(prompt, "Passphrase for")
	fmt.Fprintln(user, clitest.Passphrase)
	var progress string
	for !strings.Contains(progress, "tutti approve releases") {
		progress, err = screen.ReadString('\n')
		s.Check(err)
	}
	requests, err := s.Open("bob").Requests(t.Context(), "releases", member.Options{})
	if err != nil || len(requests) != 1 || time.Until(requests[0].Expires) < 23*time.Hour {
		t.Fatalf("no request that is open for a day: %v, %v", requests, err)
	}
	s.expect(s.Run("bob", "approve", "releases").Stderr, "alice asks to sign a git commit")
	s.Check(git.Wait())
	s.sh(0, "git -C project -c gpg.ssh.program=ssh-keygen verify-commit HEAD")
}
