// Package schema checks schedlint's own files against their JSON Schemas, and
// words each mistake with its line and what was expected. A library does the
// validation, and wording.go turns its errors into messages.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Schema is a JSON Schema that is compiled when it is first used.
type Schema struct {
	compiled func() *jsonschema.Schema
	// root is the schema's own tree, from which messages are worded.
	root func() *yaml.Node
}

// New wraps the text of an embedded schema, which must be valid and refer to
// nothing outside itself. Beside a "pattern", "patternErrorMessage" says in
// words what a value must be; editors show it too.
func New(text string) *Schema {
	compile := func() *jsonschema.Schema { return jsonschema.MustCompileString("schedlint:///schema.json", text) }
	parse := func() *yaml.Node {
		tree, err := source.ParseOne("schema.json", []byte(text))
		if err != nil {
			panic(err)
		}
		return tree.Root
	}
	return &Schema{compiled: sync.OnceValue(compile), root: sync.OnceValue(parse)}
}

// Check returns the mistakes of a document, in the order of their lines. It
// reads scalars as editors do, by YAML 1.2, so off and no are strings. A key
// with no value counts as absent.
func (s *Schema) Check(tree *source.Tree) []*source.Error {
	err := s.compiled().Validate(toJSON(tree.Root))
	failure, isInvalid := errors.AsType[*jsonschema.ValidationError](err)
	if !isInvalid {
		return nil
	}
	mistakes := wording{tree: tree, schema: s.root()}.mistakes(failure)
	slices.SortFunc(mistakes, func(a, b *source.Error) int {
		return cmp.Or(
			a.Location.Line-b.Location.Line,
			a.Location.Column-b.Location.Column,
			cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.CompactFunc(mistakes, func(a, b *source.Error) bool { return a.Message == b.Message })
}

// Decode fills what target points to from a checked node, by its JSON names.
func Decode(node *yaml.Node, target any) error {
	data, err := json.Marshal(toJSON(node))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, target)
}

// toJSON converts a node to the Go values of decoded JSON, which the validator takes.
func toJSON(node *yaml.Node) any {
	switch source.TypeOf(node) {
	case source.Mapping:
		object := map[string]any{}
		for key, value := range source.Pairs(node) {
			if source.Has(value) {
				object[key.Value] = toJSON(value)
			}
		}
		return object
	case source.Sequence:
		array := make([]any, len(node.Content))
		for i, item := range node.Content {
			array[i] = toJSON(item)
		}
		return array
	case source.Null:
		return nil
	case source.Bool:
		if node.ShortTag() == yaml.NodeTagBool {
			return source.IsTrue(node)
		}
	case source.Number:
		if whole, ok := source.Int(node); ok {
			return json.Number(strconv.FormatInt(whole, 10))
		}
		if number := source.Float(node); !math.IsInf(number, 0) {
			return number
		}
	}
	return node.Value
}
