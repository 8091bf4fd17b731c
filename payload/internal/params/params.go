// Package params checks the parameters of a request.
package params

import (
	"fmt"
	"maps"
	"slices"
)

// Check refuses a parameter that is not among the known ones, since
// ignoring it could change what is signed.
func Check(given map[string]string, known ...string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("this kind of payload has no parameter %.64q", name)
		}
	}
	return nil
}
