// Package simulate plays scenarios for a unit and describes how they end.
package simulate

import (
	"errors"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/outcome"
)

// Options select the scenario and what is said about it.
type Options struct {
	Version kube.Version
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
	return outcome.Cluster{}, nil, errors.New("the simulator is not built yet")
}
