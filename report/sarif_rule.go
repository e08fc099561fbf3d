package report

import (
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/text"
)

// withUndescribed adds a stand-in for each rule that only a finding names.
func withUndescribed(rules []finding.Rule, findings []Finding) []finding.Rule {
	rules = slices.Clone(rules)
	for _, f := range findings {
		if ruleIndex(rules, f.Rule) < 0 {
			rules = append(rules, finding.Rule{ID: f.Rule, Summary: f.Rule, Severities: []finding.Severity{f.Severity}})
		}
	}
	return rules
}

func ruleIndex(rules []finding.Rule, id string) int {
	return slices.IndexFunc(rules, func(rule finding.Rule) bool { return rule.ID == id })
}

func sarifRule(rule finding.Rule) *sarif.ReportingDescriptor {
	description := func(words string) *sarif.MultiformatMessageString {
		return &sarif.MultiformatMessageString{Text: new(text.Truncate(words, sarifDescription))}
	}
	help := ruleHelp(rule)
	descriptor := sarif.NewReportingDescriptor()
	descriptor.ID = &rule.ID
	descriptor.Name = &rule.ID
	descriptor.ShortDescription = description(rule.Summary)
	descriptor.FullDescription = description(ruleDescription(rule))
	descriptor.Help = &sarif.MultiformatMessageString{Text: &help, Markdown: &help}
	descriptor.DefaultConfiguration = sarif.NewReportingConfiguration()
	if len(rule.Severities) > 0 {
		descriptor.DefaultConfiguration.Level = string(rule.Severities[0])
	}
	descriptor.Properties = &sarif.PropertyBag{Tags: []string{"kubernetes", "scheduling"}}
	return descriptor
}

// ruleDescription is a rule's summary and the opening of its explanation, on one line.
func ruleDescription(rule finding.Rule) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(rule.Explanation), "\n\n")
	return strings.Join(strings.Fields(rule.Summary+" "+paragraph), " ")
}

// ruleHelp is a rule's explanation and examples as Markdown.
func ruleHelp(rule finding.Rule) string {
	parts := []string{strings.TrimSpace(rule.Summary + "\n\n" + rule.Explanation)}
	addExample := func(heading, yaml string) {
		if yaml != "" {
			parts = append(parts, "**"+heading+":**", codeBlock("yaml", yaml))
		}
	}
	addExample("With this inventory", rule.Example.Inventory)
	addExample("With this config", rule.Example.Config)
	addExample("With this as the base", rule.Example.Base)
	addExample("This is reported", rule.Example.Failing)
	addExample("This is not", rule.Example.Corrected)
	return strings.Join(parts, "\n\n")
}
