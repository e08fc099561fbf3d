// Package capacity works out how far workloads can scale, and how many nodes
// a cluster lacks. Every answer comes from simulating it.
package capacity

import (
	"errors"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Options are those of the model.
type Options = cluster.Options

// Measure answers for one unit. It also returns what could not be simulated.
func Measure(
	unit *manifest.Unit,
	inventory *manifest.Inventory,
	options Options,
	shrink bool,
) (outcome.Capacity, []finding.Skipped, error) {
	if inventory == nil {
		return outcome.Capacity{}, nil, errors.New("capacity needs an inventory")
	}
	c := cluster.New(unit, inventory, options)
	answer := outcome.Capacity{Unit: c.Unit}
	parts := []func(){func() { answer.Workloads = headrooms(c) }, func() { answer.Plans = plans(c, shrink) }}
	parallel.Each(len(parts), nil, func(i int) { parts[i]() })
	if len(c.Nodes) > 0 && len(c.Zones()) == 0 {
		c.Skipped = append(
			c.Skipped,
			finding.Skipped{Reason: "the nodes have no zones, so the loss of one is not played"},
		)
	}
	return answer, c.Skipped, nil
}
