// Package prose puts values into sentences.
package prose

import "strings"

// List joins words as in "a, b and c".
func List[S ~string](words []S) string {
	var text strings.Builder
	for i, word := range words {
		switch {
		case i > 0 && i == len(words)-1:
			text.WriteString(" and ")
		case i > 0:
			text.WriteString(", ")
		}
		text.WriteString(string(word))
	}
	return text.String()
}
