package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix/yamledit"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var (
	errOtherMeaning = errors.New("writing it would change more than that field")
	errEncrypted    = errors.New("SOPS has encrypted the file, and could not decrypt it after an edit")
)

// rewrite returns the new contents of the files that the edits touch.
func (f *Fixer) rewrite(edits []textEdit) (map[string][]byte, error) {
	texts, err := f.editTexts(edits)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for path, text := range texts {
		data, _ := f.read(path) // editTexts has read it without an error.
		files[path], err = encodeLike(data, text)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// editTexts returns the edited text of each file, by its path.
func (f *Fixer) editTexts(edits []textEdit) (texts map[string]string, err error) {
	byDocument := map[document][]finding.Edit{}
	for _, edit := range edits {
		byDocument[edit.document] = append(byDocument[edit.document], edit.Edit)
	}
	texts = map[string]string{}
	for _, doc := range slices.SortedFunc(maps.Keys(byDocument), bottomUp) {
		text, isRead := texts[doc.path]
		if !isRead {
			text, err = f.editableText(doc.path)
			if err != nil {
				return nil, err
			}
		}
		start, end, err := doc.offsetsIn(text)
		if err != nil {
			return nil, err
		}
		edited, err := editDocument(text[start:end], byDocument[doc])
		if err != nil {
			return nil, err
		}
		texts[doc.path] = text[:start] + edited + text[end:]
	}
	return texts, nil
}

// bottomUp puts a file's last document first, so that no edit moves a document that is yet to be edited.
func bottomUp(a, b document) int {
	return cmp.Or(strings.Compare(a.path, b.path), b.line-a.line)
}

// editableText gives the text of a file, or says why it may not be changed.
func (f *Fixer) editableText(path string) (string, error) {
	if err := f.Editable(path); err != nil {
		return "", err
	}
	data, err := f.read(path)
	if err != nil {
		return "", err
	}
	text := source.Text(data)
	switch {
	case isEncrypted(text):
		return "", errEncrypted
	case atomicfile.IsReadOnly(f.Dir.Path(path)):
		return "", fmt.Errorf("%s is read-only", path)
	}
	return text, nil
}

// isEncrypted reports whether any document of a file has a SOPS MAC. The MAC covers the unencrypted
// values too, and those of the other documents, so no part of such a file may change.
func isEncrypted(text string) bool {
	hasMAC := func(doc source.Document) bool {
		tree, err := doc.Parse()
		return err == nil && source.Get(tree.Root, "sops", "mac") != nil
	}
	return strings.Contains(text, "sops") && slices.ContainsFunc(source.SplitText("", text), hasMAC)
}

// offsetsIn finds the document in the text of its file.
func (d document) offsetsIn(text string) (start, end int, err error) {
	if isBlockString := d.endLine > 0; isBlockString {
		return lineOffset(text, d.line), lineOffset(text, d.endLine+1), nil
	}
	for _, part := range slices.Backward(source.SplitText(d.path, text)) {
		if firstNonBlankLine(part) > d.line {
			continue
		}
		// A JSON value may start in the middle of its line.
		lineStart := lineOffset(text, part.Line)
		if i := strings.Index(text[lineStart:], part.Text); i >= 0 {
			start = lineStart + i
			return start, start + len(part.Text), nil
		}
	}
	return 0, 0, errors.New("the file holds no document to edit")
}

func firstNonBlankLine(doc source.Document) int {
	leadingBlanks := len(doc.Text) - len(strings.TrimLeft(doc.Text, " \t\n"))
	return doc.Line + strings.Count(doc.Text[:leadingBlanks], "\n")
}

// lineOffset gives the offset at which a line starts, or the length of a text that has fewer lines.
func lineOffset(text string, line int) int {
	offset := 0
	number := 1
	for content := range strings.Lines(text) {
		if number >= line {
			break
		}
		offset += len(content)
		number++
	}
	return offset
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
