package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/report"
	"github.com/schedlint/schedlint/rules"
)

// catalogue is the JSON of `rules`.
type catalogue struct {
	Version int            `json:"version"`
	Rules   []finding.Rule `json:"rules"`
}

func (a *app) listRules() (run.Verdict, error) {
	all := rules.All()
	return run.Clean, writeTextOrJSON(a, ruleList(all, a.name), catalogue{Version: 1, Rules: all})
}

func (a *app) explain() (run.Verdict, error) {
	if len(a.operands) == 0 {
		return run.Incomplete, usagef("name a rule; '%s rules' lists them", a.name)
	}
	all := rules.All()
	i := slices.IndexFunc(all, func(rule finding.Rule) bool { return rule.ID == a.operands[0] })
	if i < 0 {
		return run.Incomplete, config.CheckRule(a.operands[0], run.RuleIDs())
	}
	return run.Clean, writeTextOrJSON(a, explanation(all[i]), all[i])
}

func writeTextOrJSON[T any](a *app, text string, value T) error {
	reports, err := a.confinedOutputs()
	if err != nil {
		return err
	}
	return a.write(reports, func(w io.Writer, options report.Options) error {
		if options.Format == report.Text {
			_, err := io.WriteString(w, text)
			return err
		}
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

func ruleList(all []finding.Rule, program string) string {
	var text strings.Builder
	for i, rule := range all {
		startsGroup := i == 0 || rule.Group != all[i-1].Group
		endsGroup := i+1 == len(all) || rule.Group != all[i+1].Group
		if startsGroup {
			fmt.Fprintf(&text, "%s\n\n", rule.Group)
		}
		fmt.Fprintf(&text, "  %s (%s)\n%s", rule.ID, traits(rule), wrap(rule.Summary, "      "))
		if endsGroup {
			text.WriteString("\n")
		}
	}
	fmt.Fprintf(&text, "Run '%s explain RULE' for the reasons and an example.\n", program)
	return text.String()
}

// traits names the severities of a rule, and says if it needs an inventory.
func traits(rule finding.Rule) string {
	names := make([]string, len(rule.Severities))
	for i, severity := range rule.Severities {
		names[i] = string(severity)
	}
	if rule.NeedsInventory {
		return strings.Join(names, " or ") + "; needs --nodes"
	}
	return strings.Join(names, " or ")
}

func explanation(rule finding.Rule) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s)\n\n%s", rule.ID, traits(rule), wrap(rule.Summary, ""))
	for paragraph := range strings.SplitSeq(strings.TrimSpace(rule.Explanation), "\n\n") {
		if isListOrCode(paragraph) {
			fmt.Fprintf(&text, "\n%s\n", paragraph)
		} else {
			fmt.Fprintf(&text, "\n%s", wrap(paragraph, ""))
		}
	}
	writeExample := func(heading, body string) {
		body = strings.Trim(body, "\n")
		if body != "" {
			fmt.Fprintf(&text, "\n%s:\n\n    %s\n", heading, strings.ReplaceAll(body, "\n", "\n    "))
		}
	}
	failing := "Failing"
	if rule.Example.KubeVersion != "" {
		failing += ", with --kube-version " + rule.Example.KubeVersion
	}
	writeExample("With this inventory", rule.Example.Inventory)
	writeExample("With this config", rule.Example.Config)
	writeExample("With this as the base", rule.Example.Base)
	writeExample(failing, rule.Example.Failing)
	writeExample("Corrected", rule.Example.Corrected)
	return text.String()
}

// isListOrCode reports whether a paragraph of Markdown must keep its lines. So must a table.
func isListOrCode(paragraph string) bool {
	startsSo := strings.IndexAny(paragraph, " -|") == 0
	return startsSo || strings.Contains(paragraph, "```") || strings.Contains(paragraph, "\n- ")
}

// wrap breaks a paragraph into lines that fit a terminal of 80 columns.
func wrap(paragraph, margin string) string {
	var text strings.Builder
	line := ""
	for _, word := range strings.Fields(paragraph) {
		if line != "" && len(margin)+len(line)+1+len(word) > 80 {
			text.WriteString(margin + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	return text.String() + margin + line + "\n"
}
