package report

import (
	"cmp"
	"strings"
)

// firstParagraph is the opening of a rule's explanation, on one line.
func firstParagraph(rule Rule) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(rule.Explanation), "\n\n")
	return cmp.Or(strings.Join(strings.Fields(paragraph), " "), rule.Summary)
}

// ruleHelp is a rule's explanation and examples as Markdown.
func ruleHelp(rule Rule) string {
	parts := []string{cmp.Or(strings.TrimSpace(rule.Explanation), rule.Summary)}
	for _, example := range []struct{ heading, yaml string }{
		{"With this inventory", rule.Example.Inventory},
		{"With this config", rule.Example.Config},
		{"This is reported", rule.Example.Failing},
		{"This is not", rule.Example.Corrected},
	} {
		if example.yaml != "" {
			parts = append(parts, "**"+example.heading+":**", codeBlock("yaml", example.yaml))
		}
	}
	return strings.Join(parts, "\n\n")
}
