package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Digest is equal for objects that are copies of each other, whatever their
// comments, key order, quoting or syntax. It takes some microseconds, so ask
// only where two objects have the same Ref.
func (o *Object) Digest() [sha256.Size]byte {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%#v", o.Ref)
	whole := o.Value != nil && len(o.Faults) == 0 && len(o.blanks) == 0
	if !whole || json.NewEncoder(hash).Encode(o.Value) != nil {
		writeCanonical(hash, o.Node(), nil)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func writeCanonical(out io.Writer, node *yaml.Node, field source.Field) {
	kind := source.TypeOf(node)
	_, _ = fmt.Fprint(out, "(", kind)
	switch kind {
	case source.Mapping:
		var pairs [][2]*yaml.Node
		for key, value := range source.Pairs(node) {
			// Ref holds the namespace, declared or not.
			if source.TypeOf(value) != source.Null &&
				(key.Value != "namespace" || !slices.Equal(field, source.Field{"metadata"})) {
				pairs = append(pairs, [2]*yaml.Node{key, value})
			}
		}
		slices.SortFunc(pairs, func(a, b [2]*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
		for _, pair := range pairs {
			_, _ = fmt.Fprintf(out, "%q", pair[0].Value)
			writeCanonical(out, pair[1], append(field, pair[0].Value))
		}
	case source.Sequence:
		for _, item := range node.Content {
			writeCanonical(out, item, append(field, ""))
		}
	case source.Bool:
		_, _ = fmt.Fprint(out, source.IsTrue(node))
	case source.Number:
		_, _ = fmt.Fprint(out, source.Float(node))
	case source.String:
		_, _ = fmt.Fprintf(out, "%q", node.Value)
	case source.Null:
	}
	_, _ = fmt.Fprint(out, ")")
}

// Same reports whether two objects say the same. It is quick for those that are written alike.
func Same(a, b *Object) bool {
	one, oneItem := a.Document()
	other, otherItem := b.Document()
	if a.written != nil && b.written != nil && a.written.edited == nil && b.written.edited == nil && a.Ref == b.Ref &&
		one.Text == other.Text &&
		slices.Equal(oneItem, otherItem) {
		return true
	}
	return a.Digest() == b.Digest()
}
