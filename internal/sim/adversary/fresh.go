package adversary

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/base/wire"
)

// Fresh collects values that must never repeat, each with the place where it was seen.
type Fresh map[string]string

// Add takes every byte string in the values, and fails for one that it has seen
// before. It looks into structures, lists and encoded messages.
func (f Fresh) Add(name string, values ...any) error {
	var tree any
	if err := wire.Unmarshal(wire.Marshal(values), &tree); err != nil {
		return err
	}
	before := len(f)
	err := f.add(name, tree)
	if err == nil && len(f) == before {
		err = errors.New(name + " has no bytes")
	}
	return err
}

func (f Fresh) add(path string, value any) error {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if err := f.add(fmt.Sprintf("%s[%d]", path, i), item); err != nil {
				return err
			}
		}
	case []byte:
		var fields []any
		if len(value) == 0 || wire.Unmarshal(value, &fields) == nil {
			return f.add(path, fields)
		}
		if earlier, seen := f[string(value)]; seen {
			return fmt.Errorf("%s repeats %s", path, earlier)
		}
		f[string(value)] = path
	case map[any]any:
		for key, item := range value {
			if err := f.add(fmt.Sprintf("%s.%v", path, key), item); err != nil {
				return err
			}
		}
	}
	return nil
}
