package service

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
)

type approverSettings struct {
	Name     string `toml:"name"`
	Identity string `toml:"identity"`
}

// approvers takes a configuration that has been checked.
func (c *Config) approvers() map[string]ceremony.ID {
	all := map[string]ceremony.ID{}
	for _, approver := range c.file.Approvers {
		all[approver.Name] = ceremony.ID(parsePublicKey(approver.Identity))
	}
	return all
}

func (c *Config) checkApprovers() error {
	var names []string
	owners := map[string]string{}
	for i, approver := range c.file.Approvers {
		at, identity := fmt.Sprintf("approver.%d.", i+1), string(parsePublicKey(approver.Identity))
		switch {
		case !callerName.MatchString(approver.Name) || slices.Contains(names, approver.Name):
			return c.mistake(at+"name", "an approver needs a name of its own, of up to 64 ASCII letters, digits and _ . @ -")
		case identity == "":
			return c.mistake(at+"identity", "it must be the 64 hex digits that tutti identity prints")
		case owners[identity] != "":
			return c.mistake(at+"identity", "the approver %q has the same, and one person must not count twice", owners[identity])
		}
		names, owners[identity] = append(names, approver.Name), approver.Name
	}
	for i, rule := range c.file.Rules {
		for _, name := range rule.Approvers {
			if !slices.Contains(names, name) {
				return c.mistake(fmt.Sprintf("rule.%d.approvers", i+1), "no [[approver]] is named %q", name)
			}
		}
	}
	return nil
}
