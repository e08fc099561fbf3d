package main

import (
	"io"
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
	example := all[slices.IndexFunc(all, func(r rules.Rule) bool { return r.ID == finding.UnusedIgnore })].Example
	for manifest, want := range map[string]bool{example.Failing: true, example.Corrected: false} {
		var report strings.Builder
		a := &app{name: "schedlint", stdin: strings.NewReader(manifest), stdout: &report, stderr: io.Discard}
		a.execute([]string{"--min-severity", "note", "-"})
		if strings.Contains(report.String(), "[unused-ignore]") != want {
			t.Errorf("for\n%s\nthe report is\n%s", manifest, report.String())
		}
	}
}
