package validate

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedlint/schedlint/internal/source"
)

// comparison is how one field of an object differs from what it was.
type comparison struct {
	field       source.Field
	differences []difference
}

// difference is a smallest part that differs: a scalar, a list of another length, or what only one side has.
type difference struct {
	field source.Field
	// isText is set for a string, whose two values are then in before and after.
	isText        bool
	before, after string
}

// diff takes the two values at a dotted path as the API server stores them, with their defaults.
func diff[T any](path string, before, after T) comparison {
	c := comparison{field: source.Dotted(path)}
	c.walk(c.field, reflect.ValueOf(before), reflect.ValueOf(after))
	return c
}

func (c *comparison) walk(at source.Field, before, after reflect.Value) {
	if equality.Semantic.DeepEqual(before.Interface(), after.Interface()) {
		return
	}
	// A quantity is a struct in Go, but is written as a scalar.
	isScalar := before.Type().Implements(reflect.TypeFor[json.Marshaler]())
	switch kind := before.Kind(); {
	case kind == reflect.Pointer && !before.IsNil() && !after.IsNil():
		c.walk(at, before.Elem(), after.Elem())
	case kind == reflect.Struct && !isScalar:
		c.walkStruct(at, before, after)
	case kind == reflect.Map:
		c.walkMap(at, before, after)
	case kind == reflect.Slice && before.Len() == after.Len():
		for i := range before.Len() {
			c.walk(at.Index(i), before.Index(i), after.Index(i))
		}
	default:
		c.add(at, before, after)
	}
}

func (c *comparison) walkStruct(at source.Field, before, after reflect.Value) {
	for i := range before.NumField() {
		below := at
		if name, _, _ := strings.Cut(before.Type().Field(i).Tag.Get("json"), ","); name != "" {
			below = at.Key(name)
		}
		c.walk(below, before.Field(i), after.Field(i))
	}
}

func (c *comparison) walkMap(at source.Field, before, after reflect.Value) {
	keys := slices.Concat(before.MapKeys(), after.MapKeys())
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range slices.CompactFunc(keys, reflect.Value.Equal) {
		old, current := before.MapIndex(key), after.MapIndex(key)
		if old.IsValid() && current.IsValid() {
			c.walk(at.Key(key.String()), old, current)
		} else {
			c.add(at.Key(key.String()), old, current)
		}
	}
}

// add records a difference. A value that is absent is a nil pointer, or not valid.
func (c *comparison) add(at source.Field, before, after reflect.Value) {
	d := difference{field: at}
	if value := reflect.Indirect(before); value.Kind() == reflect.String {
		d.isText = true
		d.before = value.String()
	}
	if value := reflect.Indirect(after); value.Kind() == reflect.String {
		d.isText = true
		d.after = value.String()
	}
	c.differences = append(c.differences, d)
}
