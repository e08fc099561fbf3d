package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Digest is equal for objects that are copies of each other, whatever their
// comments, key order, quoting or syntax. It is too slow to ask of every object,
// so ask only where two have the same Ref.
func (o *Object) Digest() [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%#v", o.Ref)
	if o.isFullyDecoded() {
		if err := json.NewEncoder(hash).Encode(o.Value); err == nil {
			return [sha256.Size]byte(hash.Sum(nil))
		}
	}
	writeCanonical(hash, o.Node(), nil)
	return [sha256.Size]byte(hash.Sum(nil))
}

// isFullyDecoded reports whether Value holds all that matters of the object.
func (o *Object) isFullyDecoded() bool {
	switch value := o.Value.(type) {
	case nil, *metav1.PartialObjectMetadata:
		return false
	case *CustomWorkload:
		if value.consults || value.IsGuessed || IsConsulted(o) {
			return false
		}
	}
	return len(o.Faults) == 0 && len(o.unknown) == 0
}

// writeCanonical writes the node at a field in a form that depends only on its meaning.
func writeCanonical(out io.Writer, node *yaml.Node, field source.Field) {
	kind := source.TypeOf(node)
	fmt.Fprint(out, "(", kind)
	switch kind {
	case source.Mapping:
		writeCanonicalMapping(out, node, field)
	case source.Sequence:
		for _, item := range node.Content {
			writeCanonical(out, item, append(field, ""))
		}
	case source.Bool:
		fmt.Fprint(out, source.IsTrue(node))
	case source.Number:
		fmt.Fprint(out, source.Float(node))
	case source.String:
		fmt.Fprintf(out, "%q", node.Value)
	}
	fmt.Fprint(out, ")")
}

func writeCanonicalMapping(out io.Writer, mapping *yaml.Node, field source.Field) {
	values := map[string]*yaml.Node{}
	for key, value := range source.Pairs(mapping) {
		if source.Has(value) {
			values[key.Value] = value
		}
	}
	if slices.Equal(field, source.Field{"metadata"}) {
		// Ref holds the namespace, declared or not.
		delete(values, "namespace")
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(out, "%q", key)
		writeCanonical(out, values[key], append(field, key))
	}
}

// Same reports whether two objects say the same. It is quick for those that are written alike.
func Same(a, b *Object) bool {
	if a.Ref == b.Ref && haveSameText(a, b) {
		return true
	}
	return a.Digest() == b.Digest()
}

func haveSameText(a, b *Object) bool {
	isAsWritten := func(o *Object) bool { return o.readFrom != nil && o.readFrom.edited == nil }
	if !isAsWritten(a) || !isAsWritten(b) {
		return false
	}
	return a.readFrom.document.Text == b.readFrom.document.Text && slices.Equal(a.readFrom.item, b.readFrom.item)
}
