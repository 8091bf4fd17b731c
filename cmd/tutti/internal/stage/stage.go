// Package stage runs tutti as several members, each a process with its own home.
package stage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
)

const maxEvents = 16

// A Stage runs this program as several members, in a folder of its own.
type Stage struct {
	u           *ui.UI
	ctx         context.Context
	cancel      context.CancelCauseFunc
	program     string
	dir         string
	passphrases map[string]string
	actors      []*actor
}

// An actor is one command of one member.
type actor struct {
	stage *Stage
	name  string
	// events has room for all that a command prints, so that no actor ever
	// blocks while another is being read. It is closed when the process has ended.
	events chan json.RawMessage
}

// New makes the folder. program is the path of tutti.
func New(ctx context.Context, u *ui.UI, program string) (*Stage, error) {
	dir, err := os.MkdirTemp("", "tutti-demo-")
	if err != nil {
		return nil, err
	}
	s := &Stage{u: u, program: program, dir: dir, passphrases: map[string]string{}}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s, nil
}

// Close ends the processes, and removes the folder.
func (s *Stage) Close() {
	s.cancel(nil)
	for _, a := range s.actors {
		_ = a.wait()
	}
	_ = os.RemoveAll(s.dir) // a temporary folder of throwaway keys
}

// start narrates a command and runs it. If it fails, the whole stage ends.
func (s *Stage) start(name, stdin string, args ...string) *actor {
	s.u.Progress("   %-6s %s", name+"$", cmdline.Spell(args...))
	if s.passphrases[name] == "" {
		s.passphrases[name] = rand.Text()
	}
	deadline, _ := s.ctx.Deadline()
	cmd := exec.CommandContext(s.ctx, s.program, append(args, "--yes", "--json", "--timeout", (time.Until(deadline)+time.Minute).String())...)
	cmd.Env = append(os.Environ(), local.HomeVariable+"="+filepath.Join(s.dir, name), local.PassphraseVariable+"="+s.passphrases[name])
	var said string
	stderr := &ui.LineWriter{Line: func(line string) {
		if work, ok := strings.CutPrefix(line, ui.WorkPrefix); ok {
			s.u.Progress("          (%s is %s)", name, work)
		} else if _, cause, ok := strings.Cut(line, "tutti: error: "); ok {
			said = cmp.Or(said, cause)
		}
	}}
	cmd.Dir, cmd.Stdin, cmd.Stderr = s.dir, strings.NewReader(stdin), stderr

	a := &actor{stage: s, name: name, events: make(chan json.RawMessage, maxEvents)}
	s.actors = append(s.actors, a)
	go func() {
		defer close(a.events)
		if err := a.run(cmd); err != nil {
			s.cancel(ui.Fail(ui.Local, "%s's command failed (%w): %s", name, err, said))
		}
	}()
	return a
}

func (a *actor) run(cmd *exec.Cmd) error {
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	for lines := json.NewDecoder(stdout); ; {
		var line json.RawMessage
		if lines.Decode(&line) != nil {
			return cmd.Wait()
		}
		a.events <- line
	}
}

// expect reads on to the actor's next event of one kind.
func expect[E any](a *actor, event string) (e E, err error) {
	for line := range a.events {
		var header struct{ Event string }
		if json.Unmarshal(line, &header) == nil && header.Event == event {
			err = json.Unmarshal(line, &e)
			return e, err
		}
	}
	return e, cmp.Or(a.wait(), error(ui.Fail(ui.Local, "%s's command printed no %s", a.name, event)))
}

// wait returns when the process has ended, with whatever ended the stage.
func (a *actor) wait() error {
	for {
		if _, open := <-a.events; !open {
			return context.Cause(a.stage.ctx)
		}
	}
}

// Generate has the first member run begin, and each other join(i) with the invite as input.
func (s *Stage) Generate(names, begin []string, join func(i int) []string) (key show.KeyEvent, err error) {
	cast := []*actor{s.start(names[0], "", append(begin, "--as", names[0], "--via", "mailbox")...)}
	invite, err := expect[struct{ Invite string }](cast[0], "invite")
	if err != nil {
		return key, err
	}
	for i, name := range names[1:] {
		cast = append(cast, s.start(name, invite.Invite, append(join(i+1), "--as", name)...))
	}
	return agree(cast, "key", func(a, b show.KeyEvent) bool {
		return bytes.Equal(a.PublicKey, b.PublicKey) && a.Fingerprint == b.Fingerprint
	})
}

// Sign has the first member ask for a signature, and the others approve.
func (s *Stage) Sign(key string, names []string, p member.Payload) (show.SignatureEvent, error) {
	message := p.Data
	args := []string{"sign", key, "--message", string(message)}
	if p.Prehashed {
		args = []string{"sign", key, "--digest-hex", hex.EncodeToString(p.Data)}
	} else if quoted := strconv.Quote(string(message)); len(message) > 80 || quoted != `"`+string(message)+`"` {
		args = []string{"sign", key, "--file", "message"}
		if err := os.WriteFile(filepath.Join(s.dir, "message"), message, 0o600); err != nil {
			return show.SignatureEvent{}, err
		}
	}
	cast := []*actor{s.start(names[0], "", args...)}
	for _, name := range names[1:] {
		cast = append(cast, s.start(name, "", "approve", key))
	}
	return agree(cast, "signature", func(a, b show.SignatureEvent) bool { return bytes.Equal(a.Signature, b.Signature) })
}

// agree waits for every actor to end, and returns the event that all printed.
func agree[E any](cast []*actor, event string, same func(a, b E) bool) (first E, err error) {
	for i, a := range cast {
		e, err := expect[E](a, event)
		if err = cmp.Or(err, a.wait()); err != nil {
			return first, err
		}
		if i == 0 {
			first = e
		} else if !same(first, e) {
			return first, ui.Fail(ui.Local, "%s and %s printed a different %s", cast[0].name, a.name, event)
		}
	}
	return first, nil
}
