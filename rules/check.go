// Package rules is schedlint's catalogue of checks: it turns a unit from
// package loader into findings.
package rules

import (
	"errors"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/policy"
)

// Options select what Check looks at. The zero value runs every rule that
// needs no inventory.
type Options struct {
	// Inventory comes from package loader. With one, every scenario is played.
	Inventory *manifest.Inventory
	// KubeVersion is a release such as "1.34". It defaults to the
	// inventory's, else to 1.34.
	KubeVersion string
	Policy      policy.Policy
	// MaxTiers is how many user tiers priority-too-many-tiers allows; 0 is 6.
	MaxTiers int
	// Keep sees each finding before its lines are looked up, which is the
	// costly step. It may change the severity, and drops the finding by
	// returning false. Of the locations, only the paths are set.
	Keep func(*finding.Finding) bool
}

// Result is what Check found, and what it could not check.
type Result struct {
	Findings  []finding.Finding
	Skipped   []finding.Skipped
	Workloads int
	// Scenarios counts the simulations that were played.
	Scenarios int
	// Remarks are facts that are no fault, such as the nodes that an
	// autoscaler would add.
	Remarks []string
}

// Check runs the catalogue on one unit. It is safe for concurrent use.
func Check(unit *manifest.Unit, options Options) (Result, error) {
	return Result{}, errors.New("the catalogue is not built yet")
}

// All describes every rule, the tool's own included, in the reference's order.
func All() []finding.Rule { return nil }
