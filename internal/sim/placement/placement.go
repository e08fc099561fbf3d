// Package placement plays scenarios for a unit and describes how they end.
package placement

import (
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Options select the scenario and what is said about it.
type Options struct {
	Version kube.Version
	Gates   map[string]bool
	// Tiers are the classes that the team's policy names.
	Tiers    []policy.Tier
	Sidecars []policy.Sidecar
	// Scenario is a name such as "drain=n1"; empty means "apply".
	Scenario string
	// Then are further events, each from where the last one ended.
	Then []string
	// Base, if set, is what runs before the scenario change.
	Base *manifest.Unit
	// Why is NAME, KIND/NAME, NAMESPACE/NAME or KIND/NAMESPACE/NAME. It adds
	// an explanation for each workload that it matches, which may be none.
	Why string
	// WhatIfs adds the other scenarios, for the placement map.
	WhatIfs bool
	// Mapped are scenarios that the map must have, however many there are.
	Mapped []string
	// Seed, unless 0, breaks ties at random as a real scheduler does.
	Seed uint64
}

// Run plays one scenario. It also returns what could not be simulated.
func Run(
	unit *manifest.Unit,
	inventory *manifest.Inventory,
	options Options,
) (outcome.Cluster, []finding.Skipped, error) {
	if inventory == nil {
		return outcome.Cluster{}, nil, errors.New("a simulation needs an inventory")
	}
	settings := cluster.Options{
		Version:  options.Version,
		Gates:    options.Gates,
		Tiers:    options.Tiers,
		Sidecars: options.Sidecars,
	}
	c := cluster.New(unit, inventory, settings)
	result := outcome.Cluster{Unit: c.Unit, Tiers: tiers(c)}
	if options.Base != nil {
		change := cluster.NewChange(options.Base, unit, inventory, settings)
		result.Change = new(analysis.Summarize(c, change))
		if options.Scenario == string(scenario.Change) {
			c = change
		}
	}
	s := scenario.Apply(c, scheduler.Options{Seed: options.Seed})
	start := result
	chain := append([]string{options.Scenario}, options.Then...)
	var err error
	s.WhatIf(func() {
		result.Scenario, err = s.PlayNamed(chain...)
		if err != nil {
			return
		}
		describe(&result, s, s.States)
		if options.Why != "" {
			result.Why = explain(s, options.Why)
		}
	})
	if err != nil {
		return outcome.Cluster{}, nil, err
	}
	if options.WhatIfs {
		describe(&start, s, slices.Concat(s.States, s.Removed))
		start.Scenario = string(scenario.Applied)
		if c.Change != nil {
			start.Scenario = outcome.BeforeChange
		}
		start.WhatIfs, start.Unmapped = whatIfs(s, start.Nodes, result.Scenario, options.Mapped)
		result.Start = &start
	}
	return result, c.Skipped, nil
}

func describe(result *outcome.Cluster, s *scenario.Simulation, runs []*scenario.WorkloadState) {
	result.Nodes, result.Workloads, result.Added = describeNodes(
		s,
	), describeWorkloads(
		s,
		runs,
		quorumsOf(s.Cluster),
	), cluster.CountNodes(
		s.AddedNodes(),
	)
}
