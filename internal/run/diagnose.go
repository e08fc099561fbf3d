package run

import (
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/loader"
)

// Diagnose checks the pods that run in the dump which options.Nodes names.
func Diagnose(options LintOptions) (LintResult, error) {
	w := &workspace{Input: options.Input, inventories: map[string]*loader.Inventory{}, clusters: map[string]cluster{}}
	w.progress("Reading")
	if err := w.readClusters(nil); err != nil {
		return LintResult{}, err
	}
	if dump := w.clusters[""].inventory; dump != nil {
		running := manifest.NewUnit(dump.Path)
		running.Live = true
		w.loaded = loader.Result{Units: []*loader.Unit{running}, Objects: max(len(dump.Objects), 1)}
	}
	l := &linter{workspace: w, options: options}
	l.check()
	out := &l.result.Report
	out.Skipped = slices.DeleteFunc(out.Skipped, func(s finding.Skipped) bool { return s.Reason == NothingFound })
	slices.SortStableFunc(out.Findings, func(a, b finding.Finding) int { return urgency(a) - urgency(b) })
	if len(w.loaded.Units) > 0 && out.Summary.Workloads == 0 && len(l.failed) == 0 {
		return LintResult{}, errors.New("the dump has no pods; take it with " + kube.DumpCommand)
	}
	return l.result, nil
}

// urgency puts what is wrong now first, then what a drain would meet, and then the outages.
func urgency(f finding.Finding) int {
	switch kind := scenario.KindOf(f.Scenario); {
	case kind.Outage():
		return 2
	case kind.Evicts():
		return 1
	}
	return 0
}
