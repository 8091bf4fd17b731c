package roster

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
)

// A Peer is a member as the others know it. One who is only expected may have no identity yet.
type Peer struct {
	_        struct{} `cbor:",toarray"`
	Name     string
	Identity ceremony.ID
}

// NamesAt picks names by their places.
func NamesAt(members []Peer, places []int) (names []string) {
	for _, i := range places {
		names = append(names, members[i].Name)
	}
	return names
}

// Others cleans a list of expected members. It leaves out this one, so that all can use one list.
func Others(peers []Peer, self string) ([]Peer, error) {
	var others []Peer
	for _, peer := range peers {
		name := CleanName(peer.Name)
		if err := CheckName("expected member's name", name); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(others, func(e Peer) bool { return SameName(e.Name, name) }) {
			return nil, fault.BadInput.Errorf("%s is expected twice", name)
		}
		if !SameName(name, self) {
			others = append(others, Peer{Name: name, Identity: peer.Identity})
		}
	}
	if len(peers) > 0 && len(others) == 0 {
		return nil, fault.BadInput.Errorf("the expected members must include the others, not only %s", self)
	}
	return others, nil
}

// CheckExpectedCount takes what [Others] returned.
func CheckExpectedCount(others []Peer, seats int) error {
	if len(others) > 0 && len(others) != seats-1 {
		return fault.BadInput.Errorf("the group has %d other members, but %d are expected; list them all", seats-1, len(others))
	}
	return nil
}

// Matches reports whether a seat is for this expected member.
func (p Peer) Matches(s Seat) bool {
	return SameName(p.Name, s.Name) && (p.Identity == ceremony.ID{} || p.Identity == s.Identity)
}

// AnyMatches reports whether a seat is for any of them.
func AnyMatches(expected []Peer, s Seat) bool {
	return slices.ContainsFunc(expected, func(p Peer) bool { return p.Matches(s) })
}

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
