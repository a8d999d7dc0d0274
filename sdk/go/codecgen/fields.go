package main

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// field is a member of a JSON object.
type field struct {
	key string
	// path selects it from the struct, through any embedded structs.
	path                string
	typ                 types.Type
	omitEmpty, omitZero bool
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

// fieldsOf lists the members of a struct, with those of embedded structs in place.
func fieldsOf(s *types.Struct) ([]field, error) {
	var fields []field
	for i := range s.NumFields() {
		more, err := membersOf(s.Field(i), reflect.StructTag(s.Tag(i)).Get("json"))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Field(i).Name(), err)
		}
		for _, f := range more {
			if slices.ContainsFunc(fields, func(other field) bool { return other.key == f.key }) {
				return nil, fmt.Errorf("two fields have the key %q; rename one", f.key)
			}
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func membersOf(v *types.Var, tag string) ([]field, error) {
	if tag == "-" {
		return nil, nil
	}
	key, options, _ := strings.Cut(tag, ",")
	if v.Embedded() && key == "" {
		inner, ok := v.Type().Underlying().(*types.Struct)
		if !ok {
			return nil, fmt.Errorf("only a struct can be embedded; give this %s a json name", v.Type())
		}
		fields, err := fieldsOf(inner)
		for i := range fields {
			fields[i].path = v.Name() + "." + fields[i].path
		}
		return fields, err
	}
	if !v.Exported() {
		return nil, nil
	}
	f := field{key: key, path: v.Name(), typ: v.Type()}
	if key == "" {
		f.key = v.Name()
	}
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "":
		case "omitempty":
			f.omitEmpty = true
		case "omitzero":
			f.omitZero = true
		default:
			return nil, fmt.Errorf("the option %q is not supported; use omitempty or omitzero", option)
		}
	}
	return []field{f}, nil
}

func hasMethods(t types.Type, names ...string) bool {
	methods := types.NewMethodSet(types.NewPointer(t))
	return !slices.ContainsFunc(names, func(name string) bool { return methods.Lookup(nil, name) == nil })
}
