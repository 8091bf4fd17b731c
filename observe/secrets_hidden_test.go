//go:build !tuttilab

package observe

import "testing"

func TestSecretsAreWithheld(t *testing.T) {
	Observer(func(v Value) { t.Errorf("observed %s", v.Name) }).Secret("key", 0, []byte{1})
}
