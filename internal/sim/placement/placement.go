// Package placement plays scenarios for a unit and describes how they end.
package placement

import (
	"errors"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Options select the scenario and what is said about it.
type Options struct {
	Version kube.Version
	Gates   map[string]bool
	// Tiers are the classes that the team's policy names.
	Tiers []policy.Tier
	// Scenario is a name such as "drain=n1"; empty means "apply".
	Scenario string
	// Why is NAME, KIND/NAME, NAMESPACE/NAME or KIND/NAMESPACE/NAME. It adds
	// an explanation for each workload that it matches, which may be none.
	Why string
	// WhatIfs adds the other scenarios, for the placement map.
	WhatIfs bool
	// Seed, unless 0, breaks ties at random as a real scheduler does.
	Seed uint64
}

// Run plays one scenario. It also returns what could not be simulated.
func Run(unit *manifest.Unit, inventory *manifest.Inventory, options Options) (outcome.Cluster, []finding.Skipped, error) {
	if inventory == nil {
		return outcome.Cluster{}, nil, errors.New("a simulation needs an inventory")
	}
	c := cluster.New(manifest.UnitContents(unit), manifest.InventoryState(inventory), cluster.Options{Version: options.Version, Gates: options.Gates, Tiers: options.Tiers})
	s := scenario.Apply(c, scenario.Options{Seed: options.Seed})
	event, err := s.Parse(options.Scenario)
	if err != nil {
		return outcome.Cluster{}, nil, err
	}
	result := outcome.Cluster{Unit: c.Unit, Scenario: event.String(), Tiers: tiers(c)}
	var changed []*scenario.Run
	s.WhatIf(func() {
		s.Play(event)
		changed = s.Touched()
		result.Nodes, result.Workloads, result.Added = describeNodes(s), describeWorkloads(s, s.Runs), cluster.CountNodes(s.AddedNodes())
		if options.Why != "" {
			result.Why = explain(s, options.Why)
		}
	})
	skipped := c.Skipped
	if options.WhatIfs {
		var gaps []finding.Skipped
		result.WhatIfs, gaps = whatIfs(s, event, result.Nodes, changed)
		skipped = append(skipped, gaps...)
	}
	return result, skipped, nil
}
