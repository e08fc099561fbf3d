// Package placement plays a scenario for a unit and describes how it ends, for
// `simulate` and the placement map.
//
// Run applies the unit and plays the scenario. workloads.go and nodes.go turn the
// simulation into an outcome.Cluster, why.go answers --why, and whatifs.go plays
// the other scenarios that the map shows.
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
	// Tiers are the PriorityClasses that the team's policy names.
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
	// RequiredWhatIfs are scenarios that the map must have, however many there are.
	RequiredWhatIfs []string
	// Seed, unless 0, breaks ties at random as a real scheduler does.
	Seed uint64
}

func (o Options) model() cluster.Options {
	return cluster.Options{Version: o.Version, Gates: o.Gates, Tiers: o.Tiers, Sidecars: o.Sidecars}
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
	inventory = cluster.WithoutDeleted(inventory, options.Base, unit)
	c := cluster.New(unit, inventory, options.model())
	common := outcome.Cluster{Unit: c.Unit, Tiers: tiers(c)}
	if options.Base != nil {
		change := cluster.NewChange(options.Base, unit, inventory, options.model())
		common.Change = new(analysis.Summarize(c, change))
		if options.Scenario == string(scenario.Change) {
			c = change
		}
	}
	s := scenario.Apply(c, scheduler.Options{Seed: options.Seed})
	result, err := play(s, common, options)
	if err != nil {
		return outcome.Cluster{}, nil, err
	}
	if options.WhatIfs {
		start := describeStart(s, common)
		addWhatIfs(&start, s, result.Scenario, options.RequiredWhatIfs)
		result.Start = &start
	}
	return result, c.Skipped, nil
}

// play adds to result how the chosen scenario ends, and takes the scenario back.
func play(s *scenario.Simulation, result outcome.Cluster, options Options) (outcome.Cluster, error) {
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
	return result, err
}

// describeStart adds to start how the cluster is before any scenario.
func describeStart(s *scenario.Simulation, start outcome.Cluster) outcome.Cluster {
	describe(&start, s, slices.Concat(s.States, s.Removed))
	start.Scenario = string(scenario.Applied)
	if s.Cluster.Change != nil {
		start.Scenario = outcome.BeforeChange
	}
	return start
}

func describe(result *outcome.Cluster, s *scenario.Simulation, states []*scenario.WorkloadState) {
	result.Nodes = describeNodes(s)
	result.Workloads = describeWorkloads(s, states, quorumsOf(s.Cluster))
	result.Added = cluster.CountNodes(s.AddedModelNodes())
}
