package main

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/rules"
)

// Package rules tests every other example; only the pipeline raises this one.
func TestTheExampleOfUnusedIgnore(t *testing.T) {
	t.Chdir(t.TempDir())
	all := rules.All()
	example := all[slices.IndexFunc(all, func(r finding.Rule) bool { return r.ID == finding.UnusedIgnore })].Example
	for manifest, want := range map[string]bool{example.Failing: true, example.Corrected: false} {
		var report strings.Builder
		a := &app{name: "schedlint", stdin: strings.NewReader(manifest), stdout: &report, stderr: io.Discard}
		a.execute([]string{"--min-severity", "note", "-"})
		if strings.Contains(report.String(), "[unused-ignore]") != want {
			t.Errorf("for\n%s\nthe report is\n%s", manifest, report.String())
		}
	}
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
	all := rules.All()
	for _, id := range mendable {
		t.Chdir(t.TempDir())
		example := all[slices.IndexFunc(all, func(r finding.Rule) bool { return r.ID == id })].Example
		must(t, os.WriteFile("app.yaml", []byte(example.Failing), 0o600))
		args := []string{"app.yaml", "--min-severity", "note", "--format", "short"}
		if example.Inventory != "" {
			must(t, os.WriteFile("nodes.yaml", []byte(example.Inventory), 0o600))
			args = append(args, "--nodes", "nodes.yaml")
		}
		fires := func(more ...string) bool {
			var report strings.Builder
			(&app{name: "schedlint", stdout: &report, stderr: io.Discard}).execute(slices.Concat(args, more))
			return strings.Contains(report.String(), "["+id+"]")
		}
		if !fires() || fires("--fix=all") || fires() {
			t.Errorf("%s: --fix=all leaves\n%s", id, read(t, "app.yaml"))
		}
	}
}
