package rulediff

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/clerk"
	"github.com/tutti/tutti/service/internal/policy"
)

func sample(t testing.TB, most string) *clerk.Rules {
	var file struct{ Rule policy.Policy }
	if err := toml.Unmarshal([]byte(`[[rule]]
		name = "payments"
		callers = ["backend"]
		allow = ["call"]
		max_fee = 0
		max_size = 7
		approvals = 1
		asset = [{ name = "coin", max = "`+most+`", limits = [{ amount = "1_000_000_000_000_000_000_001", per = "7.5d" }] }]`), &file); err != nil {
		t.Fatal(err)
	}
	return &clerk.Rules{
		Callers:   map[string]ed25519.PublicKey{"backend": {1}, "old": {2}, "same": {3}},
		Approvers: map[string]ceremony.ID{"dana": {4}}, Policy: file.Rule,
	}
}

func TestChangesSinceRulesThatWereStored(t *testing.T) {
	stored, err := Encode(sample(t, "5"))
	if err != nil {
		t.Fatal(err)
	}
	before, err := Decode(stored)
	if changes := Changes(before, sample(t, "5")); err != nil || len(changes) > 0 {
		t.Fatalf("storing has changed them: %q, %v", changes, err)
	}
	after, rest := sample(t, "6"), strings.Repeat("00", 31)
	after.Callers = map[string]ed25519.PublicKey{"backend": {9}, "new": {2}, "same": {3}}
	after.Approvers = map[string]ceremony.ID{"dana": {5}}
	want := []string{
		`Caller "old" was removed.`, `Caller "backend" has the public key 09 in place of 01.`, `Caller "new" was added, with the public key 02.`,
		`Approver "dana" has the identity 05` + rest + ` in place of 04` + rest + `.`,
		`In asset "coin" of rule "payments", max changed from 5 to 6.`,
	}
	if got := Changes(before, after); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func FuzzDecode(f *testing.F) {
	stored, _ := Encode(sample(f, "5"))
	f.Add(stored)
	f.Add([]byte(`{"Policy":[{"Assets":[{"Limits":[{}]}]},{}]}`))
	f.Fuzz(func(t *testing.T, stored []byte) {
		if rules, err := Decode(stored); err == nil && len(Changes(rules, rules)) > 0 {
			t.Error("they differ from themselves")
		}
	})
}
