package helmfile

import (
	"regexp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// stateValueName matches the two ways in which a template names a state value.
var stateValueName = regexp.MustCompile(`Values\.([\w.]+)|\bget(?:OrNil)? +\\?"([\w.-]+)\\?"`)

// stateValuesNamedAt lists those on the line that wrote a node.
func (r *release) stateValuesNamedAt(node *yaml.Node) (fields []source.Field) {
	for _, match := range stateValueName.FindAllStringSubmatch(r.lineAt(r.PlaceOf(node)), -1) {
		fields = append(fields, source.Dotted(match[1]+match[2]))
	}
	return fields
}

// readsAbsentValue reports whether the line that wrote a node names a state value that is not set.
func (r *release) readsAbsentValue(node *yaml.Node) bool {
	for _, field := range r.stateValuesNamedAt(node) {
		if source.Get(r.stateValues, field...) == nil {
			return true
		}
	}
	return false
}

// pointAtStateValues moves each scalar that a template has merely passed on to the line of its state value.
func (r *release) pointAtStateValues(root *yaml.Node) {
	for field, scalar := range tree.Scalars(root) {
		if from := r.stateValueBehind(field, scalar); from != nil {
			scalar.Line = from.Line
		}
	}
}

func (r *release) stateValueBehind(field source.Field, scalar *yaml.Node) *yaml.Node {
	for _, named := range r.stateValuesNamedAt(scalar) {
		// With toYaml, the end of the field lies within the value that is named.
		for start := range len(field) + 1 {
			from := source.Get(r.stateValues, named.Key(field[start:]...)...)
			if from != nil && from.Kind == yaml.ScalarNode && from.Value == scalar.Value {
				return from
			}
		}
	}
	return nil
}
