package yamledit

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// miscounted are the characters that the parser counts as line breaks, or not at all, so that its positions are off.
const miscounted = "\r\u0085\u2028\u2029\ufeff"

// parse gives the nodes of one document as they are written. Package source would
// resolve aliases, so it is used only for JSON, some of which the YAML parser refuses.
func parse(text string) (*yaml.Node, error) {
	if json.Valid([]byte(text)) {
		tree, err := source.ParseOne("", []byte(text))
		if err != nil || len(tree.Duplicates) > 0 {
			return nil, ErrLayout
		}
		return tree.Root, nil
	}
	if strings.ContainsAny(text, miscounted) {
		return nil, ErrLayout
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&first); err != nil {
		return nil, ErrLayout
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, ErrLayout
	}
	return first.Content[0], nil
}
