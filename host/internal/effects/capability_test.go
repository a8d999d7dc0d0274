package effects

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/schemas"
)

// inSchema returns what lies at a path of keys in one of our schemas.
func inSchema(name string, path ...string) (found any) {
	must.Do(json.Unmarshal(must.Get(schemas.FS.ReadFile(name+".schema.json")), &found))
	for _, key := range path {
		object, _ := found.(map[string]any)
		found = object[key]
	}
	return found
}

func TestEveryGrantIsTabled(t *testing.T) {
	for field := range reflect.TypeFor[abi.Grants]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		i := slices.IndexFunc(capabilities, func(c capability) bool { return c.key() == key })
		if i < 0 {
			t.Errorf("%s has no row in capabilities", key)
			continue
		}

		var grants abi.Grants
		if value := reflect.ValueOf(&grants).Elem().FieldByIndex(field.Index); value.Kind() == reflect.Bool {
			value.SetBool(true)
		} else {
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		}
		if len(capabilities[i].names(grants)) != 1 || !reflect.DeepEqual(Union(abi.Grants{}, grants), grants) ||
			!reflect.DeepEqual(Lacking(grants, abi.Grants{}), grants) || len(Names(Lacking(grants, grants))) != 0 {
			t.Errorf("the row for %s does not stand for that field alone", key)
		}

		if inSchema("plugin/grants", "properties", key) == nil {
			t.Errorf("plugin/grants.schema.json lacks %s", key)
		}
		if inSchema("project", "$defs", "grants", "properties", key) == nil {
			t.Errorf("project.schema.json lacks %s", key)
		}
		kinds, _ := inSchema("plugin/grants", "$defs", "effect", "enum").([]any)
		if kind := capabilities[i].effect; kind != "" && !slices.Contains(kinds, any(fmt.Sprint(kind))) {
			t.Errorf("plugin/grants.schema.json lacks the effect %s", kind)
		}
	}
}
