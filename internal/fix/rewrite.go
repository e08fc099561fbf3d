package fix

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix/yamledit"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var errOtherMeaning = errors.New("writing it would change more than that field")

// rewrite returns the new contents of the files that have splices.
func (f *Fixer) rewrite(splices map[string][]splice) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for path, ofFile := range splices {
		file := f.open(path)
		files[path], err = encodeLike(file.data, file.spliced(0, len(file.text), ofFile))
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// splicesFor makes edits in the text of their documents. It lists those of each path from the top.
func (f *Fixer) splicesFor(edits []textEdit) (map[string][]splice, error) {
	byDocument := map[document][]finding.Edit{}
	for _, edit := range f.narrowed(edits) {
		byDocument[edit.document] = append(byDocument[edit.document], edit.Edit)
	}
	splices := map[string][]splice{}
	for _, doc := range slices.SortedFunc(maps.Keys(byDocument), topDown) {
		next, err := f.open(doc.path).edit(doc, byDocument[doc])
		if err != nil {
			return nil, err
		}
		above := splices[doc.path]
		if len(above) > 0 && above[len(above)-1].end > next.start {
			return nil, errOtherMeaning // One document is a string within the other.
		}
		splices[doc.path] = append(above, next)
	}
	return splices, nil
}

func topDown(a, b document) int { return cmp.Or(strings.Compare(a.path, b.path), a.line-b.line) }

func (e *editableFile) edit(doc document, edits []finding.Edit) (splice, error) {
	if e.refusal != nil {
		return splice{}, e.refusal
	}
	start, end, err := e.offsetsOf(doc)
	if err != nil {
		return splice{}, err
	}
	edited, err := editDocument(e.text[start:end], edits)
	if err == nil && !canBeEncoded(replacements("", e.text[start:end], edited)) {
		err = errEncoding
	}
	return splice{start: start, end: end, line: doc.line, text: edited}, err
}

// editDocument edits the text of one document. It parses the result, to be sure that
// nothing but the edits has changed its meaning.
func editDocument(text string, edits []finding.Edit) (string, error) {
	edited, err := yamledit.Apply(text, edits)
	if err != nil {
		return "", err
	}
	before, beforeErr := source.ParseOne("", []byte(text))
	after, afterErr := source.ParseOne("", []byte(edited))
	if beforeErr != nil || afterErr != nil {
		return "", errOtherMeaning
	}
	intended, err := manifest.EditedNode(before.Root, edits)
	if err != nil || !sameMeaning(intended, after.Root) {
		return "", errOtherMeaning
	}
	return edited, nil
}

// sameMeaning compares two nodes without regard to styles, or to the order of keys.
func sameMeaning(a, b *yaml.Node) bool {
	kind := source.TypeOf(a)
	if kind != source.TypeOf(b) || len(a.Content) != len(b.Content) {
		return false
	}
	if kind == source.Sequence {
		return slices.EqualFunc(a.Content, b.Content, sameMeaning)
	}
	for key, value := range source.Pairs(a) {
		other := source.Get(b, key.Value)
		if other == nil || !sameMeaning(value, other) {
			return false
		}
	}
	return kind == source.Null || a.Value == b.Value
}
