package keymaker

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/policy"
)

const maxMaxKeys = 10_000_000

// Rules are the settings that can change while a maker runs.
type Rules struct {
	Callers map[string]ed25519.PublicKey
	// Create is tried in order, and the first rule that covers a call applies.
	Create []Rule
}

// A Rule allows some callers to have some keys made. Its lists of names are as in a [policy.Rule].
type Rule struct {
	Name    string   `toml:"name"`
	Callers []string `toml:"callers"`
	Keys    []string `toml:"keys"`
	// Like names the key whose members and threshold the new keys get.
	Like     string            `toml:"like"`
	Schemes  []string          `toml:"schemes"`
	Purposes []payload.Purpose `toml:"purposes"`
	// MaxKeys bounds all that were ever made under the rule's name.
	MaxKeys int `toml:"max_keys"`
}

func (r Rule) String() string {
	return fmt.Sprintf("%q lets %q make %d keys named %q like %q, with the schemes %q and the purposes %q", r.Name, r.Callers, r.MaxKeys, r.Keys, r.Like, r.Schemes, r.Purposes)
}

func (r Rule) names() policy.Rule { return policy.Rule{Name: r.Name, Callers: r.Callers, Keys: r.Keys} }

// Check names the setting that is at fault.
func (r Rule) Check() (setting string, err error) {
	for _, list := range []struct {
		setting  string
		patterns []string
	}{{"callers", r.Callers}, {"keys", r.Keys}} {
		if len(list.patterns) == 0 || slices.ContainsFunc(list.patterns, isNoPattern) {
			return list.setting, errors.New("it must list names, or the starts of names followed by *")
		}
	}
	switch {
	case roster.CheckName("name", r.Like) != nil:
		return "like", errors.New("it must name the key whose members and threshold the new keys get")
	case len(r.Schemes) == 0:
		return "schemes", errors.New("it must list the schemes that callers may choose")
	case len(r.Purposes) == 0:
		return "purposes", errors.New("it must list the purposes that callers may choose")
	case r.MaxKeys < 1 || r.MaxKeys > maxMaxKeys:
		return "max_keys", fmt.Errorf("it must be from 1 to %d", maxMaxKeys)
	}
	var possible []*schemes.Scheme
	for _, name := range r.Schemes {
		curves, err := schemes.Curves(name)
		if err != nil {
			return "schemes", err
		}
		for _, on := range curves {
			s, _ := schemes.Find(name, on) // it is in the table
			possible = append(possible, s)
		}
	}
	for _, purpose := range r.Purposes {
		if !slices.ContainsFunc(possible, func(s *schemes.Scheme) bool { return work.CheckPurpose(s, purpose) == nil }) {
			return "purposes", fmt.Errorf("none of the schemes makes a key with the purpose %.64q", purpose)
		}
	}
	return "", nil
}

func isNoPattern(text string) bool {
	return text == "" || strings.Contains(strings.TrimSuffix(text, "*"), "*")
}

// CheckGroup refuses a scheme that cannot have the members and the threshold of a key.
func (r Rule) CheckGroup(like *home.Signer) error {
	for _, scheme := range r.Schemes {
		spec := member.KeySpec{Name: like.Name, As: like.Self, Scheme: scheme, Members: len(like.Members), Threshold: like.Threshold}
		if err := spec.Check(); err != nil {
			return err
		}
	}
	return nil
}

// SetRules takes rules that have been checked. They apply even if the audit log cannot be told.
func (m *Maker) SetRules(rules Rules) error {
	before := m.rules.Swap(&rules).Create
	var texts []string
	for _, rule := range rules.Create {
		_, _ = m.config.Key(rule.Like) // its members become peers; a call reports any error
		texts = append(texts, rule.String())
	}
	if len(before)+len(rules.Create) == 0 || reflect.DeepEqual(before, rules.Create) {
		return nil
	}
	if texts == nil {
		texts = []string{"no key may be made"}
	}
	return m.config.Record(audit.Entry{Time: time.Now(), Event: "key-rules", Detail: fmt.Sprintf("%.65536s", strings.Join(texts, "; "))})
}
