package descriptor

import (
	"maps"
	"slices"
	"strings"
)

// merge lays over on base, as a file lies on what it includes, and a field on its definition.
func merge(base, over object) object {
	merged := make(object, len(base)+len(over))
	maps.Copy(merged, base)
	for name, value := range over {
		switch value := value.(type) {
		case object:
			below, _ := base[name].(object)
			if name == "params" {
				merged[name] = mergeParams(below, value)
			} else {
				merged[name] = merge(below, value)
			}
		case []any:
			if below, is := base[name].([]any); is && name == "fields" {
				value = mergeFields(below, value)
			}
			merged[name] = value
		default:
			merged[name] = value
		}
	}
	return merged
}

// mergeParams lets token replace tokenPath, and so on, since they are one parameter.
func mergeParams(base, over object) object {
	merged := object{}
	for name, value := range base {
		if plain := strings.TrimSuffix(name, "Path"); !over.has(plain) && !over.has(plain+"Path") {
			merged[name] = value
		}
	}
	maps.Copy(merged, over)
	return merged
}

func mergeFields(base, over []any) []any {
	merged, positions := slices.Clone(base), map[string]int{}
	for i, field := range slices.Backward(base) {
		positions[pathOf(field)] = i
	}
	for _, field := range over {
		path := pathOf(field)
		if i, shared := positions[path]; shared && path != "" {
			merged[i] = merge(base[i].(object), field.(object))
			delete(positions, path)
		} else {
			merged = append(merged, field)
		}
	}
	return merged
}

// pathOf is empty for what is no object with a path.
func pathOf(field any) string {
	members, _ := field.(object)
	path, _ := members["path"].(string)
	return strings.TrimPrefix(path, "#.")
}
