package trace

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Merged is a document that Argo CD makes of others: an Application with its
// override files, or one that a set generates.
type Merged struct {
	Result *yaml.Node
	// Layers go from the weakest, which stands for the whole, to the strongest.
	Layers []Layer
	// Parameters hold what was filled into the layers.
	Parameters []Document
	// Shared is set if other documents are made of the same layers.
	Shared bool
}

// Layer is a document that supplies what lies under a field.
type Layer struct {
	Document
	At source.Field
}

// TextLayer is a layer that is written as a template in a string, and gave result.
func TextLayer(holder Document, field source.Field, result *yaml.Node) Layer {
	return Layer{Document: filledText{whole{Part(holder, field)}, result}}
}

type filledText struct {
	whole
	result *yaml.Node
}

func (f filledText) Root() *yaml.Node { return f.result }

// Adopt makes the document the Origin of an object that a file's object generates.
func (m Merged) Adopt(object *manifest.Object, file string) {
	object.Origin = &Origin{Document: m, file: file}
}

// Root is the result.
func (m Merged) Root() *yaml.Node { return m.Result }

// Ignores is empty, as they are taken from the object that was written.
func (m Merged) Ignores() []manifest.Ignore { return nil }

// Trace takes the strongest of the layers that have most of the field.
func (m Merged) Trace(field source.Field) Trace {
	chosen, deepest := m.Layers[0], 0
	for _, layer := range m.Layers {
		if !field.Within(layer.At) {
			continue
		}
		if _, _, depth := tree.Find(layer.Root(), field[len(layer.At):]); depth > 0 && len(layer.At)+depth >= deepest {
			chosen, deepest = layer, len(layer.At)+depth
		}
	}
	own := field[len(chosen.At):]
	if trace, found := m.parameter(
		source.GetString(chosen.Root(), own...),
		source.GetString(m.Result, field...),
	); found {
		return trace
	}
	if m.Shared {
		return chosen.Trace(own).manual("the field comes from a template that several Applications share")
	}
	return chosen.Trace(own)
}

// parameter finds the one that a template names, and that is all of its result.
func (m Merged) parameter(template, result string) (Trace, bool) {
	for _, parameters := range slices.Backward(m.Parameters) {
		for key, value := range tree.Scalars(parameters.Root()) {
			if value.Value == result && len(key) > 0 && strings.Contains(template, "{{") &&
				strings.Contains(template, key[len(key)-1]) {
				return inString(parameters.Trace(key)), true
			}
		}
	}
	return Trace{}, false
}
