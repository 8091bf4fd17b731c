package service

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/freeze"
	"github.com/tutti/tutti/service/internal/ledger"
)

// A Location is where a signer keeps its files. Either field is enough to find it.
type Location struct {
	Home  string
	State State
}

// Complete fills in what l lacks, from the path of a configuration if there is one, and from
// what the signer has left in its folders. The configuration may be broken or missing.
// usualHome is the one that a signer takes if it is told of none.
func (l Location) Complete(config, usualHome string) (Location, error) {
	var err error
	if config != "" {
		var named Location
		named, err = readLocation(config)
		l = Location{cmp.Or(l.Home, named.Home), cmp.Or(l.State, named.State)}
	}
	l.Home = cmp.Or(l.Home, freeze.HomeOf(string(l.State)))
	// The usual home may be another signer's, so it is never a guess.
	switch {
	case l.Home != "" || usualHome == "":
	case freeze.HasRun(usualHome, string(l.State), config):
		l.Home = usualHome
	case l.State != "" || err != nil:
	case config != "" && freeze.LastConfig(usualHome) != "":
		err = fmt.Errorf("%w: %s names no home, and the signer of %s was started with %s", ErrConfig, config, usualHome, freeze.LastConfig(usualHome))
	default:
		l.Home = usualHome
	}
	if l == (Location{}) {
		return l, cmp.Or(err, ErrNoState)
	}
	return l, nil
}

// readLocation also returns what it could find in a file that is no longer a valid configuration.
func readLocation(path string) (Location, error) {
	text, err := readText(path)
	if err != nil {
		return Location{}, fmt.Errorf("%w: %w", ErrConfig, err)
	}
	return parseLocation(path, text)
}

func parseLocation(path, text string) (Location, error) {
	var named struct{ Home, State string }
	if toml.Unmarshal([]byte(text), &named) != nil {
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "[") {
				break
			}
			_ = toml.Unmarshal([]byte(line), &named)
		}
	}
	c := Config{path: path}
	_, err := parseConfig(path, text)
	return Location{c.resolve(named.Home), State(c.resolve(named.State))}, err
}

// AuditFile returns the path of the audit log. Without a State, it is that of the home's first signer.
func (l Location) AuditFile() string {
	if site, _ := freeze.Survey(l.Home, ""); l.State == "" && len(site.States) > 0 {
		l.State = State(site.States[0])
	}
	return cmp.Or(l.State, State(freeze.DefaultState(l.Home))).AuditFile()
}

func (l Location) String() string { return cmp.Or(l.Home, string(l.State)) }

// ErrAuditBroken marks an audit log that has been changed.
var ErrAuditBroken = audit.ErrBroken

// A State is the path of a service's state folder.
type State string

// AuditFile returns the path of the audit log.
func (s State) AuditFile() string { return filepath.Join(string(s), ledger.AuditFile) }

// VerifyAudit checks a log's hash chain from its first entry, and that it passes through each pinned head.
func VerifyAudit(log io.Reader, pinned ...string) (entries uint64, head string, err error) {
	end, err := audit.Verify(log, pinned...)
	return end.Entries, end.Hash, err
}

// An AuditReport says which entries of an audit log were checked.
type AuditReport struct {
	// First and Last are entries' numbers. First is above 1 if the oldest files have been deleted.
	First, Last uint64
	// Head is the hash of the last.
	Head string
	// Files counts those that have entries.
	Files int
}

// VerifyAuditFiles is [VerifyAudit] for one chain in the files at some paths, and in those
// beside them that were rotated out of them. A gap is an error, but the oldest may be missing.
func VerifyAuditFiles(paths []string, pinned ...string) (AuditReport, error) {
	r, err := audit.VerifyFiles(paths, pinned...)
	return AuditReport{First: r.First, Last: r.Entries, Head: r.Hash, Files: r.Files}, err
}
