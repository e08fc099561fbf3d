package rules_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/rules"
)

var update = flag.Bool("update", false, "rewrite the rule reference and the expected findings")

const referencePath = "../docs/rules.md"

func ids() []string {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Users type rule IDs into configs, so one may be added but never taken away.
func TestReleasedIDsRemain(t *testing.T) {
	released, err := os.ReadFile("testdata/released-ids.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Fields(string(released)), slices.Sorted(slices.Values(ids()))); diff != "" {
		t.Errorf("released (-) and present (+):\n%s", diff)
	}
}

func optionsOf(t *testing.T, configText, kubeVersion string) rules.Options {
	t.Helper()
	options := rules.Options{KubeVersion: kubeVersion}
	if configText != "" {
		parsed, err := config.Parse("", config.FileName, []byte(configText), ids())
		if err != nil {
			t.Fatal(err)
		}
		options.Policy = parsed.Policy
		options.MaxTiers = parsed.Rules["priority-too-many-tiers"].Max
	}
	return options
}

func exampleFindings(t *testing.T, example finding.Example, manifests string) []finding.Finding {
	t.Helper()
	read := manifest.Read(fixture.ManifestPath, []byte(manifests), manifest.Options{})
	if problems := slices.Concat(read.Problems, finding.Unchecked(read.Skipped, "")); len(problems) > 0 {
		return problems
	}
	options := optionsOf(t, example.Config, example.KubeVersion)
	if example.Base != "" {
		base := manifest.Read(fixture.ManifestPath, []byte(example.Base), manifest.Options{})
		options.Base = manifest.NewUnit("", base.Objects...)
	}
	return check(t, manifests, example.Inventory, options).Findings
}

func TestEachExampleFailsAndItsCorrectionPasses(t *testing.T) {
	for _, rule := range rules.All() {
		if rule.ID == finding.UnusedIgnore {
			continue // The pipeline raises it, so the command tests this example.
		}
		t.Run(rule.ID, func(t *testing.T) {
			own := func(f finding.Finding) bool { return f.Rule == rule.ID }
			failing := exampleFindings(t, rule.Example, rule.Example.Failing)
			if i := slices.IndexFunc(failing, own); i < 0 {
				t.Errorf("the failing example draws only %v", describe(failing))
			} else if !slices.Contains(rule.Severities, failing[i].Severity) || failing[i].Remedy == "" {
				t.Errorf("the finding has the severity %s and the remedy %q", failing[i].Severity, failing[i].Remedy)
			}
			for _, f := range exampleFindings(t, rule.Example, rule.Example.Corrected) {
				if own(f) || f.Severity == finding.Error {
					t.Errorf("the corrected example draws %s: %s", f.Rule, f.Message)
				}
			}
		})
	}
}

func TestTheReferenceIsCurrent(t *testing.T) {
	want := reference(t)
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("docs/rules.md is stale; run `go test ./rules -update`:\n%s", diff)
	}
}

const referenceIntroduction = `# Rules

<!-- Made from the rules by: go test ./rules -update -->

Severity is certainty:

- **error**: it will happen. The API server refuses it, your policy forbids it, or it is proved for any order in which
  the pods arrive and however the scheduler breaks ties.
- **warning**: it happened in the simulation, or will under an ordinary event.
- **note**: advice, and degradation that is expected. Notes are shown with ` + "`--min-severity note`" + `.

A rule that cannot tell, because a value is a placeholder or the pods may come from something that was not read, says
so under "Not checked". In JSON, that is an entry of ` + "`skipped`" + ` with the rule, the object and the reason.

One fault is one finding, from the most specific rule. A workload that is short of pods when it is applied is not
reported again for later scenarios. ` + "`schedlint explain RULE`" + ` prints a rule's text with its whole example and
the inventory or config that goes with it; [config.md](config.md) says how to change a severity or ignore a finding.
`

func reference(t *testing.T) string {
	t.Helper()
	var index, body strings.Builder
	group := ""
	for _, rule := range rules.All() {
		if rule.Group != group {
			group = rule.Group
			fmt.Fprintf(&index, "\n**%s**\n\n", group)
			index.WriteString("| rule | severity | needs `--nodes` | fires when |\n|---|---|---|---|\n")
			fmt.Fprintf(&body, "\n## %s\n", group)
		}
		index.WriteString(indexRow(rule))
		body.WriteString(section(t, rule))
	}
	return referenceIntroduction + index.String() + body.String()
}

func indexRow(rule finding.Rule) string {
	var severities []string
	for _, severity := range rule.Severities {
		severities = append(severities, string(severity))
	}
	needsNodes := ""
	if rule.NeedsInventory {
		needsNodes = "yes"
	}
	return fmt.Sprintf("| [%s](#%[1]s) | %s | %s | %s |\n",
		rule.ID, strings.Join(severities, ", "), needsNodes, rule.Summary)
}

// section shows a rule with its example, and the finding that the example really draws.
func section(t *testing.T, rule finding.Rule) string {
	t.Helper()
	var page strings.Builder
	fmt.Fprintf(&page, "\n### %s\n\n%s\n\n%s\n\n", rule.ID, rule.Summary, rule.Explanation)
	for _, f := range exampleFindings(t, rule.Example, rule.Example.Failing) {
		if f.Rule == rule.ID {
			fmt.Fprintf(&page, "> %s: %s\n\n", f.Severity, f.Message)
			break
		}
	}
	diff := lineDiff(rule.Example.Failing, rule.Example.Corrected)
	fmt.Fprintf(&page, "<details><summary>Example and correction</summary>\n\n```diff\n%s```\n\n</details>\n", diff)
	return page.String()
}

// lineDiff is a unified diff of the whole text, without its three lines of header.
func lineDiff(failing, corrected string) string {
	unified, _ := udiff.ToUnified("", "", failing, udiff.Lines(failing, corrected), len(failing))
	return strings.SplitN(unified, "\n", 4)[3]
}
