package run

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// mostPodsMapped bounds the page. The map of each unit holds all the pods of its inventory, in every scenario.
const mostPodsMapped = 100_000

// addPlacements adds the clusters that the placement map draws.
func (l *linter) addPlacements() {
	out := &l.result.Report
	options := placement.Options{WhatIfs: true}
	for _, f := range out.Findings {
		options.RequiredWhatIfs = append(options.RequiredWhatIfs, f.Scenario)
	}
	if l.base != nil {
		options.Scenario = string(scenario.Change)
	}
	asItIs := func(unit *manifest.Unit) *manifest.Unit { return unit }
	for _, played := range l.simulateEach(l.unitsToMap(), options, asItIs) {
		if played.err != nil {
			reason := "the placement map could not be drawn: " + played.err.Error()
			out.Skipped = append(out.Skipped, finding.Skipped{Path: played.unit.Name(), Reason: reason})
		} else if played.value.HasWorkloads() {
			out.Clusters = append(out.Clusters, played.value)
		}
	}
}

// unitsToMap prefers the joined units, and then those with a finding or a change.
func (l *linter) unitsToMap() []*manifest.Unit {
	out := &l.result.Report
	hasNews := map[string]bool{}
	for _, f := range out.Findings {
		hasNews[f.Unit] = true
	}
	for _, change := range out.Changes {
		hasNews[change.Unit] = true
	}
	withNews := lists.Filter(l.units(), func(unit *manifest.Unit) bool { return hasNews[unit.Name()] })
	isLeftOut := map[*manifest.Unit]bool{}
	podsMapped := 0
	for _, unit := range lists.Union(l.joined, withNews, lists.Filter(l.units(), makesPods)) {
		if inventory := l.clusterOf(unit).inventory; inventory != nil {
			pods := len(inventory.Pods())
			isLeftOut[unit] = pods > 0 && podsMapped > mostPodsMapped
			podsMapped += pods
		}
	}
	return slices.DeleteFunc(
		slices.Concat(l.units(), l.joined),
		func(unit *manifest.Unit) bool { return isLeftOut[unit] },
	)
}
