package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Line is a line of a template file. The zero value is an unknown line.
type Line struct {
	Place  Place
	Number int
}

// Lines gives, for each line of a template's output, the line that wrote it.
// It renders again with markers in the templates, and trusts only the lines
// that come out as they did before.
func (r *Release) Lines(template Template) []Line {
	lines := make([]Line, strings.Count(template.Text, "\n")+1)
	// Markers in named templates spoil output that goes through fromYaml or
	// is compared, so a second pass leaves those alone.
	for _, markNamed := range []bool{true, false} {
		marks := &markers{}
		marked := r.instrumented(marks, template.Name, markNamed)
		texts, err := r.run(cloneMap(r.values()), marked)
		if err == nil && marks.attribute(texts[template.Name], template.Text, lines) {
			break
		}
	}
	return lines
}

// instrumented marks the body of the target template and, with markNamed, every named template.
func (r *Release) instrumented(marks *markers, target string, markNamed bool) overrides {
	texts := r.othersEmptied(target)
	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		file := r.templates[name]
		_, isDone := texts[file]
		needsMarkers := markNamed || name == target
		if needsMarkers && !isDone {
			parts := fileParts{body: file == r.templates[target], namedTemplates: markNamed}
			texts[file] = marks.instrument(file.Data, r.places[file], parts)
		}
	}
	return texts
}

// Markers are written with characters that Unicode leaves for private use.
const (
	markerStart = "\ue000"
	markerEnd   = "\ue001"
)

// marker is a spot in a template whose output is being followed.
type marker struct {
	line Line
	// isAction is set before an action, which may write many lines. Text
	// accounts only for the line that it is on.
	isAction bool
	// inNamed is set within a named template.
	inNamed bool
}

// markers are those of one render. Each is written as its index in all.
type markers struct{ all []marker }

// add returns the text that stands for a marker.
func (m *markers) add(mark marker) string {
	m.all = append(m.all, mark)
	return fmt.Sprint(markerStart, len(m.all)-1, markerEnd)
}

// cut splits text around its first marker, which is nil if there is none.
func (m *markers) cut(text string) (before string, mark *marker, after string) {
	before, rest, _ := strings.Cut(text, markerStart)
	number, after, found := strings.Cut(rest, markerEnd)
	if !found {
		return text, nil, ""
	}
	var index int
	if _, err := fmt.Sscan(number, &index); err != nil || index < 0 || index >= len(m.all) {
		return text, nil, ""
	}
	return before, &m.all[index], after
}

// attribute fills in the lines that are still unknown. It reports whether the
// marked output matched the original one throughout.
func (m *markers) attribute(marked, original string, lines []Line) (matched bool) {
	markedLines := strings.Split(marked, "\n")
	originalLines := strings.Split(original, "\n")
	if len(markedLines) != len(originalLines) {
		return false
	}
	matched = true
	var actions runningActions
	for i, text := range markedLines {
		unmarked, writer := m.readLine(text, &actions)
		switch {
		case !sameKey(unmarked, originalLines[i]):
			matched = false
		case lines[i].Number == 0:
			lines[i] = writer
		}
	}
	return matched
}

// readLine takes the markers out of a line of output. The line's writer is the last
// marker before its first word or, without one, the action that is still running.
func (m *markers) readLine(text string, actions *runningActions) (unmarked string, writer Line) {
	writer = actions.innermost
	var kept strings.Builder
	for {
		before, mark, after := m.cut(text)
		kept.WriteString(before)
		if mark == nil {
			return kept.String(), writer
		}
		if strings.TrimSpace(kept.String()) == "" {
			writer = mark.line
		}
		actions.pass(mark)
		text = after
	}
}

// runningActions are those that may still be writing at some point of the output.
type runningActions struct {
	// innermost is the last action, and inBody the last one outside a named template.
	innermost, inBody Line
}

func (a *runningActions) pass(mark *marker) {
	switch {
	case mark.isAction && mark.inNamed:
		a.innermost = mark.line
	case mark.isAction:
		*a = runningActions{innermost: mark.line, inBody: mark.line}
	case mark.inNamed:
		a.innermost = a.inBody
	default:
		*a = runningActions{}
	}
}

// sameKey compares two lines but for their values, which differ for checksums and random strings.
func sameKey(a, b string) bool {
	a, _, _ = strings.Cut(a, ":")
	b, _, _ = strings.Cut(b, ":")
	return a == b
}
