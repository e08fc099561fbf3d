// Package placement plays a scenario for a unit and describes how it ends, for
// `simulate` and the placement map.
//
// Run applies the unit and plays the scenario. describe.go, with workloads.go, existing.go
// and nodes.go, turns the simulation into an outcome.Cluster. why.go answers --why, and
// whatifs.go plays the other scenarios that the map shows.
package placement

import (
	"cmp"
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
	// BaseInventory is set if the base has other pools. The map then shows the base on those.
	BaseInventory *manifest.Inventory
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
	common := outcome.Cluster{Unit: c.Unit, Inventory: inventory.Path, IsLive: c.Live, Tiers: tiers(c)}
	if options.Base != nil {
		change := cluster.NewChange(options.Base, unit, inventory, options.model())
		common.Change = new(analysis.Summarize(c, change))
		if options.Scenario == string(scenario.Change) {
			c = change
		}
	}
	s := scenario.Apply(c, scheduler.Options{Seed: options.Seed})
	d := newDescriber(c)
	start := common
	start.Scenario = string(scenario.Applied)
	if c.Change != nil {
		if options.WhatIfs {
			start.Before = describeBase(s, inventory, options)
		}
		d.compareWith(s)
		s.Play(scenario.Event{Kind: scenario.Change})
		start.Scenario = string(scenario.Change)
	}
	if options.WhatIfs {
		d.describe(&start, s, slices.Concat(s.States, s.Removed))
	}
	endsAtStart := len(options.Then) == 0 && cmp.Or(options.Scenario, start.Scenario) == start.Scenario
	if !endsAtStart {
		d.compareWith(s)
	}
	result, err := d.play(s, common, options)
	if err != nil {
		return outcome.Cluster{}, nil, err
	}
	if options.WhatIfs {
		addWhatIfs(&start, s, result.Scenario, options.RequiredWhatIfs)
		result.Start = &start
	}
	return result, c.Skipped, nil
}

// play adds to result how the chosen scenario ends, and takes the scenario back.
func (d *describer) play(s *scenario.Simulation, result outcome.Cluster, options Options) (outcome.Cluster, error) {
	chain := append([]string{options.Scenario}, options.Then...)
	var err error
	s.WhatIf(func() {
		result.Scenario, err = s.PlayNamed(chain...)
		if err != nil {
			return
		}
		d.describe(&result, s, s.States)
		if options.Why != "" {
			result.Why = explain(s, options.Why)
		}
	})
	return result, err
}

// describeBase is given the simulation before the change, in which the base runs on the new nodes.
func describeBase(s *scenario.Simulation, inventory *manifest.Inventory, options Options) *outcome.Cluster {
	base := cluster.New(options.Base, cmp.Or(options.BaseInventory, inventory), options.model())
	if options.BaseInventory != nil {
		s = scenario.Apply(base, scheduler.Options{Seed: options.Seed})
	}
	states := slices.DeleteFunc(slices.Concat(s.States, s.Removed), (*scenario.WorkloadState).IsAbsent)
	before := &outcome.Cluster{Scenario: outcome.BeforeChange, Tiers: tiers(base)}
	newDescriber(base).describe(before, s, states)
	return before
}
