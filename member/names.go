package member

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/internal/live"
)

const maxNameLength = 64

// cleanName gives a name as typed the form in which it is compared and stored.
func cleanName(name string) string { return live.CleanName(name) }

// checkName admits only names that are safe to print and to type in a command.
func checkName(what, name string) error {
	if name == "" {
		return failf(BadInput, "the %s is empty", what)
	}
	if utf8.RuneCountInString(name) > maxNameLength {
		return failf(BadInput, "the %s is longer than %d characters", what, maxNameLength)
	}
	for i, r := range name {
		visible := !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
		alphanumeric := visible && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !alphanumeric && (i == 0 || !visible || !unicode.IsMark(r) && !strings.ContainsRune(" -_.@", r)) {
			return failf(BadInput, "the %s %+q must start with a letter or digit, and hold only those, spaces and - _ . @", what, name)
		}
	}
	if name != cleanName(name) || strings.Contains(name, "  ") {
		return failf(BadInput, "the %s %+q has stray spaces or is not in Unicode's composed form", what, name)
	}
	return nil
}

// sameName ignores case and variant forms of letters, so that "Bob" cannot sit beside "bob".
func sameName(a, b string) bool {
	return strings.EqualFold(norm.NFKC.String(a), norm.NFKC.String(b))
}
