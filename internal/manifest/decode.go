package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// decoder fills Go values from the nodes of one object, by their JSON names
// and with the outcome that kubectl and the API server have together.
type decoder struct {
	object  *Object
	root    *yaml.Node
	options *Options
	// strict makes unknown fields and wrong types faults. Otherwise the first
	// are passed over, and the second left unchecked.
	strict   bool
	rootType reflect.Type
	// path leads to the node in hand.
	path source.Field
}

// decode fills what target points to from a field, if the object has it.
func (d *decoder) decode(field source.Field, target any) {
	if node := source.Get(d.root, field...); node != nil {
		const usualDepth = 16
		value := reflect.ValueOf(target).Elem()
		d.path, d.rootType = append(slices.Grow(d.path[:0], usualDepth), field...), value.Type()
		d.value(node, value)
	}
}

// value reports whether target now holds what node says.
func (d *decoder) value(node *yaml.Node, target reflect.Value) bool {
	if node.Kind == yaml.ScalarNode && !d.options.Live {
		var known bool
		node, known = d.fillPlaceholders(node, target.Type())
		if !known {
			return false
		}
	}
	kind := source.TypeOf(node)
	if kind == source.Null {
		// kubectl apply drops a null quantity, where others would send a zero.
		return target.Type() != quantityType
	}
	if target.Kind() != reflect.Pointer {
		return d.typed(node, kind, target)
	}
	pointer := reflect.New(target.Type().Elem())
	ok := d.typed(node, kind, pointer.Elem())
	if ok {
		target.Set(pointer)
	}
	return ok
}

func (d *decoder) typed(node *yaml.Node, kind source.Type, target reflect.Value) bool {
	switch want := target.Kind(); {
	case want == reflect.Struct && isScalarStruct(target.Type()):
		return d.scalarStruct(node, kind, target)
	case want == reflect.Struct && kind == source.Mapping:
		d.structure(node, target)
	case want == reflect.Map && kind == source.Mapping:
		d.mapping(node, target)
	case want == reflect.Slice && kind == source.Sequence:
		return d.sequence(node, target)
	case want == reflect.String && (kind == source.String || !d.strict && node.Kind == yaml.ScalarNode):
		target.SetString(node.Value)
	case want == reflect.Bool && kind == source.Bool:
		target.SetBool(source.IsTrue(node))
	case target.CanInt():
		number, whole := source.Int(node)
		if !whole || target.OverflowInt(number) {
			return d.wrongType(node, target.Type())
		}
		target.SetInt(number)
	default:
		return d.wrongType(node, target.Type())
	}
	return true
}

func (d *decoder) below(step string, node *yaml.Node, target reflect.Value) bool {
	d.path = append(d.path, step)
	ok := d.value(node, target)
	d.path = d.path[:len(d.path)-1]
	return ok
}

func (d *decoder) structure(node *yaml.Node, target reflect.Value) {
	fields := fieldsOf(target.Type())
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i].Value
		value := node.Content[i+1]
		field, known := fields[key]
		switch {
		case !known:
			d.unknownField(key, value, target.Type())
		case key == "managedFields", d.options.Live && isIdle(target.Type(), key):
		case key == "status" && d.strict:
			// The API server discards the status of what it is sent.
			d.strict = false
			d.below(key, value, target.FieldByIndex(field.Index))
			d.strict = true
		default:
			d.below(key, value, target.FieldByIndex(field.Index))
		}
	}
}

func (d *decoder) mapping(node *yaml.Node, target reflect.Value) {
	annotations := d.options.Live && d.path[len(d.path)-1] == "annotations"
	name := reflect.New(target.Type().Key()).Elem()
	entry := reflect.New(target.Type().Elem()).Elem()
	for i := 0; i < len(node.Content); i += 2 {
		key, known := d.fillKey(node.Content[i].Value)
		if !known || annotations && !isSchedulingAnnotation(key) {
			continue
		}
		if slip, meant := DecimalComma(node, i); slip != "" && entry.Type() == quantityType {
			d.object.Faults = append(
				d.object.Faults,
				Fault{Field: d.path.Key(node.Content[i-2].Value), Kind: unreadable, Remedy: "write " + meant,
					Message: fmt.Sprintf("%s %s", d.path.Key(node.Content[i-2].Value), slip)},
			)
		}
		entry.SetZero()
		if !d.below(node.Content[i].Value, node.Content[i+1], entry) {
			continue
		}
		if target.IsNil() {
			target.Set(reflect.MakeMapWithSize(target.Type(), len(node.Content)/2))
		}
		name.SetString(key)
		target.SetMapIndex(name, entry)
	}
}

// sequence keeps a zero value for an item that fails, so that indexes hold.
func (d *decoder) sequence(node *yaml.Node, target reflect.Value) bool {
	// An empty container is three bytes of text, but hundreds once decoded.
	const longest = 100_000
	if len(node.Content) > longest {
		d.object.Faults = append(d.object.Faults, Fault{
			Kind:  unreadable,
			Field: slices.Clone(d.path),
			Message: fmt.Sprintf(
				"%s has %d items, more than schedlint's limit of %d",
				d.path,
				len(node.Content),
				longest,
			),
			Remedy: "shorten the list",
		})
		return false
	}
	target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		d.below(strconv.Itoa(i), item, target.Index(i))
	}
	return true
}

var fieldCache sync.Map

// fieldsOf indexes a struct's fields, inlined ones included, by JSON name.
func fieldsOf(structure reflect.Type) map[string]reflect.StructField {
	if cached, ok := fieldCache.Load(structure); ok {
		return cached.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for field := range structure.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = field
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			for name, inner := range fieldsOf(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields[name] = inner
			}
		}
	}
	fieldCache.Store(structure, fields)
	return fields
}
