// Package capacity works out how far workloads can scale, how many nodes a cluster
// lacks, and how many it can spare. Every answer comes from simulating it.
//
// headroom.go scales one workload at a time. plan.go makes a plan for each goal:
// obstacles.go finds what no number of nodes mends, search.go finds the fewest nodes
// for the rest, and shrink.go the nodes that can go. All three judge a set of added
// nodes through trial.go.
package capacity

import (
	"errors"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Measure answers for one unit. It also returns what could not be simulated.
func Measure(
	unit *manifest.Unit,
	inventory *manifest.Inventory,
	options cluster.Options,
	shrink bool,
) (outcome.Capacity, []finding.Skipped, error) {
	if inventory == nil {
		return outcome.Capacity{}, nil, errors.New("capacity needs an inventory")
	}
	c := cluster.New(unit, inventory, options)
	answer := outcome.Capacity{Unit: c.Unit}
	tasks := []func(){
		func() { answer.Workloads = headrooms(c) },
		func() { answer.Plans = plans(c, shrink) },
	}
	parallel.Each(len(tasks), nil, func(i int) { tasks[i]() })
	if len(c.Nodes) > 0 && len(c.Zones()) == 0 {
		const reason = "the nodes have no zones, so the loss of one is not played"
		c.Skipped = append(c.Skipped, finding.Skipped{Reason: reason})
	}
	return answer, c.Skipped, nil
}
