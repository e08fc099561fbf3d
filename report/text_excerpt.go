package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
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
	at    Location
	label string
	// underline is the character that is drawn under the place.
	underline string
	style     style
}

// isQuotable reports whether the mark has a line of the file to underline.
func (m mark) isQuotable() bool { return m.at.Excerpt != "" && m.at.Rendered == "" && m.at.Line > 0 }

// excerptText is the source of a finding as the text format shows it.
func excerptText(f Finding) string {
	var p printer
	p.excerpts(f)
	return p.String()
}

// excerpts prints the places of a finding, file by file, its own file first.
func (p *printer) excerpts(f Finding) {
	own := mark{at: f.Location, label: f.Label, underline: "^", style: severityStyle(f.Severity)}
	related, more := firstOf(relatedMarks(f.Related), relatedShown)
	marks := append([]mark{own}, related...)
	digits := 2
	for _, m := range marks {
		digits = max(digits, len(strconv.Itoa(m.at.Line)))
	}
	margin := strings.Repeat(" ", digits+3)
	for _, group := range groupMarks(marks) {
		first := group[0]
		if first.at.Path != "" {
			p.line(blue.of("  -->"), plain(" "+position(first.at)))
		}
		if first.isQuotable() {
			p.quote(group, margin)
		} else {
			p.unquotableMark(first, margin)
		}
	}
	if more > 0 {
		p.line(blue.of(margin+"="), plain(" "+andMore(more)))
	}
}

// relatedMarks makes one mark of those that say the same of one place.
func relatedMarks(all []finding.Related) []mark {
	type statement struct {
		at    Location
		label string
	}
	statementOf := func(r finding.Related) statement { return statement{r.Location, relatedLabel(r)} }
	return each(groupBy(all, statementOf), relatedMark)
}

// relatedMark names the objects in its label if the line cannot show which they
// are: there are several, or there is no line, as for an existing pod.
func relatedMark(alike []finding.Related) mark {
	at := alike[0].Location
	label := relatedLabel(alike[0])
	var names []string
	for _, related := range alike {
		if hasName(related.Object) {
			names = append(names, related.Object.String())
		}
	}
	names = lists.Union(names)
	isUnnamed := len(names) == 1 && at.Path == "" && !strings.Contains(label, names[0])
	if len(names) > 1 || isUnnamed {
		label = text.Some(names, 3) + ": " + label
	}
	return mark{at: at, label: label, underline: "-", style: blue}
}

// groupMarks gathers the quotable marks of each file. Any other stands alone.
func groupMarks(marks []mark) (groups [][]mark) {
	for _, m := range marks {
		quotesSameFile := func(group []mark) bool { return group[0].isQuotable() && group[0].at.Path == m.at.Path }
		if i := slices.IndexFunc(groups, quotesSameFile); i >= 0 && m.isQuotable() {
			groups[i] = append(groups[i], m)
		} else {
			groups = append(groups, []mark{m})
		}
	}
	return groups
}

// quote prints lines of one file in their order, each with its labels.
func (p *printer) quote(marks []mark, margin string) {
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at.Line, b.at.Line) })
	var lastLine int
	var lastExcerpt string
	for _, m := range marks {
		excerpt, offset, length := underlined(m.at)
		if m.at.Line != lastLine || excerpt != lastExcerpt {
			p.line(blue.of(fmt.Sprintf("%*d |", len(margin)-1, m.at.Line)), plain(" "+excerpt))
		}
		lastLine = m.at.Line
		lastExcerpt = excerpt
		label := strings.TrimSpace(strings.Repeat(m.underline, length) + " " + m.label)
		p.line(blue.of(margin+"|"), spaces(offset+1), m.style.of(label))
	}
}

// unquotableMark prints the label, and what a template rendered, if that is the place.
func (p *printer) unquotableMark(m mark, margin string) {
	if m.label != "" {
		p.line(blue.of(margin+"="), m.style.of(" "+m.label))
	}
	if m.at.Rendered == "" {
		return
	}
	p.line(blue.of(margin+"="), plain(" rendered as:"))
	for _, line := range text.Lines(m.at.Rendered) {
		shown := strings.TrimRight(" "+text.Truncate(line, excerptWidth), " ")
		p.line(blue.of(margin+"|"), plain(shown))
	}
}

// underlined returns a line as it is printed, and the terminal cells to underline.
func underlined(at Location) (excerpt string, offset, length int) {
	line := []rune(strings.TrimRight(at.Excerpt, " \t\r\n"))
	start, end := markedRunes(at, line)
	// Of a long line, only the runes between from and to are shown.
	from := 0
	if len(line) > excerptWidth && start > excerptWidth/2 {
		from = start - excerptWidth/4
	}
	to := min(from+excerptWidth, len(line))
	printedUpTo := func(i int) string { return text.Source(when(from > 0, "…") + string(line[from:i])) }
	excerpt = printedUpTo(to) + when(to < len(line), "…")
	offset = text.Width(printedUpTo(start))
	length = text.Width(printedUpTo(min(end, to))) - offset
	return excerpt, offset, max(length, 1)
}

// markedRunes keeps a location within its line. One without an end takes the rest of the line.
func markedRunes(at Location, line []rune) (start, end int) {
	start = min(max(at.Column-1, 0), len(line))
	end = min(at.EndColumn-1, len(line))
	if end > start {
		return start, end
	}
	for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
		start++
	}
	return start, len(line)
}
