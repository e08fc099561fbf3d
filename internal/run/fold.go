package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/finding/fingerprint"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// sameFinding is equal for the findings that differ only in their unit, and in
// the nodes or zones that they were seen on.
type sameFinding struct {
	identity        fingerprint.Identity
	severity        finding.Severity
	message, remedy string
	location        source.Location
}

func foldKey(f finding.Finding) sameFinding {
	f.Unit, f.Location.Rendered = "", ""
	return sameFinding{fingerprint.Of(f), f.Severity, f.Message, f.Remedy, f.Location}
}

// overlapping finds the units that have an object from the same file as another.
func overlapping(units []*manifest.Unit) map[*manifest.Unit]bool {
	type written struct {
		object finding.Object
		file   string
	}
	found := map[*manifest.Unit]bool{}
	holders := map[written]*manifest.Unit{}
	for _, unit := range units {
		for _, object := range unit.Objects {
			key := written{object.Ref, object.Origin.File()}
			if other := holders[key]; other != nil {
				found[unit], found[other] = true, true
			}
			holders[key] = unit
		}
	}
	return found
}

// fold sorts findings by their place, and joins those that several units have.
func fold(findings []finding.Finding) []finding.Finding {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(
			strings.Compare(
				a.Location.Path,
				b.Location.Path,
			),
			a.Location.Line-b.Location.Line,
			a.Location.Column-b.Location.Column,
			strings.Compare(a.Rule, b.Rule),
			strings.Compare(a.Unit, b.Unit),
			compareObjects(a.Object, b.Object),
			strings.Compare(a.Scenario, b.Scenario),
			strings.Compare(a.Message, b.Message),
		)
	})
	// What is certain in one unit also stands for the same under an assumption in another.
	certain := map[sameFinding]int{}
	for i, f := range findings {
		if key := foldKey(f); f.Assumption == "" {
			key.severity = ""
			certain[key] = i
		}
	}
	var folded []finding.Finding
	places := map[sameFinding]int{}
	for _, f := range findings {
		key := foldKey(f)
		key.severity = ""
		if i, known := certain[key]; known && f.Assumption != "" {
			units := finding.UnitsOf(f)
			f = findings[i]
			f.Units = union(finding.UnitsOf(f), units)
		}
		key = foldKey(f)
		if i, seen := places[key]; seen {
			merge(&folded[i], f)
			continue
		}
		places[key] = len(folded)
		folded = append(folded, f)
	}
	return folded
}

func merge(into *finding.Finding, f finding.Finding) {
	if units := union(finding.UnitsOf(*into), finding.UnitsOf(f)); len(units) > 1 {
		into.Units = units
	}
	if targets := union(targetsOf(*into), targetsOf(f)); len(targets) > 1 {
		into.Targets = targets
	}
	into.Related = union(into.Related, f.Related)
	into.Fix = cmp.Or(into.Fix, f.Fix)
}

func targetsOf(f finding.Finding) []string {
	if _, target, named := strings.Cut(f.Scenario, "="); named && len(f.Targets) == 0 {
		return []string{target}
	}
	return f.Targets
}

// union keeps the order of first, and then of second.
func union[T comparable](first, second []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Concat(first, second), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

func compareObjects(a, b finding.Object) int {
	return cmp.Or(
		strings.Compare(a.Namespace, b.Namespace),
		strings.Compare(a.Kind, b.Kind),
		strings.Compare(a.Name, b.Name),
		strings.Compare(a.Group, b.Group),
	)
}
