package conformance

import (
	"errors"
	"slices"
	"strings"
)

// compare judges an operation that must succeed with the given values.
func compare(want, got hexList, err error) Case {
	outcome := Case{Expected: want.String(), Got: got.String()}
	if err != nil {
		outcome.Got = rejected(err)
	}
	outcome.OK = err == nil && len(want) > 0 && outcome.Got == outcome.Expected
	return outcome
}

func rejected(err error) string {
	if err == nil {
		return "accepted"
	}
	return "rejected: " + err.Error()
}

// A reason links words in a vector file to the errors that can mean the same.
type reason struct {
	phrase string
	anyOf  []error
}

func because(phrase string, anyOf ...error) reason { return reason{phrase, anyOf} }

type reasons []reason

// in returns the reasons that text mentions.
func (all reasons) in(text string) (mentioned reasons) {
	for _, r := range all {
		if strings.Contains(text, r.phrase) {
			mentioned = append(mentioned, r)
		}
	}
	return mentioned
}

// requiredIn is like in, but a text that mentions none is malformed: otherwise
// any rejection would pass.
func (all reasons) requiredIn(f *fields, text string) reasons {
	mentioned := all.in(text)
	if len(mentioned) == 0 {
		f.fail("no known reason for rejection in %.80q", text)
	}
	return mentioned
}

// explain reports whether err is a rejection that fits every reason.
func (all reasons) explain(err error) bool {
	for _, r := range all {
		if !slices.ContainsFunc(r.anyOf, func(cause error) bool { return errors.Is(err, cause) }) {
			return false
		}
	}
	return err != nil
}
