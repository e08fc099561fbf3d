package yamledit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
)

// The functions here each make one change, and return the new text.

// replace gives child i of parent another value.
func (d *document) replace(parent *yaml.Node, i int, value *yaml.Node) string {
	old := child(parent, i)
	end := d.childEnd(parent, i)
	becomesBlock := isBlock(parent) && len(old.Content) == 0 && len(value.Content) > 0
	if isAbsent(old) || isBlock(old) || becomesBlock {
		return d.replaceAfterIndicator(parent, i, value)
	}
	start := d.start(old)
	switch {
	case value.Kind == yaml.ScalarNode:
		return d.splice(start, end, d.style.scalarLike(value, old))
	case !isBlock(parent) && d.startsLine(d.childStart(parent, i)):
		return d.splice(start, end, d.style.expanded(value, d.margin(start)))
	}
	return d.splice(start, end, d.style.inline(value))
}

// replaceAfterIndicator replaces all that follows a colon or a dash, but for the
// comment on the colon's line.
func (d *document) replaceAfterIndicator(parent *yaml.Node, i int, value *yaml.Node) string {
	from := d.indicatorEnd(parent, i)
	end := d.childEnd(parent, i)
	margin := spaces(d.startColumn(parent))
	switch {
	case !isBlock(parent):
		return d.splice(from, end, " "+d.style.inline(value))
	case parent.Kind == yaml.SequenceNode:
		return d.splice(from, end, " "+d.style.block(value, margin+"  "))
	}
	comment := d.commentFrom(from)
	if d.sameLine(from, end) {
		comment = d.commentFrom(end)
	}
	written := d.style.belowKey(value, margin)
	if len(value.Content) == 0 {
		return d.splice(from, d.lineEnd(end), written+comment)
	}
	return d.splice(from, d.lineEnd(end), comment+written)
}

// commentFrom returns the rest of a line if that is a comment, with the blanks before it.
func (d *document) commentFrom(at int) string {
	rest := d.text[at:d.lineEnd(at)]
	if strings.HasPrefix(strings.TrimSpace(rest), "#") {
		return rest
	}
	return ""
}

// extend adds the children of addition to a collection that has some.
func (d *document) extend(parent, addition *yaml.Node) string {
	if !isBlock(parent) {
		return d.extendFlow(parent, addition)
	}
	at := d.blockEnd(parent, childToInsertAfter(parent))
	margin := spaces(d.startColumn(parent))
	return d.splice(at, at, "\n"+margin+d.style.block(addition, margin))
}

// longKeys have values below which a reader would overlook a short setting.
var longKeys = []string{"template", "initContainers", "containers"}

// childToInsertAfter is the last child, or the one above the first of a mapping's longKeys.
func childToInsertAfter(parent *yaml.Node) int {
	last := childCount(parent) - 1
	if parent.Kind != yaml.MappingNode {
		return last
	}
	isLong := func(n *yaml.Node) bool { return slices.Contains(longKeys, n.Value) }
	// Content holds keys and values in turn. There is no child above the first.
	if entry := slices.IndexFunc(parent.Content, isLong) / 2; entry > 0 {
		return entry - 1
	}
	return last
}

func (d *document) extendFlow(parent, addition *yaml.Node) string {
	last := childCount(parent) - 1
	start := d.childStart(parent, last)
	end := d.childEnd(parent, last)
	if !d.startsLine(start) {
		children := d.style.flowChildren(addition, d.style.inline)
		return d.splice(end, end, ", "+strings.Join(children, ", "))
	}
	margin := d.margin(start)
	lines := d.style.flowChildren(addition, func(n *yaml.Node) string { return d.style.expanded(n, margin) })
	added := "\n" + margin + strings.Join(lines, ",\n"+margin)
	if comma, hasTrailingComma := d.commaAfter(end); hasTrailingComma {
		at := d.pastComment(comma + 1)
		return d.splice(at, at, added+",")
	}
	// The new comma goes before the comment that may end the last child's line.
	at := d.pastComment(end)
	return d.splice(end, at, ","+d.text[end:at]+added)
}

// remove deletes child i of a collection that has others.
func (d *document) remove(parent *yaml.Node, i int) string {
	if !isBlock(parent) {
		return d.removeFromFlow(parent, i)
	}
	start := d.childStart(parent, i)
	end := d.childEnd(parent, i)
	if !d.startsLine(start) {
		// The dash before this key passes to the next one.
		return d.splice(start, d.skip(d.lineEnd(end), whiteSpace), "")
	}
	return d.replaceLines(start, end, d.commentLines(child(parent, i), start, end))
}

func (d *document) removeFromFlow(parent *yaml.Node, i int) string {
	start := d.childStart(parent, i)
	end := d.childEnd(parent, i)
	if comma, found := d.commaAfter(end); found {
		return d.removeFlowSpan(start, comma+1)
	}
	// The last child has no comma of its own, so the one before it goes.
	comma, _ := d.commaAfter(d.childEnd(parent, i-1))
	if d.sameLine(comma, start) {
		return d.splice(comma, end, "")
	}
	text := d.removeFlowSpan(start, end)
	return text[:comma] + text[comma+1:]
}

// removeFlowSpan deletes the text between two offsets, and its lines if it has them to itself.
func (d *document) removeFlowSpan(start, end int) string {
	endsLine := d.pastComment(end) == d.lineEnd(end)
	if d.startsLine(start) && endsLine {
		return d.replaceLines(start, end, nil)
	}
	return d.splice(start, d.skip(end, blanks), "")
}

// replaceLines puts some lines, or none, in place of those from start to end.
func (d *document) replaceLines(start, end int, lines []string) string {
	from := d.lineStart(start)
	to := d.lineEnd(end)
	if len(lines) > 0 {
		return d.splice(from, to, strings.Join(lines, "\n"))
	}
	// One line break goes too: the one after the lines or, at the end of the text, the one before them.
	if to < len(d.text) {
		return d.splice(from, to+1, "")
	}
	return d.splice(max(from-1, 0), to, "")
}

// commentLines returns the comments that have a line to themselves within a value, so
// that they outlive it. It returns none if a line of a string could be taken for one.
func (d *document) commentLines(value *yaml.Node, start, end int) []string {
	hasHashSign := func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && strings.Contains(n.Value, "#") }
	if contains(value, hasHashSign) {
		return nil
	}
	isComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
	return lists.Filter(strings.Split(d.text[start:end], "\n"), isComment)
}

// rename changes the key of entry i.
func (d *document) rename(mapping *yaml.Node, i int, name string) string {
	key := childKey(mapping, i)
	written := d.style.key(name)
	if key.Style != 0 {
		written = d.style.scalarLike(stringNode(name), key)
	}
	return d.splice(d.start(key), d.end(key), written)
}
