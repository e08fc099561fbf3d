package inventory

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// entry is a value of a short form that has passed the schema. It is read from
// its node, which keeps the text of 1.30 and of a label such as 007.
type entry struct {
	tree  *source.Tree
	field source.Field
	// node is nil for a value that is absent.
	node *yaml.Node
	// places, if set, takes the place of the tree in finding lines. It is for a value that is put together.
	places func(source.Field) source.Location
}

// everywhere puts every field at one place.
func everywhere(at source.Location) func(source.Field) source.Location {
	return func(source.Field) source.Location { return at }
}

func (e entry) below(field source.Field, node *yaml.Node) entry {
	return entry{tree: e.tree, field: field, node: node, places: e.places}
}

func (e entry) location() source.Location {
	if e.places != nil {
		return e.places(e.field)
	}
	return e.tree.Locate(e.field)
}

// or gives the first of the entries that is set, or else e.
func (e entry) or(others ...entry) entry {
	if i := slices.IndexFunc(others, entry.isSet); !e.isSet() && i >= 0 {
		return others[i]
	}
	return e
}

// list reads a list of scalars.
func (e entry) list() (texts []string) {
	for _, item := range e.items() {
		texts = append(texts, item.text())
	}
	return texts
}

// key gives the entry that lies below e under the given keys.
func (e entry) key(keys ...string) entry {
	return e.below(e.field.Key(keys...), source.Get(e.node, keys...))
}

func (e entry) text() string  { return source.GetString(e.node) }
func (e entry) isSet() bool   { return source.Has(e.node) }
func (e entry) isTrue() bool  { return e.isSet() && source.IsTrue(e.node) }
func (e entry) isFalse() bool { return e.isSet() && !source.IsTrue(e.node) }

// number is 0 for an entry that is no whole number.
func (e entry) number() int32 {
	number, _ := source.Int(e.node)
	return int32(min(max(number, math.MinInt32), math.MaxInt32))
}

func (e entry) items() []entry {
	var items []entry
	for i, item := range source.Elements(e.node) {
		items = append(items, e.below(e.field.Index(i), item))
	}
	return items
}

// pairs yields every key of a mapping, even one without a value.
func (e entry) pairs() iter.Seq2[string, entry] {
	return func(yield func(string, entry) bool) {
		for key, value := range source.Pairs(e.node) {
			if !yield(key.Value, e.below(e.field.Key(key.Value), value)) {
				return
			}
		}
	}
}

// keys leaves out the keys without a value, as the schema's check does.
func (e entry) keys() []string {
	var keys []string
	for key, value := range source.Pairs(e.node) {
		if source.Has(value) {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// texts reads a mapping of scalars. It is nil for an absent one.
func (e entry) texts() map[string]string {
	if !e.isSet() {
		return nil
	}
	texts := map[string]string{}
	for key, value := range e.pairs() {
		texts[key] = value.text()
	}
	return texts
}

// size counts the keys of a mapping.
func (e entry) size() int {
	if e.node == nil {
		return 0
	}
	return len(e.node.Content) / 2
}

// File and Locate make an entry the manifest.Origin of the objects that it expands to.
func (e entry) File() string {
	if e.places != nil {
		return e.location().Path
	}
	return e.tree.Path
}

// Locate finds a field of such an object. The short form is flatter than the object, so it
// looks for the first step of the field that the entry has as a key: taints for spec.taints[0].
func (e entry) Locate(field source.Field) (source.Location, []finding.Related) {
	isZoneLabel := len(field) == 3 && field[1] == "labels" && field[2] == corev1.LabelTopologyZone
	if zones := e.key("zones"); isZoneLabel && zones.isSet() {
		return zones.location(), nil
	}
	for i, step := range field {
		if step == "unschedulable" {
			step = "cordoned"
		}
		if written := e.key(step); written.isSet() {
			return written.key(field[i+1:]...).location(), nil
		}
	}
	return e.location(), nil
}

// refuse reports an error at an entry. The problem continues a sentence that starts with the entry's field.
func (r *reader) refuse(e entry, problem, remedy string) {
	r.fail(e.location(), source.Clip(e.field.String())+" "+problem, remedy)
}

// decodeStrictly fills a Kubernetes type from a node, and refuses a key that the
// type does not have. It leaves the target alone for a nil node.
func decodeStrictly(node *yaml.Node, target any) error {
	err := jsonyaml.UnmarshalStrict([]byte(inline(node)), target)
	if err == nil {
		return nil
	}
	// Only the innermost error is about the user's text.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return errors.New(source.Clip(strings.TrimPrefix(err.Error(), "json: ")))
}
