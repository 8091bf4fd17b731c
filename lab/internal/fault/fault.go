// Package fault ties an error to the form field that caused it.
package fault

import "fmt"

// An Error is a sentence for the learner, to be shown beside Field.
type Error struct{ Field, Message string }

func (e *Error) Error() string { return e.Message }

// In returns an [Error] about field.
func In(field, format string, args ...any) error {
	return &Error{field, fmt.Sprintf(format, args...)}
}

// UnlessBetween refuses a count that is not from least to most.
func UnlessBetween(field string, count, least, most int) error {
	if count < least || count > most {
		return In(field, "Expected from %d to %d, not %d.", least, most, count)
	}
	return nil
}
