package fix

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix/yamledit"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var (
	errOtherMeaning = errors.New("writing it would change more than that field")
	errEncrypted    = errors.New("SOPS has encrypted the file, and could not decrypt it after an edit")
)

// editDocument edits the text of one document, and parses the result to see that
// nothing but the edits has changed its meaning.
func editDocument(text string, edits []finding.Edit) (string, error) {
	edited, err := yamledit.Apply(text, edits)
	if err != nil {
		return "", err
	}
	before, unreadable := source.ParseOne("", []byte(text))
	after, broken := source.ParseOne("", []byte(edited))
	if unreadable != nil || broken != nil {
		return "", errOtherMeaning
	}
	if intended, err := manifest.EditedNode(before.Root, edits); err != nil || !sameMeaning(intended, after.Root) {
		return "", errOtherMeaning
	}
	return edited, nil
}

// sameMeaning ignores styles, and the order of keys.
func sameMeaning(a, b *yaml.Node) bool {
	kind := source.TypeOf(a)
	switch {
	case kind != source.TypeOf(b) || len(a.Content) != len(b.Content):
		return false
	case kind == source.Sequence:
		return slices.EqualFunc(a.Content, b.Content, sameMeaning)
	}
	for key, value := range source.Pairs(a) {
		if other := source.Get(b, key.Value); other == nil || !sameMeaning(value, other) {
			return false
		}
	}
	return kind == source.Null || a.Value == b.Value
}

// isEncrypted reports whether SOPS has signed a file. Its MAC covers the plain values too,
// and those of every document.
func isEncrypted(text string) bool {
	return strings.Contains(text, "sops") &&
		slices.ContainsFunc(source.SplitText("", text), func(document source.Document) bool {
			tree, err := document.Parse()
			return err == nil && source.Get(tree.Root, "sops", "mac") != nil
		})
}
