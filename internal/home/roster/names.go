package roster

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/internal/base/fault"
)

const maxNameLength = 64

// CleanName gives a name as typed the form in which it is compared and stored.
func CleanName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// CheckName admits only names that are safe to print and to type in a command.
func CheckName(what, name string) error {
	if name == "" {
		return fault.BadInput.Errorf("the %s is empty", what)
	}
	if utf8.RuneCountInString(name) > maxNameLength {
		return fault.BadInput.Errorf("the %s is longer than %d characters", what, maxNameLength)
	}
	for i, r := range name {
		visible := !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
		alphanumeric := visible && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !alphanumeric && (i == 0 || !visible || !unicode.IsMark(r) && !strings.ContainsRune(" -_.@", r)) {
			return fault.BadInput.Errorf("the %s %+q must start with a letter or digit, and hold only those, spaces and - _ . @", what, name)
		}
	}
	if name != CleanName(name) || strings.Contains(name, "  ") {
		return fault.BadInput.Errorf("the %s %+q has stray spaces or is not in Unicode's composed form", what, name)
	}
	return nil
}

// SameName ignores case and variant forms of letters, so that "Bob" cannot sit beside "bob".
func SameName(a, b string) bool {
	return strings.EqualFold(norm.NFKC.String(a), norm.NFKC.String(b))
}
