package manifest

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// HasMadeUpRelease reports whether the object was rendered as MadeUpRelease.
func (o *Object) HasMadeUpRelease() bool {
	return o.readFrom != nil && o.readFrom.options.NamelessRelease
}

// WithRelease gives the object as it would be in a Helm release of that name. An object that
// was not rendered as MadeUpRelease stays as it is.
func WithRelease(object *Object, name string) *Object {
	if !object.HasMadeUpRelease() {
		return object
	}
	root := copyNode(object.Node())
	replaceAll(root, MadeUpRelease, name)
	from := *object.readFrom
	from.edited = root
	renamed := *object
	renamed.readFrom = &from
	decoded, _ := Edited(&renamed, nil) // Only an edit can fail.
	return decoded
}

func replaceAll(node *yaml.Node, old, replacement string) {
	node.Value = strings.ReplaceAll(node.Value, old, replacement)
	for _, child := range node.Content {
		replaceAll(child, old, replacement)
	}
}
