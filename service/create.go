package service

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/relay"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/keymaker"
	"github.com/tutti/tutti/service/internal/peers"
)

func (c *Config) checkCreate() error {
	seen := map[string]bool{}
	for i, rule := range c.file.Create {
		at := fmt.Sprintf("create.%d.", i+1)
		if rule.Name == "" || seen[rule.Name] {
			return c.mistake(at+"name", "it needs a name of its own, under which its keys are counted")
		}
		seen[rule.Name] = true
		if setting, err := rule.Check(); err != nil {
			return c.mistake(at+setting, "%v", err)
		}
		for _, name := range rule.Callers {
			if !isPattern(name) && !c.hasCaller(name) {
				return c.mistake(at+"callers", "no [[caller]] is named %q", name)
			}
		}
	}
	return nil
}

// checkLikes opens the keys whose members new keys get.
func (c *Config) checkLikes(h *home.Home) error {
	for i, rule := range c.file.Create {
		at := fmt.Sprintf("create.%d.", i+1)
		like, err := h.OpenSigner(rule.Like)
		if err != nil {
			return c.mistake(at+"like", "%v", err)
		}
		if err := rule.CheckGroup(like); err != nil {
			return c.mistake(at+"schemes", "with the members of %q: %v", like.Name, err)
		}
		for _, m := range like.Members {
			if len(c.file.Signers) > 0 && !slices.Contains(c.file.Signers, m.Name) {
				return c.mistake(at+"like", "making a key takes the signer of every member, and signers leaves out %s", m.Name)
			}
		}
	}
	return nil
}

func (c *Config) createRules() keymaker.Rules {
	rules, _ := c.rules()
	return keymaker.Rules{Callers: rules.Callers, Create: c.file.Create}
}

// attachMaker is called while the node starts. The maker starts after it.
func (s *Service) attachMaker(lines *peers.Lines) {
	s.maker = keymaker.New(keymaker.Config{
		Home: s.home, Log: s.log, Deadline: s.started.Deadline.Duration, Frozen: s.freezes.Frozen,
		Relay:  func() relay.Relay { return s.relay.live() },
		Send:   func(to ceremony.ID, f *keymaker.Frame) { lines.Send(to, peers.Keys, f) },
		Key:    func(name string) (*home.Signer, error) { return s.node.Key(name) },
		Record: func(e audit.Entry) error { return s.node.Record(e) },
	})
	peers.Handle(lines, peers.Keys, s.maker.Deliver)
}
