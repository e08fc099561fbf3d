package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/text"
)

const (
	// markdownSize keeps under the 1 MiB past which GitHub drops a job summary.
	markdownSize = 1_000_000
	// markdownFindings is more than fit in it.
	markdownFindings = 5000
	// overviewFrom is how many findings make a table by rule worth its room.
	overviewFrom = 6
)

// markdown collects the paragraphs of a document.
type markdown struct{ bytes.Buffer }

func lintMarkdown(result Lint, _ Options) ([]byte, error) {
	return limit{
		markdownFindings,
		atMost(markdownSize),
	}.render(
		result.Findings,
		func(kept []Finding, omission string) ([]byte, error) {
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
			m.paragraph(
				strings.TrimSpace(
					headline(result)+" "+verdict(result.Findings),
				) + notShown(
					result.Summary,
				) + ". " + checked(
					result.Summary,
				),
			)
			m.list("Remarks:", each(firstLines(result.Remarks), markdownText))
			m.list("Not checked:", each(notChecked(unreported(result)), markdownText))
			return bytes.TrimSuffix(m.Bytes(), []byte("\n")), nil
		},
	)
}

func (m *markdown) paragraph(text string) { m.WriteString(text + "\n\n") }

func (m *markdown) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	if heading != "" {
		m.paragraph("**" + heading + "**")
	}
	m.paragraph("- " + strings.Join(items, "\n- "))
}

func (m *markdown) overview(findings []Finding) {
	if len(findings) < overviewFrom {
		return
	}
	var rows []string
	counts := map[string]int{}
	for _, f := range gravestFirst(findings) {
		row := fmt.Sprintf("| %s | %s |", f.Severity, markdownText(f.Rule))
		counts[row]++
		if counts[row] == 1 {
			rows = append(rows, row)
		}
	}
	rows = each(rows, func(row string) string { return fmt.Sprintf("%s %d |", row, counts[row]) })
	m.paragraph("| Severity | Rule | Findings |\n|---|---|--:|\n" + strings.Join(rows, "\n"))
}

func (m *markdown) finding(f Finding, summary Summary) {
	m.paragraph(fmt.Sprintf("### %s: %s", f.Severity, markdownText(f.Rule)))
	m.paragraph(markdownText(f.Message))
	if excerpts := excerptText(f); excerpts != "" {
		m.paragraph(codeBlock("text", excerpts))
	}
	m.list("", each(facts(f, summary), func(f fact) string {
		return "**" + f.name + ":** " + markdownText(f.text)
	}))
	if f.Fix != nil && f.Fix.Diff != "" {
		m.paragraph(codeBlock("diff", strings.Join(text.Lines(f.Fix.Diff), "\n")))
	}
}

// excerptText is the source of a finding as the text format shows it.
func excerptText(f Finding) string {
	var p printer
	p.excerpts(f)
	return p.String()
}

// codeBlock uses a fence that is longer than any in the content.
func codeBlock(language, content string) string {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.Trim(content, "\n") + "\n" + fence
}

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
	numbered := len(rest) < len(words) && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
	if numbered || strings.HasPrefix(words, "-") || strings.HasPrefix(words, "+") {
		return words[:len(words)-len(rest)] + `\` + rest
	}
	return words
}
