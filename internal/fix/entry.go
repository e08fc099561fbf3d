package fix

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// manyEntries is the length from which a collection is edited entry by entry.
const manyEntries = 16

// entryDepth is the number of steps that lead to an entry, as in items[3] or apps.web.
const entryDepth = 2

// entry is an object of a long List, or one of many applications in a values file. Its lines
// are YAML by themselves, so that a fix to it need not parse the whole document again.
type entry struct {
	firstLine, endLine int
	// step leads to it within its own lines.
	step string
}

// entryOf finds the entry outside which an edit changes nothing.
func (e *editableFile) entryOf(edit textEdit) (found entry, exists bool) {
	isInString := edit.endLine > 0
	if isInString || len(edit.Field) <= entryDepth {
		return entry{}, false
	}
	// Anything else that is taken out may leave the entry empty, which then goes too.
	takesOut := edit.Operation == finding.Remove || edit.Operation == finding.Move
	leaves := edit.Operation == finding.Move && !edit.To.Within(edit.Field[:entryDepth])
	if takesOut && edit.Field[0] != "items" || leaves {
		return entry{}, false
	}
	index := e.documentAt(edit.line)
	entries := e.entries.Get(index, func() map[[entryDepth]string]entry { return e.findEntries(index) })
	found, exists = entries[[entryDepth]string(edit.Field)]
	return found, exists
}

// findEntries gives none for a document with anchors, which may tie its entries together.
func (e *editableFile) findEntries(index int) map[[entryDepth]string]entry {
	if index < 0 || hasAnchor.MatchString(e.documents[index].Text) {
		return nil
	}
	doc := e.documents[index]
	tree, err := doc.Parse()
	if err != nil || len(tree.Duplicates) > 0 || tree.Root.Kind != yaml.MappingNode {
		return nil
	}
	entries := map[[entryDepth]string]entry{}
	// Each entry ends where the next thing starts, so they are listed from the bottom.
	below := doc.Line + countLines(doc.Text)
	for _, key := range slices.Backward(entryStarts(tree.Root)) {
		collection := source.Get(tree.Root, key.Value)
		if starts := entryStarts(collection); len(starts) >= manyEntries {
			for i, start := range slices.Backward(starts) {
				found := entry{firstLine: start.Line, endLine: below, step: start.Value}
				name := start.Value
				if collection.Kind != yaml.MappingNode {
					if !e.startsItem(start.Line) {
						return nil
					}
					// By itself, an item is the first of its list.
					found.step = "0"
					name = strconv.Itoa(i)
				}
				entries[[...]string{key.Value, name}] = found
				below = start.Line
			}
		}
		below = key.Line
	}
	return entries
}

var hasAnchor = regexp.MustCompile(`(?m)(?:^|[:\-\[{,] )\s*&[\w.-]`)

// entryStarts lists the keys or the items of a collection that is written in block style.
func entryStarts(collection *yaml.Node) (starts []*yaml.Node) {
	switch {
	case collection.Style&yaml.FlowStyle != 0:
		return nil
	case collection.Kind == yaml.SequenceNode:
		return collection.Content
	}
	for key := range source.Pairs(collection) {
		starts = append(starts, key)
	}
	return starts
}

func (e *editableFile) startsItem(line int) bool {
	return strings.HasPrefix(strings.TrimLeft(e.text[e.offsetOf(line):], " "), "- ")
}

// narrowed moves each edit into its entry, unless another edit needs the whole of the same document.
func (f *Fixer) narrowed(edits []textEdit) []textEdit {
	isWhole := map[document]bool{}
	for _, edit := range edits {
		if _, hasEntry := f.open(edit.path).entryOf(edit); !hasEntry {
			isWhole[edit.document] = true
		}
	}
	edits = slices.Clone(edits)
	for i, edit := range edits {
		if isWhole[edit.document] {
			continue
		}
		within, _ := f.open(edit.path).entryOf(edit)
		edits[i].document = document{path: edit.path, line: within.firstLine, endLine: within.endLine - 1}
		edits[i].Field = source.Field{within.step}.Key(edit.Field[entryDepth:]...)
		if edit.Operation == finding.Move {
			edits[i].To = source.Field{within.step}.Key(edit.To[entryDepth:]...)
		}
	}
	return edits
}
