package yamledit

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// parse gives the nodes as they are written. Package source would resolve the
// aliases of YAML, but it alone reads all of JSON.
func parse(text string) (*yaml.Node, error) {
	if json.Valid([]byte(text)) {
		tree, err := source.ParseOne("", []byte(text))
		if err != nil || len(tree.Duplicates) > 0 {
			return nil, ErrLayout
		}
		return tree.Root, nil
	}
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	// The parser counts these characters as line breaks, or not at all.
	if strings.ContainsAny(text, "\r\u0085\u2028\u2029\ufeff") || decoder.Decode(&document) != nil ||
		!errors.Is(decoder.Decode(&extra), io.EOF) {
		return nil, ErrLayout
	}
	return document.Content[0], nil
}
