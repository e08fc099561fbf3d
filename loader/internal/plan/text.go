package plan

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Text is a generated document, with the line that is behind each of its fields.
type Text struct {
	YAML   []byte
	Places map[string]Place
}

// TextOf writes a node that is made of the book's.
func (b *Book) TextOf(root *yaml.Node) Text {
	text := Text{YAML: tree.Emit(root), Places: map[string]Place{}}
	for field, found := range tree.Fields(root) {
		// A scalar may have been taken from elsewhere, and a collection starts at its key.
		node := found.Value
		if node.Kind != yaml.ScalarNode && found.Key != nil {
			node = found.Key
		}
		if node.Line > 0 {
			text.Places[keyOf(field)] = b.PlaceOf(node)
		}
	}
	return text
}

// PlaceOf gives that of a field or of its nearest ancestor, and how many steps lead to that one.
func (t Text) PlaceOf(field source.Field) (place Place, depth int) {
	for depth = len(field); depth > 0; depth-- {
		if place, found := t.Places[keyOf(field[:depth])]; found {
			return place, depth
		}
	}
	return t.Places[""], 0
}

func keyOf(field source.Field) string { return strings.Join(field, "\x00") }
