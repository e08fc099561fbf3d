package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	// markdownSize keeps under the 1 MiB past which GitHub drops a job summary.
	markdownSize = 1_000_000
	// markdownFindings is more than fit in it.
	markdownFindings = 5000
	// minForOverview is how many findings make a table by rule worth its room.
	minForOverview = 6
)

// markdown collects the paragraphs of a document.
type markdown struct{ bytes.Buffer }

func lintMarkdown(result Lint, _ Options) ([]byte, error) {
	jobSummary := limit{findings: markdownFindings, fits: atMostBytes(markdownSize)}
	return jobSummary.render(result.Findings, func(kept []Finding, omission string) ([]byte, error) {
		return markdownDocument(result, kept, omission), nil
	})
}

func markdownDocument(result Lint, kept []Finding, omission string) []byte {
	var m markdown
	m.paragraph("## schedlint: " + strings.ToLower(verdict(result.Findings)))
	if result.Base != "" {
		m.paragraph(markdownText(changeVerdict(result)))
		m.changes(result.Changes)
	}
	m.overview(result.Findings)
	for _, f := range kept {
		m.finding(f, result.Summary)
	}
	if omission != "" {
		m.paragraph("**" + omission + "**")
	}
	if len(result.Findings) > 0 {
		m.paragraph("### Summary")
	}
	found := verdict(result.Findings) + notShown(result.Summary) + "."
	m.paragraph(joinPresent(" ", headline(result), found, checked(result.Summary)))
	m.list("Remarks:", each(firstLines(result.Remarks), markdownText))
	m.list("Not checked:", each(notChecked(unreported(result)), markdownText))
	return bytes.TrimSuffix(m.Bytes(), []byte("\n"))
}

func (m *markdown) paragraph(words string) { m.WriteString(words + "\n\n") }

func (m *markdown) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	if heading != "" {
		m.paragraph("**" + heading + "**")
	}
	m.paragraph("- " + strings.Join(items, "\n- "))
}

// tableRow escapes its cells.
func tableRow(cells ...string) string {
	return "| " + strings.Join(each(cells, markdownText), " | ") + " |"
}

func (m *markdown) changes(changes []outcome.UnitChange) {
	summaries, more := firstChanges(changes)
	for _, s := range summaries {
		m.paragraph("**" + markdownText(text.Some(s.units, namesShown)) + "**: " + s.counts)
		rows := each(s.rows, func(row changeRow) string { return tableRow(row.kind, row.workload, row.size) })
		m.paragraph("| Change | " + s.subject + " | Size |\n|---|---|---|\n" + strings.Join(rows, "\n"))
		m.list("", each(s.notes, markdownText))
	}
	if more > 0 {
		m.paragraph(moreUnits(more))
	}
}

// overview counts the findings by severity and rule.
func (m *markdown) overview(findings []Finding) {
	if len(findings) < minForOverview {
		return
	}
	severityAndRule := func(f Finding) string { return string(f.Severity) + " " + f.Rule }
	var rows []string
	for _, group := range groupBy(gravestFirst(findings), severityAndRule) {
		rows = append(rows, tableRow(string(group[0].Severity), group[0].Rule, strconv.Itoa(len(group))))
	}
	m.paragraph("| Severity | Rule | Findings |\n|---|---|--:|\n" + strings.Join(rows, "\n"))
}

func (m *markdown) finding(f Finding, summary Summary) {
	m.paragraph(fmt.Sprintf("### %s: %s", f.Severity, markdownText(f.Rule)))
	m.paragraph(markdownText(f.Message))
	if excerpts := excerptText(f); excerpts != "" {
		m.paragraph(codeBlock("text", excerpts))
	}
	item := func(f fact) string { return "**" + f.name + ":** " + markdownText(f.text) }
	m.list("", each(facts(f, summary), item))
	if f.Fix != nil && f.Fix.Diff != "" {
		m.paragraph(codeBlock("diff", strings.Join(text.Lines(f.Fix.Diff), "\n")))
	}
}

// codeBlock uses a fence that is longer than any in the content.
func codeBlock(language, content string) string {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.Trim(content, "\n") + "\n" + fence
}

// markdownEscapes holds pairs of a text and what it is written as.
var markdownEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;",
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
	// Code hosts make links of bare addresses, and notify whoever is mentioned.
	"://", `\://`, "www.", `www\.`, "@", "@<!-- -->",
)

// markdownText renders as the text itself, also at the start of a line.
func markdownText(words string) string {
	words = markdownEscapes.Replace(text.Line(strings.TrimLeft(words, " ")))
	rest := strings.TrimLeft(words, "0123456789")
	number := strings.TrimSuffix(words, rest)
	startsNumberedItem := number != "" && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
	startsBullet := strings.HasPrefix(words, "-") || strings.HasPrefix(words, "+")
	if startsNumberedItem || startsBullet {
		return number + `\` + rest
	}
	return words
}
