package report

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/text"
)

func lintText(result Lint, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	if words := headline(result); words != "" {
		p.line(caution.of(words))
		p.gap()
	}
	if result.Base != "" {
		p.line(verdictStyle(result.Findings).of(changeVerdict(result)))
		p.gap()
		p.changes(result.Changes)
	}
	p.findings(result.Findings, result.Summary)
	p.summary(result)
	return p.Bytes(), nil
}

// summary closes with what was found, and how much was and was not checked.
func (p *printer) summary(result Lint) {
	before := p.Len()
	p.bullets("Remarks:", firstLines(result.Remarks))
	p.bullets("Not checked:", notChecked(unreported(result)))
	if p.Len() > before {
		p.gap()
	}
	p.line(verdictStyle(result.Findings).of(verdict(result.Findings)), bare(notShown(result.Summary)+"."))
	p.line(bare(checked(result.Summary)))
}

func verdictStyle(findings []Finding) style {
	switch counts := countSeverities(findings); {
	case counts.Errors > 0:
		return alarm
	case counts.Warnings > 0:
		return caution
	}
	return success
}

func (p *printer) findings(findings []Finding, summary Summary) {
	for _, f := range findings {
		p.line(severityStyle(f.Severity).of(string(f.Severity)+"["+f.Rule+"]"), bold.of(": "+f.Message))
		if members, others := f.SplitRelated(); len(members) > 0 {
			p.members(f, members, others)
		} else {
			p.excerpts(f)
		}
		for _, fact := range facts(f, summary) {
			p.line(bold.of("  "+fact.name+":"), bare(" "+fact.text))
		}
		if f.Fix != nil {
			p.diff(f.Fix.Diff)
		}
		p.gap()
	}
}

// members lists what a finding stands for. If all share a line, that is quoted.
func (p *printer) members(f Finding, members, others []Related) {
	oneLine := !slices.ContainsFunc(members, func(member Related) bool { return member.Location != f.Location })
	f.Related = others
	if oneLine {
		p.excerpts(f)
	}
	for _, member := range members[:min(len(members), relatedShown)] {
		p.line(blue.of("  - "), bare(when(!oneLine, position(member.Location)+": ")+member.Message))
	}
	if more := len(members) - relatedShown; more > 0 {
		p.line(blue.of("  - "), bare(andMore(more)))
	}
}

func (p *printer) diff(diff string) {
	for _, line := range text.Lines(diff) {
		var paint style
		switch {
		case strings.HasPrefix(line, "diff --git "):
			continue
		case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "@@"):
			paint = faint
		case strings.HasPrefix(line, "-"):
			paint = red
		case strings.HasPrefix(line, "+"):
			paint = green
		}
		p.line(paint.of(strings.TrimRight("    "+line, " ")))
	}
}
