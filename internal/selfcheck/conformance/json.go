package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// unmarshal says what is wrong with a file in words that need no knowledge of Go.
func unmarshal(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.HasPrefix(bad.Error(), "unexpected end") {
			return fmt.Errorf("the JSON ends early, after %d bytes", bad.Offset)
		}
		return fmt.Errorf("invalid JSON at byte %d: %w", bad.Offset, err)
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := "another type"
		if misfit.Type.Kind() == reflect.Struct {
			wanted = "an object"
		}
		return fmt.Errorf("%s: wanted %s, found a JSON %s", cmp.Or(misfit.Field, "the JSON"), wanted, misfit.Value)
	}
	return err
}
