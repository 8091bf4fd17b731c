package condition

import (
	"cmp"
	"strconv"

	"cel.dev/cel-go/common/types"

	"github.com/tutti/tutti/internal/eth/abi"
)

// structTypes shows the tuples of the ABI to CEL's type checker.
type structTypes struct {
	types.Provider
	names  map[*abi.Type]string
	byName map[string]*abi.Type
}

// declare names a tuple by where it first stands. The blank keeps that apart from every identifier.
func (s *structTypes) declare(t *abi.Type, place string) *types.Type {
	switch t.Kind {
	case abi.Address:
		return addressType
	case abi.Bool:
		return types.BoolType
	case abi.Uint, abi.Int:
		return types.IntType
	case abi.FixedBytes, abi.Bytes:
		return types.BytesType
	case abi.String:
		return types.StringType
	case abi.Array:
		return types.NewListType(s.declare(t.Elem, place))
	}
	if s.names[t] == "" {
		s.names[t] = "struct " + cmp.Or(t.Name, place)
		s.byName[s.names[t]] = t
		for i, field := range t.Fields {
			s.declare(field.Type, place+"."+nameOf(field, i))
		}
	}
	return types.NewObjectType(s.names[t])
}

// nameOf calls a field without a name arg0, arg1 and so on, by its place.
func nameOf(field abi.Field, place int) string {
	if field.Name == "" {
		return "arg" + strconv.Itoa(place)
	}
	return field.Name
}

func indexOf(fields []abi.Field, name string) int {
	for i, field := range fields {
		if nameOf(field, i) == name {
			return i
		}
	}
	return -1
}

func (s *structTypes) FindStructType(name string) (*types.Type, bool) {
	if s.byName[name] == nil {
		return s.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (s *structTypes) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	t := s.byName[name]
	if t == nil {
		return s.Provider.FindStructFieldType(name, field)
	}
	i := indexOf(t.Fields, field)
	if i < 0 {
		return nil, false
	}
	return &types.FieldType{Type: s.declare(t.Fields[i].Type, "")}, true
}
