package batchfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

// A Column is one of the three values that every row has.
type Column int

// The columns, in their usual order.
const (
	PublicKey Column = iota
	Message
	Signature
	columnCount
)

func (c Column) String() string {
	return [columnCount]string{"public_key", "message", "signature"}[c]
}

// columnNamed recognises a column's name in any case, spacing and punctuation.
func columnNamed(name string) (Column, bool) {
	letters := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(name))
	switch strings.TrimSuffix(letters, "hex") {
	case "publickey", "pubkey":
		return PublicKey, true
	case "message":
		return Message, true
	case "signature":
		return Signature, true
	}
	return 0, false
}

// unwrap removes what people add to keep a spreadsheet from reading a cell as
// a number: a leading apostrophe, or a formula of the form ="...".
func unwrap(cell string) string {
	cell = text.Trim(cell)
	if inner, ok := strings.CutPrefix(cell, `="`); ok && strings.HasSuffix(inner, `"`) {
		return strings.TrimSuffix(inner, `"`)
	}
	if inner, ok := strings.CutPrefix(cell, "'"); ok {
		return strings.TrimSuffix(inner, "'")
	}
	return cell
}

// rewritten matches what a spreadsheet leaves of hex that it took for a number
// or a date: 1.23E+45, 1,234, 12.00, 1-Dec, ####, #NUM!.
var rewritten = regexp.MustCompile(`^(?i:[\d.,]+(e[+-]?\d+)?|\d+[-/](\d+|[a-z]{3})([-/]\d+)?|#+|#[a-z/0]+[!?]?)$`)

func parseCell(column Column, cell string) ([]byte, error) {
	cell = unwrap(cell)
	value, err := text.ParseHex(cell)
	if err == nil && (len(value) > 0 || column == Message) {
		return value, nil
	}
	fault := &Error{Column: column.String()}
	switch {
	case err == nil:
		fault.Problem = "the cell is empty"
		fault.Fix = "fill it in, or delete the row"
	case rewritten.MatchString(cell):
		fault.Problem = fmt.Sprintf("%s is not whole hex: it looks as if a spreadsheet read it as a number or date and dropped digits", text.Quote(cell))
		fault.Fix = "import the original data again with this column's format set to Text"
	case errors.Is(err, text.ErrOddHex):
		fault.Problem = fmt.Sprintf("%s has %v", text.Quote(cell), err)
		fault.Fix = "copy the whole value again"
	default:
		fault.Problem = fmt.Sprintf("%s is not hex: %v", text.Quote(cell), err)
		fault.Fix = "write every value in hex, messages too, and delete rows that hold only notes or totals"
	}
	return nil, fault
}
