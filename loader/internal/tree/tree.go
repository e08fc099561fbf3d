// Package tree holds the operations on parsed YAML that the loader's parts share:
// parsing and writing (tree.go), finding a field (find.go), visiting nodes (walk.go),
// and making new nodes (build.go).
package tree

import (
	"bytes"
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// SyntaxError is a source.Error whose text does not name the file or the line.
type SyntaxError struct {
	Line            int
	Message, Remedy string
}

func (e *SyntaxError) Error() string { return e.Message }

// Line gives the line of a SyntaxError, and 0 for any other error.
func Line(err error) int {
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return syntax.Line
	}
	return 0
}

// Parse gives the root of each document that source.Split finds.
func Parse(data []byte) ([]*yaml.Node, error) {
	roots, _, err := ParseChecked(data)
	return roots, err
}

// ParseChecked is Parse that also tells whether a mapping has a key twice.
func ParseChecked(data []byte) (roots []*yaml.Node, duplicates bool, _ error) {
	for _, document := range source.Split("", data) {
		parsed, err := document.Parse()
		if err != nil {
			return nil, false, &SyntaxError{Line: err.Location.Line, Message: err.Message, Remedy: err.Remedy}
		}
		roots = append(roots, parsed.Root)
		duplicates = duplicates || len(parsed.Duplicates) > 0
	}
	return roots, duplicates, nil
}

// Emit writes a node in block style, without its anchors and comments.
func Emit(node *yaml.Node) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	// What the parser gave can be written, and a buffer takes anything.
	_ = encoder.Encode(bareCopy(node))
	_ = encoder.Close()
	return text.Bytes()
}

// bareCopy keeps only the values of a node, their tags and their quotes.
func bareCopy(node *yaml.Node) *yaml.Node {
	style := node.Style &^ yaml.FlowStyle
	if strings.Contains(node.Value, "\n") {
		// The encoder does not always keep the blanks of block strings.
		explicitTag := node.Style & yaml.TaggedStyle
		style = yaml.DoubleQuotedStyle | explicitTag
	}
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: style}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, bareCopy(child))
	}
	return copied
}
