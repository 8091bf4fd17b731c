// Package prose puts values into sentences.
package prose

import "strings"

// List joins words as in "a, b and c".
func List[S ~string](words []S) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	if last := len(plain) - 1; last > 0 {
		return strings.Join(plain[:last], ", ") + " and " + plain[last]
	}
	return strings.Join(plain, "")
}
