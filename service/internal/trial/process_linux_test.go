package trial

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tutti/tutti/internal/testkit/clitest"
)

// A process is a tutti command that can be killed, and started again.
type process struct {
	stage *clitest.Stage
	name  string
	args  []string
	env   []string
	cmd   *exec.Cmd
}

func startProcess(stage *clitest.Stage, name string, args ...string) *process {
	p := &process{stage: stage, name: name, args: args}
	stage.Cleanup(func() {
		if p.kill(); stage.Failed() {
			log, _ := os.ReadFile(p.logPath())
			stage.Logf("the end of %s's log:\n%s", name, log[max(len(log)-2000, 0):])
		}
	})
	p.start()
	return p
}

func (p *process) logPath() string { return filepath.Join(p.stage.Dir, p.name+".log") }

func (p *process) start() {
	log, err := os.OpenFile(p.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	p.stage.Check(err)
	p.cmd = p.stage.Command(p.stage.Context(), p.name, p.stage.Binary(), p.args...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.Env = log, log, append(p.cmd.Env, p.env...)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // also if the test times out
	p.stage.Check(p.cmd.Start())
	p.stage.Check(log.Close())
}

func (p *process) kill() {
	if p.cmd == nil {
		return
	}
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
	if p.cmd.ProcessState.Exited() {
		p.stage.Errorf("%s had ended by itself: %v", p.name, p.cmd.ProcessState)
	}
	p.cmd = nil
}

func (p *process) signal(s syscall.Signal) { p.stage.Check(p.cmd.Process.Signal(s)) }

// stop lets a signer tell its peers to choose others.
func (p *process) stop() {
	p.signal(syscall.SIGTERM)
	err := p.cmd.Wait()
	p.cmd = nil
	p.stage.Check(err)
}

// field reads the number that comes some words after a label, in one of the process's files in /proc.
func (p *process) field(file, label string, skip int) int64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	p.stage.Check(err)
	_, rest, found := strings.Cut(string(text), label)
	if !found {
		p.stage.Fatalf("%s has no %s in %s; has it ended?", p.name, label, file)
	}
	n, err := strconv.ParseInt(strings.Fields(rest)[skip], 10, 64)
	p.stage.Check(err)
	return n
}

var collection = regexp.MustCompile(`->(\d+) MB, \d+ MB goal`)

// liveHeaps lists what each collection has left, in MiB, for a process that runs with gctrace.
func (p *process) liveHeaps() (sizes []int) {
	log, err := os.ReadFile(p.logPath())
	p.stage.Check(err)
	for _, match := range collection.FindAllSubmatch(log, -1) {
		size, err := strconv.Atoi(string(match[1]))
		p.stage.Check(err)
		sizes = append(sizes, size)
	}
	return sizes
}

// cpu is user and system time.
func (p *process) cpu() time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ is 100
	return time.Duration(p.field("stat", ") ", 11)+p.field("stat", ") ", 12)) * tick
}

// A cable carries one signer's connections to the relays, until it is cut.
type cable struct {
	mu    sync.Mutex
	isCut bool
	open  map[net.Conn]bool
}

func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isCut = cut
	for conn := range c.open {
		_ = conn.Close()
	}
	c.open = map[net.Conn]bool{}
}

// to returns an address that leads to the target.
func (c *cable) to(stage *clitest.Stage, target string) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	stage.Check(err)
	stage.Cleanup(func() { _ = l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			go c.carry(near, target)
		}
	}()
	return l.Addr().String()
}

func (c *cable) carry(near net.Conn, target string) {
	defer func() { _ = near.Close() }()
	c.mu.Lock()
	isCut := c.isCut
	c.open[near] = true
	c.mu.Unlock()
	if isCut {
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}
