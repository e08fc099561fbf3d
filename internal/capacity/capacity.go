// Package capacity works out how far workloads can scale, and how many nodes
// a cluster lacks.
package capacity

import (
	"errors"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/outcome"
)

// Measure answers for one unit. It also returns what could not be simulated.
func Measure(unit *manifest.Unit, inventory *manifest.Inventory, version kube.Version) (outcome.Capacity, []finding.Skipped, error) {
	return outcome.Capacity{}, nil, errors.New("capacity is not built yet")
}
