// Package rulediff says how a signer's rules have changed, also since its last run.
package rulediff

import (
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/policy"
)

// Changes returns a sentence for each.
func Changes(before, after *clerk.Rules) []string {
	inHex := func(key ed25519.PublicKey) string { return hex.EncodeToString(key) }
	return slices.Concat(
		keyChanges("Caller", "public key", before.Callers, after.Callers, inHex),
		keyChanges("Approver", "identity", before.Approvers, after.Approvers, ceremony.ID.String),
		policy.Changes(before.Policy, after.Policy),
	)
}

func keyChanges[K any](role, kind string, before, after map[string]K, spell func(K) string) (sentences []string) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, stays := after[name]; !stays {
			sentences = append(sentences, fmt.Sprintf("%s %q was removed.", role, name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, existed := before[name]; !existed {
			sentences = append(sentences, fmt.Sprintf("%s %q was added, with the %s %s.", role, name, kind, spell(after[name])))
		} else if spell(old) != spell(after[name]) {
			sentences = append(sentences, fmt.Sprintf("%s %q has the %s %s in place of %s.", role, name, kind, spell(after[name]), spell(old)))
		}
	}
	return sentences
}

// Encode is only for the next run to compare with. It goes by the fields of the rules, whichever they gain.
func Encode(rules *clerk.Rules) ([]byte, error) {
	asText := json.MarshalFunc(func(w policy.Window) ([]byte, error) { return json.Marshal(w.String()) })
	return json.Marshal(rules, json.WithMarshalers(asText), json.Deterministic(true))
}

// Decode undoes [Encode].
func Decode(stored []byte) (*clerk.Rules, error) {
	rules := new(clerk.Rules)
	return rules, json.Unmarshal(stored, rules)
}
