// Package clitest runs the tutti binary as several people, for tests that meet
// it with other people's software, and for the guides.
package clitest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/testkit/clitest/program"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/scheme/safeprime"
)

// Passphrase opens every home.
const Passphrase = "correct horse"

// Names are the members of a group, in order.
var Names = []string{"alice", "bob", "carol", "dave"}

func init() { passcost.Lower() }

// Binary returns the path of the program.
func (s *Stage) Binary() string { return program.Path(s) }

// A Stage is a folder in which each person has a home, under their name.
type Stage struct {
	testing.TB
	Dir string
}

// New returns an empty stage.
func New(t testing.TB) *Stage { return &Stage{t, t.TempDir()} }

// Need skips a test that lacks one of the programs, or fails it where CI is set.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// Check fails the test on an error.
func (s *Stage) Check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Open unlocks a person's home in this process, and makes it if need be.
func (s *Stage) Open(name string) *member.Member {
	m, err := member.OpenOrCreate(filepath.Join(s.Dir, name), []byte(Passphrase))
	s.Check(err)
	return m
}

// StockPrimes gives a home some of the publicly known primes.
func StockPrimes(m *member.Member, first, count int) (err error) {
	primes := make([]*safeprime.Prime, count)
	for i := range primes {
		if primes[i], err = safeprime.Restore(custody.Grant(), fixedprimes.Bytes(first+i)); err != nil {
			return err
		}
	}
	return m.AddPrimes(primes...)
}

// CreateKey makes a key among the first of [Names], over ./mailbox unless options
// say otherwise. Paillier schemes get the publicly known primes.
func (s *Stage) CreateKey(spec member.KeySpec, options member.Options) (members []*member.Member) {
	s.Helper()
	for i, name := range Names[:spec.Members] {
		members = append(members, s.Open(name))
		if spec.Scheme == "cggmp24" || spec.Scheme == "lindell17" {
			s.Check(StockPrimes(members[i], i*member.PrimesPerKey, member.PrimesPerKey))
		}
	}
	if spec.As, options.Yes = Names[0], true; options.Via == "" && options.Relay == nil {
		options.Via = filepath.Join(s.Dir, "mailbox")
	}
	var joiners sync.WaitGroup
	errs, creator := make([]error, len(members)), options
	creator.Trace.Invite = func(invite string) {
		for i := 1; i < len(members); i++ {
			joiners.Go(func() {
				_, errs[i] = members[i].Join(s.Context(), member.JoinSpec{Invite: invite, As: Names[i]}, options)
			})
		}
	}
	_, errs[0] = members[0].Create(s.Context(), spec, creator)
	joiners.Wait()
	s.Check(errors.Join(errs...))
	return members
}

// Command prepares any program in the stage's folder, with a person's home and tutti on the path.
func (s *Stage) Command(ctx context.Context, person, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = s.Dir
	cmd.Env = append(os.Environ(), "TUTTI_HOME="+filepath.Join(s.Dir, person), "TUTTI_PASSPHRASE="+Passphrase,
		"PATH="+filepath.Dir(s.Binary())+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// An Outcome is how a command ended.
type Outcome struct {
	Code   int
	Events []map[string]any // numbers are json.Number
	Stderr string
}

// Field returns a field of the last event of a kind as text, or "".
func (o Outcome) Field(event, name string) string {
	for _, e := range slices.Backward(o.Events) {
		if value, ok := e[name]; ok && e["event"] == event {
			return fmt.Sprint(value)
		}
	}
	return ""
}

// Start runs tutti with --json and --yes, and returns the function that waits for it.
func (s *Stage) Start(person string, args ...string) func() Outcome {
	var stdout, stderr bytes.Buffer
	cmd := s.Command(s.Context(), person, s.Binary(), slices.Concat([]string{"--json", "--yes", "--timeout", "3m"}, args)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	s.Check(cmd.Start())
	return func() Outcome {
		_ = cmd.Wait() // the code says it
		o := Outcome{Code: cmd.ProcessState.ExitCode(), Stderr: stderr.String()}
		decoder := json.NewDecoder(&stdout)
		for decoder.UseNumber(); decoder.More(); {
			var event map[string]any
			s.Check(decoder.Decode(&event))
			o.Events = append(o.Events, event)
		}
		return o
	}
}

// Run is Start for a command that must succeed.
func (s *Stage) Run(person string, args ...string) Outcome {
	s.Helper()
	return s.succeeded(s.Start(person, args...)())
}

func (s *Stage) succeeded(o Outcome) Outcome {
	s.Helper()
	if o.Code != 0 {
		s.Fatalf("exit code %d:\n%s", o.Code, o.Stderr)
	}
	return o
}

// Sign has the first person run tutti sign, and the others approve.
func (s *Stage) Sign(people []string, key string, args ...string) Outcome {
	s.Helper()
	var approvals []func() Outcome
	for _, person := range people[1:] {
		approvals = append(approvals, s.Start(person, "approve", key))
	}
	signed := s.Run(people[0], append([]string{"sign", key}, args...)...)
	for _, approval := range approvals {
		s.succeeded(approval())
	}
	return signed
}
