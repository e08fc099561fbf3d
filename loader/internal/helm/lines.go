package helm

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// Line is a line of a template file. The zero value is an unknown line.
type Line struct {
	Place  Place
	Number int
}

// Lines gives, for each line of a template's output, the line that wrote it.
// It renders again with markers in the templates, and believes only the lines
// that come out as they did before.
func (r *Release) Lines(template Template) []Line {
	want := strings.Split(template.Text, "\n")
	lines := make([]Line, len(want))
	// Markers in named templates spoil output that goes through fromYaml or
	// is compared, so a second pass leaves those alone.
	for _, deep := range []bool{true, false} {
		marks := &markers{}
		sources := r.othersEmptied(template.Name)
		for _, name := range slices.Sorted(maps.Keys(r.templates)) {
			file := r.templates[name]
			if _, done := sources[file]; !done && (deep || name == template.Name) {
				sources[file] = marks.instrument(file.Data, r.places[file], file == r.templates[template.Name], deep)
			}
		}
		texts, err := r.run(clone(r.values()).(map[string]any), sources)
		if err == nil && marks.attribute(texts[template.Name], want, lines) {
			break
		}
	}
	return lines
}

// othersEmptied gives an empty text for each template that the named one does
// not need, which makes a second render of a large chart many times quicker.
func (r *Release) othersEmptied(name string) map[*chart.File][]byte {
	if r.unneeded[name] == nil {
		r.unneeded[name] = r.findUnneeded(name)
	}
	return maps.Clone(r.unneeded[name])
}

func (r *Release) findUnneeded(name string) map[*chart.File][]byte {
	emptied := map[*chart.File][]byte{}
	var kept [][]byte
	for other, file := range r.templates {
		if file == r.templates[name] || strings.HasPrefix(path.Base(other), "_") || sharesState(file.Data) {
			kept = append(kept, file.Data)
		} else {
			emptied[file] = nil
		}
	}
	// A template can include another file by its name.
	for i := 0; i < len(kept); i++ {
		if !bytes.Contains(kept[i], []byte("Template.")) && !bytes.Contains(kept[i], []byte("/templates/")) {
			continue
		}
		for file := range emptied {
			if bytes.Contains(kept[i], []byte(path.Base(file.Name))) {
				kept = append(kept, file.Data)
				delete(emptied, file)
			}
		}
	}
	return emptied
}

// sharesState reports whether a template may define another, or change the values.
func sharesState(text []byte) bool {
	return slices.ContainsFunc([]string{`define "`, `block "`, "set .Values", "set $.Values"}, func(sign string) bool {
		return bytes.Contains(text, []byte(sign))
	})
}

// Markers are written with characters that Unicode leaves for private use.
const (
	markerStart = "\ue000"
	markerEnd   = "\ue001"
)

// marker is a spot in a template whose output is being followed.
type marker struct {
	line Line
	// action is set before an action, which may write many lines. Text
	// accounts only for the line that it is on.
	action bool
	// named is set within a define.
	named bool
}

type markers struct{ all []marker }

func (m *markers) add(mark marker) string {
	m.all = append(m.all, mark)
	return fmt.Sprint(markerStart, len(m.all)-1, markerEnd)
}

// attribute fills in the lines that are still unknown, and reports whether the
// marked output had the shape of the wanted one.
func (m *markers) attribute(marked string, want []string, lines []Line) bool {
	got := strings.Split(marked, "\n")
	if len(got) != len(want) {
		return false
	}
	complete := true
	var running, outer Line // The last action, and the last one outside a define.
	for i, text := range got {
		writer := running
		var plain strings.Builder
		for before, mark, rest := m.next(text); ; before, mark, rest = m.next(rest) {
			plain.WriteString(before)
			if mark == nil {
				break
			}
			if strings.TrimSpace(plain.String()) == "" {
				writer = mark.line
			}
			switch {
			case mark.action && !mark.named:
				running, outer = mark.line, mark.line
			case mark.action:
				running = mark.line
			case mark.named:
				running = outer
			default:
				running, outer = Line{}, Line{}
			}
		}
		if !sameKey(plain.String(), want[i]) {
			complete = false
		} else if lines[i].Number == 0 {
			lines[i] = writer
		}
	}
	return complete
}

// sameKey lets the value differ, as checksums and random strings do.
func sameKey(a, b string) bool {
	a, _, _ = strings.Cut(a, ":")
	b, _, _ = strings.Cut(b, ":")
	return a == b
}

// next splits text around its first marker.
func (m *markers) next(text string) (before string, mark *marker, after string) {
	before, rest, found := strings.Cut(text, markerStart)
	number, after, closed := strings.Cut(rest, markerEnd)
	var index int
	if _, err := fmt.Sscan(number, &index); !found || !closed || err != nil || index < 0 || index >= len(m.all) {
		return text, nil, ""
	}
	return before, &m.all[index], after
}
