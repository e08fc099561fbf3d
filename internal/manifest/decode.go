package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// decoder fills Go values from the nodes of one object, by their JSON names. It accepts what
// kubectl and the API server accept together. Unlike a round trip through JSON, it goes on
// after a mistake, and knows the field of each.
type decoder struct {
	object  *Object
	root    *yaml.Node
	options *Options
	// strict makes faults of unknown fields and wrong types. Otherwise an unknown field
	// is ignored, and a value of the wrong type counts as not known.
	strict bool
	// rootType is the type of the target that decode was given.
	rootType reflect.Type
	// path leads to the current node. Its array is reused, so it must be cloned to be kept.
	path source.Field
}

func (d *decoder) addFault(fault FieldError) { d.object.Faults = append(d.object.Faults, fault) }

// decode fills what target points to from a field, if the object has it.
func (d *decoder) decode(field source.Field, target any) {
	node := source.Get(d.root, field...)
	if node == nil {
		return
	}
	const usualDepth = 16
	d.path = append(slices.Grow(d.path[:0], usualDepth), field...)
	value := reflect.ValueOf(target).Elem()
	d.rootType = value.Type()
	d.decodeValue(node, value)
}

// decodeValue reports whether target now holds what node says.
func (d *decoder) decodeValue(node *yaml.Node, target reflect.Value) bool {
	if node.Kind == yaml.ScalarNode && !d.options.Live {
		filled, isKnown := d.fillPlaceholders(node, target.Type())
		if !isKnown {
			return false
		}
		node = filled
	}
	got := source.TypeOf(node)
	if got == source.Null {
		// kubectl apply drops a null quantity, where other clients would send a zero.
		return target.Type() != quantityType
	}
	if target.Kind() != reflect.Pointer {
		return d.decodeByType(node, got, target)
	}
	pointer := reflect.New(target.Type().Elem())
	ok := d.decodeByType(node, got, pointer.Elem())
	if ok {
		target.Set(pointer)
	}
	return ok
}

// decodeByType is decodeValue for a node that is not null, and a target that is not a pointer.
func (d *decoder) decodeByType(node *yaml.Node, got source.Type, target reflect.Value) bool {
	want := target.Kind()
	servesAsString := got == source.String || node.Kind == yaml.ScalarNode && !d.strict
	switch {
	case want == reflect.Struct && isScalarStruct(target.Type()):
		return d.decodeScalarStruct(node, target)
	case want == reflect.Struct && got == source.Mapping:
		d.decodeStruct(node, target)
	case want == reflect.Map && got == source.Mapping:
		d.decodeMap(node, target)
	case want == reflect.Slice && got == source.Sequence:
		return d.decodeSlice(node, target)
	case want == reflect.String && servesAsString:
		target.SetString(node.Value)
	case want == reflect.Bool && got == source.Bool:
		target.SetBool(source.IsTrue(node))
	case target.CanInt():
		return d.decodeInt(node, target)
	default:
		d.wrongType(node, target.Type())
		return false
	}
	return true
}

func (d *decoder) decodeInt(node *yaml.Node, target reflect.Value) bool {
	number, isWhole := source.Int(node)
	if !isWhole || target.OverflowInt(number) {
		d.wrongType(node, target.Type())
		return false
	}
	target.SetInt(number)
	return true
}

// decodeChild is decodeValue one step further down the path.
func (d *decoder) decodeChild(step string, node *yaml.Node, target reflect.Value) bool {
	d.path = append(d.path, step)
	ok := d.decodeValue(node, target)
	d.path = d.path.Parent()
	return ok
}

func (d *decoder) decodeStruct(node *yaml.Node, target reflect.Value) {
	fields := fieldsOf(target.Type())
	for keyNode, value := range source.Pairs(node) {
		key := keyNode.Value
		field, isKnown := fields[key]
		if key == "sops" && len(d.path) == 0 && source.Has(value, "mac") {
			continue // Whatever decrypts the object takes this off.
		}
		if !isKnown {
			d.unknownField(key, value, target.Type())
			continue
		}
		if key == "managedFields" || d.options.Live && isDroppedFromDump(target.Type(), key) {
			continue
		}
		wasStrict := d.strict
		if key == "status" {
			// The API server discards the status of what it is sent.
			d.strict = false
		}
		d.decodeChild(key, value, target.FieldByIndex(field.Index))
		d.strict = wasStrict
	}
}

func (d *decoder) decodeMap(node *yaml.Node, target reflect.Value) {
	areLiveAnnotations := d.options.Live && d.path.Last() == "annotations"
	name := reflect.New(target.Type().Key()).Elem()
	entry := reflect.New(target.Type().Elem()).Elem()
	for i := 0; i < len(node.Content); i += 2 {
		written := node.Content[i].Value
		key, isKnown := d.fillKey(written)
		if !isKnown || areLiveAnnotations && !isSchedulingAnnotation(key) {
			continue
		}
		if entry.Type() == quantityType {
			d.checkDecimalComma(node, i)
		}
		entry.SetZero()
		if !d.decodeChild(written, node.Content[i+1], entry) {
			continue
		}
		if target.IsNil() {
			target.Set(reflect.MakeMapWithSize(target.Type(), len(node.Content)/2))
		}
		name.SetString(key)
		target.SetMapIndex(name, entry)
	}
}

func (d *decoder) checkDecimalComma(mapping *yaml.Node, index int) {
	comma, found := FindDecimalComma(mapping, index)
	if !found {
		return
	}
	field := d.path.Key(comma.Key)
	message := field.String() + " " + comma.Problem
	d.addFault(FieldError{Kind: unreadable, Field: field, Message: message, Remedy: comma.Remedy})
}

// decodeSlice keeps a zero value for an item that fails, so that the other items keep their indexes.
func (d *decoder) decodeSlice(node *yaml.Node, target reflect.Value) bool {
	// An empty container is three bytes of text, but hundreds once decoded.
	const longest = 100_000
	length := len(node.Content)
	if length > longest {
		d.addFault(FieldError{
			Kind:    unreadable,
			Field:   slices.Clone(d.path),
			Message: fmt.Sprintf("%s has %d items, more than schedlint's limit of %d", d.path, length, longest),
			Remedy:  "shorten the list",
		})
		return false
	}
	target.Set(reflect.MakeSlice(target.Type(), length, length))
	for i, item := range node.Content {
		d.decodeChild(strconv.Itoa(i), item, target.Index(i))
	}
	return true
}

// fieldCache maps a struct's reflect.Type to the result of fieldsOf.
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

func fieldNames(structure reflect.Type) []string {
	return slices.Sorted(maps.Keys(fieldsOf(structure)))
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
