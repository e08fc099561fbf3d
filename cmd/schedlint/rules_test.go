package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/rules"
)

// Package rules tests every other example; only the pipeline raises this one.
func TestTheExampleOfUnusedIgnore(t *testing.T) {
	example := ruleNamed(finding.UnusedIgnore).Example
	for manifest, want := range map[string]bool{example.Failing: true, example.Corrected: false} {
		report, _ := runIn(t, folderWith(t, nil), manifest, "--min-severity", "note", "-")
		if strings.Contains(report, "[unused-ignore]") != want {
			t.Errorf("for\n%s\nthe report is\n%s", manifest, report)
		}
	}
}

func ruleNamed(id string) finding.Rule {
	all := rules.All()
	return all[slices.IndexFunc(all, func(r finding.Rule) bool { return r.ID == id })]
}

func TestOneEditMendsTheseExamples(t *testing.T) {
	mendable := []string{
		"autoscaler-fights-replicas",
		"autoscaler-outgrows-nodes",
		"blocks-scale-down",
		"budget-counts-unready",
		"disrupted-by-consolidation",
		"hook-runs-too-early",
		"os-not-selected",
		"quorum-lost",
		"webhook-blocks-own-pods",
	}
	for _, id := range mendable {
		example := ruleNamed(id).Example
		dir := folderWith(t, map[string]string{"app.yaml": example.Failing})
		args := []string{"app.yaml", "--min-severity", "note", "--format", "short"}
		if example.Inventory != "" {
			write(t, dir.Path("nodes.yaml"), example.Inventory)
			args = append(args, "--nodes", "nodes.yaml")
		}
		fires := func(more ...string) bool {
			report, _ := runIn(t, dir, "", slices.Concat(args, more)...)
			return strings.Contains(report, "["+id+"]")
		}
		if !fires() || fires("--fix=all") || fires() {
			t.Errorf("%s: --fix=all leaves\n%s", id, read(t, dir.Path("app.yaml")))
		}
	}
}
