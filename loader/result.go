package loader

import (
	"cmp"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/excuse"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/units"
)

// Result is what was loaded, and what was not.
type Result struct {
	// Units are sorted by name. An environment's unit has its name.
	Units []*manifest.Unit
	// Read has, under each unit's name, the sorted absolute paths that it was made from: manifests,
	// kustomizations, patches, values, and the files of the GitOps objects that deploy it. A chart
	// is listed as its folder or archive, since every file in that counts, even one added later.
	// The objects that a unit only shares with others are not covered.
	Read map[string][]string
	// Problems are the findings of the rules load-error and duplicate-key.
	Problems []finding.Finding
	Skipped  []finding.Skipped
	Objects  int
	// Unchecked has a finding of the rule not-checked for each of Skipped that
	// makes pods, in each unit.
	Unchecked []finding.Finding
	// Clusters are those that the GitOps objects and the helmfiles outside any environment deploy
	// to. Each has the name of its root, or of its helmfiles' environment.
	Clusters []Environment

	// Environments are the names of those that the helmfiles declare, whether or not they were selected.
	Environments []string
	// UsedVariables is set if any Terraform was evaluated.
	UsedVariables bool
	// Terraform has the absolute paths of the files of code and of variables that the search has passed.
	Terraform []string
	// uses are the remote sources that were asked for.
	uses []remote.Use
	// standings say, by their paths, how much was excused in the charts and overlays that nothing deploys.
	standings map[string]excuse.Standing
}

// BrokenSince lists the charts and overlays that are not checked because nothing deploys them and
// they fail, but that did better in an earlier load. Options.Required takes them.
func (r Result) BrokenSince(earlier Result) (paths []string) {
	for path, before := range earlier.standings {
		if r.standings[path] > before {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// assemble turns each group into a unit.
func (p *pipeline) assemble(groups []units.Group) Result {
	groups = lists.Filter(groups, func(g units.Group) bool { return len(g.Parts) > 0 })
	for _, g := range groups {
		for _, part := range g.Parts {
			p.loader.CountUse(part)
		}
	}
	if p.options.Together {
		groups = units.Join(groups)
	}
	units.NameAndSort(groups)

	result := Result{Read: map[string][]string{}}
	dependencies := units.Dependencies(groups)
	for _, g := range groups {
		result.addReports(g)
		unit, replaced := g.Unit()
		result.Skipped = append(result.Skipped, replaced...)
		if len(unit.Objects) == 0 {
			continue
		}
		unit.Deployment = g.Deployment(p.loader, dependencies)
		result.Units = append(result.Units, unit)
		result.Objects += len(unit.Objects)
		result.Read[g.Name] = slices.Sorted(maps.Keys(g.Footprint(p.loader)))
	}
	units.Share(result.Units)

	if len(p.overrides.Chart.Values) > 0 && !p.loader.UsedValues() {
		const reason = "values were given, but there is no chart to render with them"
		result.Skipped = append(result.Skipped, finding.Skipped{Reason: reason})
	}
	result.Problems = mergeProblems(result.Problems)
	slices.SortFunc(result.Skipped, compareSkipped)
	result.Skipped = slices.Compact(result.Skipped)
	return result
}

// addReports takes a group's problems and gaps.
func (r *Result) addReports(g units.Group) {
	for _, part := range g.Parts {
		r.Skipped = append(r.Skipped, part.Skipped...)
		r.Unchecked = append(r.Unchecked, finding.Unchecked(part.Skipped, g.Name)...)
		r.uses = append(r.uses, part.Uses...)
		if part.Installation != nil {
			r.Environments = lists.Union(r.Environments, part.Installation.Environments)
		}
		for _, failure := range part.Problems {
			failure.Unit = g.Name
			r.Problems = append(r.Problems, failure)
		}
	}
}

// mergeProblems sorts problems, and makes one of those that several units have.
func mergeProblems(problems []finding.Finding) (merged []finding.Finding) {
	slices.SortStableFunc(problems, compareProblems)
	for _, next := range problems {
		if len(merged) == 0 || compareProblems(merged[len(merged)-1], next) != 0 {
			merged = append(merged, next)
			continue
		}
		same := &merged[len(merged)-1]
		switch {
		case same.Unit == "":
			same.Unit = next.Unit
		case same.Unit != next.Unit:
			same.Units = slices.Compact(slices.Concat([]string{same.Unit}, same.Units, []string{next.Unit}))
		}
	}
	return merged
}

func compareProblems(a, b finding.Finding) int {
	return cmp.Or(
		cmp.Compare(a.Location.Path, b.Location.Path),
		cmp.Compare(a.Location.Line, b.Location.Line),
		cmp.Compare(a.Location.Column, b.Location.Column),
		cmp.Compare(a.Message, b.Message),
	)
}

func compareSkipped(a, b finding.Skipped) int {
	return cmp.Or(
		cmp.Compare(a.Path, b.Path),
		cmp.Compare(a.Reason, b.Reason),
		cmp.Compare(a.Object.String(), b.Object.String()),
	)
}
