package report

import "strings"

// ruleDescription is a rule's summary and the opening of its explanation, on one line.
func ruleDescription(rule Rule) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(rule.Explanation), "\n\n")
	return strings.Join(strings.Fields(rule.Summary+" "+paragraph), " ")
}

// ruleHelp is a rule's explanation and examples as Markdown.
func ruleHelp(rule Rule) string {
	parts := []string{strings.TrimSpace(rule.Summary + "\n\n" + rule.Explanation)}
	for _, example := range []struct{ heading, yaml string }{
		{"With this inventory", rule.Example.Inventory},
		{"With this config", rule.Example.Config},
		{"With this as the base", rule.Example.Base},
		{"This is reported", rule.Example.Failing},
		{"This is not", rule.Example.Corrected},
	} {
		if example.yaml != "" {
			parts = append(parts, "**"+example.heading+":**", codeBlock("yaml", example.yaml))
		}
	}
	return strings.Join(parts, "\n\n")
}
