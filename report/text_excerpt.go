package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/text"
)

const (
	// relatedShown keeps a finding that harms hundreds of workloads readable.
	relatedShown = 8
	// excerptWidth is how much is shown of a long line, such as minified JSON.
	excerptWidth = 140
)

// mark is one labelled place of a finding.
type mark struct {
	at        Location
	label     string
	underline string
	style     style
}

// quotable reports whether the mark has a line of the file to underline.
func (m mark) quotable() bool { return m.at.Excerpt != "" && m.at.Rendered == "" && m.at.Line > 0 }

// excerpts prints the places of a finding, file by file, its own file first.
func (p *printer) excerpts(f Finding) {
	marks := []mark{{f.Location, f.Label, "^", severityStyle(f.Severity)}}
	related := relatedMarks(f.Related)
	marks = append(marks, related[:min(len(related), relatedShown)]...)
	gutter := 2
	for _, m := range marks {
		gutter = max(gutter, len(strconv.Itoa(m.at.Line)))
	}
	margin := strings.Repeat(" ", gutter+3)
	for _, group := range groupMarks(marks) {
		if group[0].at.Path != "" {
			p.line(blue.of("  -->"), bare(" "+position(group[0].at)))
		}
		if group[0].quotable() {
			p.quote(group, margin)
		} else {
			p.describe(group[0], margin)
		}
	}
	if more := len(related) - relatedShown; more > 0 {
		p.line(blue.of(margin+"="), bare(" "+andMore(more)))
	}
}

// relatedMarks folds those that say the same of one place. Where the line does not
// show whom that is about, as for a pod of the inventory, the label does.
func relatedMarks(all []Related) (marks []mark) {
	type same struct {
		at      Location
		message string
	}
	var order []same
	objects := map[same][]string{}
	for _, related := range all {
		key := same{related.Location, relatedLabel(related)}
		if _, known := objects[key]; !known {
			order = append(order, key)
			objects[key] = nil
		}
		if name := related.Object.String(); related.Object != (Object{}) && !slices.Contains(objects[key], name) {
			objects[key] = append(objects[key], name)
		}
	}
	for _, key := range order {
		label, names := key.message, objects[key]
		if len(names) > 1 || len(names) == 1 && key.at.Path == "" && !strings.Contains(label, names[0]) {
			label = text.Some(names, 3) + ": " + label
		}
		marks = append(marks, mark{key.at, label, "-", blue})
	}
	return marks
}

// relatedLabel falls back on the object's name.
func relatedLabel(related Related) string {
	if related.Message == "" && related.Object != (Object{}) {
		return related.Object.String()
	}
	return related.Message
}

// groupMarks gathers the quotable marks of each file. Any other stands alone.
func groupMarks(marks []mark) [][]mark {
	var groups [][]mark
	for _, m := range marks {
		i := slices.IndexFunc(groups, func(group []mark) bool {
			return m.quotable() && group[0].quotable() && group[0].at.Path == m.at.Path
		})
		if i < 0 {
			groups = append(groups, []mark{m})
		} else {
			groups[i] = append(groups[i], m)
		}
	}
	return groups
}

// quote prints lines of one file in their order, each with its labels.
func (p *printer) quote(marks []mark, margin string) {
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at.Line, b.at.Line) })
	var lastLine int
	var lastText string
	for _, m := range marks {
		text, offset, length := underlined(m.at)
		if m.at.Line != lastLine || text != lastText {
			p.line(blue.of(fmt.Sprintf("%*d |", len(margin)-1, m.at.Line)), bare(" "+text))
		}
		lastLine, lastText = m.at.Line, text
		label := strings.TrimSpace(strings.Repeat(m.underline, length) + " " + m.label)
		p.line(blue.of(margin+"|"), bare(strings.Repeat(" ", offset+1)), m.style.of(label))
	}
}

// describe prints a mark that has no line to underline.
func (p *printer) describe(m mark, margin string) {
	if m.label != "" {
		p.line(blue.of(margin+"="), m.style.of(" "+m.label))
	}
	if m.at.Rendered == "" {
		return
	}
	p.line(blue.of(margin+"="), bare(" rendered as:"))
	for _, line := range text.Lines(m.at.Rendered) {
		p.line(blue.of(margin+"|"), bare(strings.TrimRight(" "+text.Truncate(line, excerptWidth), " ")))
	}
}

// underlined returns a line as it is printed, and the cells to underline.
func underlined(at Location) (excerpt string, offset, length int) {
	line := []rune(strings.TrimRight(at.Excerpt, " \t\r\n"))
	start := min(max(at.Column-1, 0), len(line))
	end := min(at.EndColumn-1, len(line))
	if end <= start {
		end = len(line)
		for start < end && (line[start] == ' ' || line[start] == '\t') {
			start++
		}
	}
	from := 0
	if len(line) > excerptWidth && start > excerptWidth/2 {
		from = start - excerptWidth/4
	}
	to := min(from+excerptWidth, len(line))
	shown := func(end int) string {
		if from > 0 {
			return text.Source("…" + string(line[from:end]))
		}
		return text.Source(string(line[:end]))
	}
	excerpt = shown(to)
	if to < len(line) {
		excerpt += "…"
	}
	offset = text.Width(shown(start))
	return excerpt, offset, max(text.Width(shown(min(end, to)))-offset, 1)
}
