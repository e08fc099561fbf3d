package report

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

func lintText(result Lint, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	if words := headline(result); words != "" {
		p.line(caution.of(words))
		p.endParagraph()
	}
	p.change(result)
	p.findings(result.Findings, result.Summary)
	p.summary(result)
	return p.Bytes(), nil
}

// change opens the report of a run that has a base.
func (p *printer) change(result Lint) {
	if result.Base != "" {
		p.line(verdictStyle(result.Findings).of(changeVerdict(result)))
		p.endParagraph()
		p.changes(result.Changes)
	}
}

// summary closes with what was found, and how much was and was not checked.
func (p *printer) summary(result Lint) {
	before := p.Len()
	p.bullets("Remarks:", firstLines(result.Remarks))
	p.bullets("Not checked:", notChecked(unreported(result)))
	if p.Len() > before {
		p.endParagraph()
	}
	p.line(verdictStyle(result.Findings).of(verdict(result.Findings)), plain(notShown(result.Summary)+"."))
	p.line(plain(checked(result.Summary)))
}

func verdictStyle(findings []Finding) style {
	counts := countSeverities(findings)
	switch {
	case counts.Errors > 0:
		return alarm
	case counts.Warnings > 0:
		return caution
	}
	return success
}

func (p *printer) findings(findings []Finding, summary Summary) {
	for _, f := range findings {
		title := fmt.Sprintf("%s[%s]", f.Severity, f.Rule)
		p.line(severityStyle(f.Severity).of(title), bold.of(": "+f.Message))
		if members, others := f.SplitRelated(); len(members) > 0 {
			p.foldedPlaces(f, members, others)
		} else {
			p.excerpts(f)
		}
		for _, fact := range facts(f, summary) {
			p.line(bold.of("  "+fact.name+":"), plain(" "+fact.text))
		}
		if f.Fix != nil {
			p.diff(f.Fix.Diff)
		}
		p.endParagraph()
	}
}

// foldedPlaces lists the findings that one stands for. It quotes a line that they all share, or that causes them all.
func (p *printer) foldedPlaces(f Finding, members, others []finding.Related) {
	shareLine := lists.All(members, func(member finding.Related) bool { return member.Location == f.Location })
	if shareLine || f.Location != members[0].Location {
		f.Related = others
		p.excerpts(f)
	}
	shown, more := firstOf(members, relatedShown)
	for _, member := range shown {
		place := when(!shareLine, position(member.Location)+": ")
		p.line(blue.of("  - "), plain(place+member.Message))
	}
	if more > 0 {
		p.line(blue.of("  - "), plain(andMore(more)))
	}
}

func (p *printer) diff(diff string) {
	for _, line := range text.Lines(diff) {
		if !strings.HasPrefix(line, "diff --git ") {
			p.line(diffStyle(line).of(strings.TrimRight("    "+line, " ")))
		}
	}
}

func diffStyle(line string) style {
	switch {
	case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "@@"):
		return faint
	case strings.HasPrefix(line, "-"):
		return red
	case strings.HasPrefix(line, "+"):
		return green
	}
	return nil
}

func (p *printer) changes(changes []outcome.UnitChange) {
	summaries, more := firstChanges(changes)
	cells := func(row changeRow) []span { return []span{faint.of(row.kind), plain(row.workload), plain(row.size)} }
	for _, s := range summaries {
		p.line(bold.of(text.Some(s.units, namesShown)), plain(": "+s.counts))
		p.table("  ", each(s.rows, cells))
		for _, note := range s.notes {
			p.line(plain("  " + note))
		}
		p.endParagraph()
	}
	if more > 0 {
		p.line(plain(moreUnits(more)))
		p.endParagraph()
	}
}
