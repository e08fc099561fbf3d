package yamledit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The functions here each make one change, and return the new text.

// replace gives child i of parent another value.
func (d *document) replace(parent *yaml.Node, i int, value *yaml.Node) string {
	old := child(parent, i)
	end := d.childEnd(parent, i)
	if isAbsent(old) || isBlock(old) || isBlock(parent) && len(old.Content) == 0 && len(value.Content) > 0 {
		return d.rewrite(parent, i, value)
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

// rewrite replaces all that follows a colon or a dash, but for the comment on
// the colon's line.
func (d *document) rewrite(parent *yaml.Node, i int, value *yaml.Node) string {
	from := d.introEnd(parent, i)
	end := d.childEnd(parent, i)
	margin := spaces(d.column(d.start(parent)))
	switch {
	case !isBlock(parent):
		return d.splice(from, end, " "+d.style.inline(value))
	case parent.Kind == yaml.SequenceNode:
		return d.splice(from, end, " "+d.style.block(value, margin+"  "))
	}
	rest := d.text[from:d.lineEnd(from)]
	if d.sameLine(from, end) {
		rest = d.text[end:d.lineEnd(end)]
	}
	if !strings.HasPrefix(strings.TrimSpace(rest), "#") {
		rest = ""
	}
	written := d.style.belowKey(value, margin)
	if len(value.Content) == 0 {
		return d.splice(from, d.lineEnd(end), written+rest)
	}
	return d.splice(from, d.lineEnd(end), rest+written)
}

// extend adds the children of addition to a collection that has some.
func (d *document) extend(parent, addition *yaml.Node) string {
	last := childCount(parent) - 1
	if isBlock(parent) {
		// A short setting is lost to the reader below a long template.
		bulky := slices.IndexFunc(parent.Content, func(n *yaml.Node) bool {
			return n.Value == "template" || n.Value == "initContainers" || n.Value == "containers"
		})
		if parent.Kind == yaml.MappingNode && bulky > 1 {
			last = bulky/2 - 1
		}
		at := d.blockEnd(parent, last)
		margin := spaces(d.column(d.start(parent)))
		return d.splice(at, at, "\n"+margin+d.style.block(addition, margin))
	}
	start := d.childStart(parent, last)
	end := d.childEnd(parent, last)
	if !d.startsLine(start) {
		return d.splice(end, end, ", "+strings.Join(d.style.flowChildren(addition, d.style.inline), ", "))
	}
	margin := d.margin(start)
	lines := d.style.flowChildren(addition, func(n *yaml.Node) string { return d.style.expanded(n, margin) })
	added := "\n" + margin + strings.Join(lines, ",\n"+margin)
	if comma, trailing := d.commaAfter(end); trailing {
		at := d.pastComment(comma + 1)
		return d.splice(at, at, added+",")
	}
	at := d.pastComment(end)
	return d.splice(end, at, ","+d.text[end:at]+added)
}

// pastComment is the end of the line if only a comment follows, else at.
func (d *document) pastComment(at int) int {
	if d.skipTrivia(at) >= d.lineEnd(at) {
		return d.lineEnd(at)
	}
	return at
}

// remove deletes child i of a collection that has others.
func (d *document) remove(parent *yaml.Node, i int) string {
	start := d.childStart(parent, i)
	end := d.childEnd(parent, i)
	if !isBlock(parent) {
		return d.removeFromFlow(parent, i)
	}
	if !d.startsLine(start) {
		// The dash before this key passes to the next one.
		return d.splice(start, d.skip(d.lineEnd(end), " \t\n"), "")
	}
	return d.removeLines(start, end, d.commentLines(child(parent, i), start, end))
}

func (d *document) removeFromFlow(parent *yaml.Node, i int) string {
	start := d.childStart(parent, i)
	end := d.childEnd(parent, i)
	comma, followed := d.commaAfter(end)
	if followed {
		end = comma + 1
	}
	text := d.splice(start, d.skip(end, " \t"), "")
	ownLines := d.startsLine(start) && d.pastComment(end) == d.lineEnd(end)
	if ownLines {
		text = d.removeLines(start, end, "")
	}
	if followed {
		return text
	}
	// The comma before the last child goes with it.
	comma, _ = d.commaAfter(d.childEnd(parent, i-1))
	if d.sameLine(comma, start) {
		return d.splice(comma, end, "")
	}
	return text[:comma] + text[comma+1:]
}

// removeLines deletes the lines that start and end lie on, and leaves kept,
// whose lines each begin with a line break, in their place.
func (d *document) removeLines(start, end int, kept string) string {
	from := d.lineStart(start)
	to := d.lineEnd(end)
	switch {
	case to < len(d.text) && kept == "":
		to++
	case kept != "":
		kept = kept[1:]
	case from > 0:
		from--
	}
	return d.splice(from, to, kept)
}

// commentLines returns the comments that have a line to themselves within a
// value. They are the author's words, and outlive the value.
func (d *document) commentLines(value *yaml.Node, start, end int) string {
	if contains(value, func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && strings.Contains(n.Value, "#") }) {
		return ""
	}
	var kept strings.Builder
	for line := range strings.Lines(d.text[start:end]) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept.WriteString("\n" + strings.TrimRight(line, "\n"))
		}
	}
	return kept.String()
}

// rename changes the key of entry i.
func (d *document) rename(mapping *yaml.Node, i int, name string) string {
	key := mapping.Content[2*i]
	written := d.style.key(name)
	if key.Style != 0 {
		written = d.style.scalarLike(text(name), key)
	}
	return d.splice(d.start(key), d.end(key), written)
}

// cut returns what follows the colon of a block mapping's entry, as it would
// be written below a key in the given column.
func (d *document) cut(mapping *yaml.Node, i, column int) string {
	raw := d.text[d.introEnd(mapping, i):d.lineEnd(d.childEnd(mapping, i))]
	lines := strings.Split(raw, "\n")
	shift := column - d.column(d.start(mapping))
	for j := 1; j < len(lines); j++ {
		if body := strings.TrimLeft(lines[j], " "); body != "" {
			lines[j] = spaces(len(lines[j])-len(body)+shift) + body
		}
	}
	return strings.Join(lines, "\n")
}
