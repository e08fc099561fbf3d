package run

import (
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/report"
)

// Diagnose checks the pods that run in the dump which options.Nodes names.
func Diagnose(options LintOptions) (LintResult, error) {
	in, err := options.withDefaults()
	if err != nil {
		return LintResult{}, err
	}
	w := &workspace{Input: in, inventories: inventories{}, clusters: map[string]target{}}
	w.progress("Reading")
	if err := w.readClusters(nil); err != nil {
		return LintResult{}, err
	}
	dump := w.clusters[""].inventory
	if dump != nil {
		running := manifest.NewUnit(dump.Path)
		running.Live = true
		w.loaded = loader.Result{Units: []*manifest.Unit{running}, Objects: max(len(dump.Objects), 1)}
	}
	l := &linter{workspace: w, options: options}
	l.lint()

	out := &l.result.Report
	if dump != nil && out.Summary.Workloads == 0 && len(l.failed) == 0 {
		return LintResult{}, errors.New("the dump has no pods; take it with " + kube.DumpCommand)
	}
	out.Skipped = lists.Filter(out.Skipped, func(s finding.Skipped) bool { return s.Reason != report.NothingFound })
	slices.SortStableFunc(out.Findings, func(a, b finding.Finding) int { return urgency(a) - urgency(b) })
	return l.result, w.Context.Err()
}

// urgency puts what is wrong now first, then what a drain would meet, and then the outages.
func urgency(f finding.Finding) int {
	switch kind := scenario.KindOf(f.Scenario); {
	case kind.IsOutage():
		return 2
	case kind.Evicts():
		return 1
	}
	return 0
}
