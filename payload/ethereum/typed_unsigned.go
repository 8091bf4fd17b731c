package ethereum

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tutti/tutti/payload"
)

// maxUnsignedShown keeps fields that mean nothing from pushing the signed ones out of sight.
const maxUnsignedShown = 8

// unsignedFields are those that typed data has beside its types. Wallets pass them over, and dapps rely on that.
type unsignedFields []*node

// takeFrom removes every field but the known ones from an object, so that nothing else can read them.
func (u *unsignedFields) takeFrom(object *node, known ...string) {
	object.names = slices.DeleteFunc(object.names, func(name string) bool {
		if slices.Contains(known, name) {
			return false
		}
		*u = append(*u, object.fields[name])
		delete(object.fields, name)
		return true
	})
}

// dropBlanksOf is for the domain, whose unused fields go-ethereum writes as "" or null.
func (u *unsignedFields) dropBlanksOf(object *node) {
	*u = slices.DeleteFunc(*u, func(n *node) bool { return n.parent == object && n.isBlank() })
}

func (u unsignedFields) lines() (lines []payload.Line) {
	for _, n := range u[:min(len(u), maxUnsignedShown)] {
		lines = append(lines, payload.Line{Label: "ignored", Text: fmt.Sprintf("NOT signed, since the types leave it out: %s = %s", n.path(), n.glimpse())})
	}
	if more := len(u) - len(lines); more > 0 {
		lines = append(lines, payload.Line{Label: "ignored", Text: fmt.Sprintf("NOT signed: %d more fields", more)})
	}
	return lines
}

func (n *node) isBlank() bool { return !n.isGiven() || n.token == "" }

// glimpse is short, and quotes all that the requester wrote.
func (n *node) glimpse() string {
	switch token := n.token.(type) {
	case nil:
		return "null"
	case string, number, bool:
		return strconv.Quote(shortened(fmt.Sprint(token), 48))
	}
	if n.fields != nil {
		return fmt.Sprintf("an object of %d fields", len(n.fields))
	}
	return fmt.Sprintf("an array of %d items", len(n.items))
}

// shortened marks where it cuts a text that has more than so many characters.
func shortened(text string, most int) string {
	if start := fmt.Sprintf("%.*s", most, text); start != text {
		return start + "…"
	}
	return text
}
