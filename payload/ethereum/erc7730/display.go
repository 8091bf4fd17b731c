package erc7730

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/payload"
)

// A Display is what a descriptor says of one call. Intent, Owner, and the fields' labels and values are spelt
// as the registry's tests expect them, for programs. Show a person [Display.Lines] and the warnings.
type Display struct {
	Intent, Owner string
	// Sentence is the interpolated intent, if there is one. Text from the request is quoted in it.
	// It lacks the addresses and the notes, so it does not replace the fields.
	Sentence string
	Fields   []Field
	// File is the descriptor's path in the folder.
	File string
	// Undescribed counts the bytes that follow the arguments, those of inner calls included. A warning says so too.
	Undescribed int
	Warnings    []string
}

// A Field is one value of a call.
type Field struct {
	Label, Value string
	// Addresses are those that Value names or depends on without showing them.
	Addresses []string
	// IsRequestText means that Value is the requester's own text, which must be quoted for a person.
	// If it has characters that do not print, it is quoted and escaped already.
	IsRequestText bool
	// Note says what Value lacks, such as the decimals of a token that the signer does not know.
	Note string
	// Heading comes before the field: a group's label, or an array's separator.
	Heading string
	// Call is the display of an inner call. Value is then all of it on one line.
	Call *Display

	// grouped is an amount with commas in it, as a summary writes them.
	grouped string
}

// Text is the value for a person: quoted if the requester wrote it, with commas in an amount, and with its addresses and its note.
func (f Field) Text() string {
	if f.Call != nil {
		return f.Value
	}
	return withRemarks(cmp.Or(f.grouped, f.quoted()), append(slices.Clip(f.Addresses), f.Note))
}

func (f Field) quoted() string {
	if f.IsRequestText {
		return strconv.Quote(f.Value)
	}
	return f.Value
}

func withRemarks(text string, remarks []string) string {
	if remarks = slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" }); len(remarks) > 0 {
		return text + " (" + strings.Join(remarks, "; ") + ")"
	}
	return text
}

// Lines are the fields for a person. The labels of an inner call follow that of the field that holds it, as in "Transaction > To".
func (d Display) Lines() (lines []payload.Line) {
	for _, f := range d.Fields {
		if f.Heading != "" {
			lines = append(lines, payload.Line{Label: f.Heading})
		}
		if f.Call == nil {
			lines = append(lines, payload.Line{Label: f.Label, Text: f.Text()})
			continue
		}
		lines = append(lines, payload.Line{Label: f.Label, Text: withRemarks(f.Call.Intent, []string{f.Call.Owner, f.Note})})
		for _, inner := range f.Call.Lines() {
			lines = append(lines, payload.Line{Label: f.Label + " > " + inner.Label, Text: inner.Text})
		}
	}
	return lines
}
