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
// override files, or one that an ApplicationSet generates.
type Merged struct {
	Result *yaml.Node
	// Layers are in ascending precedence. The first stands for any field that none has.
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

// TextLayer is a layer that is written as a template in a string, such as a
// templatePatch. The result is what filling that in gave.
func TextLayer(holder Document, field source.Field, result *yaml.Node) Layer {
	return Layer{Document: filledText{opaque: opaque{Part(holder, field)}, result: result}}
}

// filledText has the fields of its result, which all lead to the string.
type filledText struct {
	opaque
	result *yaml.Node
}

func (f filledText) Root() *yaml.Node { return f.result }

// SetOrigin makes the document the Origin of an object, which counts as defined in file.
func (m Merged) SetOrigin(object *manifest.Object, file string) {
	object.Origin = &Origin{Document: m, file: file}
}

// Root is the result.
func (m Merged) Root() *yaml.Node { return m.Result }

// Ignores is empty, as they are taken from the object that was written.
func (m Merged) Ignores() []manifest.Ignore { return nil }

// Trace leads to the parameter that the field was filled from, or else to its layer.
func (m Merged) Trace(field source.Field) Trace {
	layer := m.layerOf(field)
	inLayer := field[len(layer.At):]
	template := source.GetString(layer.Root(), inLayer...)
	if trace, found := m.traceToParameter(template, source.GetString(m.Result, field...)); found {
		return trace
	}
	trace := layer.Trace(inLayer)
	if m.Shared {
		return trace.manual("the field comes from a template that several Applications share")
	}
	return trace
}

// layerOf gives the last of the layers that have most of the field.
func (m Merged) layerOf(field source.Field) Layer {
	chosen := m.Layers[0]
	deepest := 0
	for _, layer := range m.Layers {
		if !field.Within(layer.At) {
			continue
		}
		_, _, depthInLayer := tree.Find(layer.Root(), field[len(layer.At):])
		depth := len(layer.At) + depthInLayer
		if depthInLayer > 0 && depth >= deepest {
			chosen = layer
			deepest = depth
		}
	}
	return chosen
}

// traceToParameter finds a parameter that a template names, and whose value is the whole of its result.
func (m Merged) traceToParameter(template, result string) (Trace, bool) {
	if !strings.Contains(template, "{{") {
		return Trace{}, false
	}
	for _, parameters := range slices.Backward(m.Parameters) {
		for key, value := range tree.Scalars(parameters.Root()) {
			isNamed := len(key) > 0 && strings.Contains(template, key[len(key)-1])
			if isNamed && value.Value == result {
				return parameters.Trace(key).inString(), true
			}
		}
	}
	return Trace{}, false
}
