package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/units"
)

// group is the parts of one unit.
type group struct {
	name string
	// qualifier tells the unit from another of the same name.
	qualifier string
	parts     []*part
	// assumed is set for a chart with a values file that was found beside it.
	assumed     bool
	destination gitops.Destination
	// divided is set for what one root sends to one destination, if that cannot be one cluster.
	divided bool
	// cluster is that of manifest.Deployment.
	cluster string
}

// group makes a unit of each chart and overlay, and of the plain files as few
// as their clashes allow.
func (r *run) group(parts []*part) []group {
	var groups []group
	var plain []*part
	var files []units.File
	for _, p := range parts {
		switch {
		case p.plain:
			plain = append(plain, p)
			files = append(files, units.File{Path: p.path, Objects: p.Objects})
		case p.path == "":
			groups = append(groups, group{parts: []*part{p}})
		default:
			groups = append(groups, group{name: r.unitName(p), parts: []*part{p}, assumed: p.variant != ""})
		}
	}
	for _, together := range units.Split(files) {
		made := group{name: r.files.Show(together.Path), qualifier: "manifests"}
		for _, i := range together.Files {
			made.parts = append(made.parts, plain[i])
		}
		if only := made.parts[0].path; len(made.parts) == 1 && slices.Contains(r.named, only) {
			made.name = r.files.Show(only)
		}
		groups = append(groups, made)
	}
	return groups
}

func (r *run) assemble(groups []group) Result {
	groups = slices.DeleteFunc(groups, func(g group) bool { return len(g.parts) == 0 })
	for _, g := range groups {
		for _, p := range g.parts {
			for input := range p.inputs {
				r.builtFrom[input]++
			}
		}
	}
	if r.options.Together {
		// The values files beside a chart are alternatives, and stay apart.
		isAssumed := func(g group) bool { return g.assumed }
		groups = append(
			slices.DeleteFunc(slices.Clone(groups), not(isAssumed)),
			joined(slices.DeleteFunc(groups, isAssumed)),
		)
	}
	qualify(groups)
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.name, b.name) })
	var result Result
	var contents []*manifest.Unit
	dependencies := dependenciesOf(groups)
	for _, g := range groups {
		if unit := result.add(g); len(unit.Objects) > 0 {
			unit.Deployment = r.deploymentOf(g, dependencies)
			contents = append(contents, unit)
		}
	}
	units.Share(contents)
	for _, unit := range contents {
		result.Units = append(result.Units, unit)
		result.Objects += len(unit.Objects)
	}
	if len(r.overrides.chart.Values) > 0 && !r.renderedChart.Load() {
		result.Skipped = append(
			result.Skipped,
			finding.Skipped{Reason: "values were given, but there is no chart to render with them"},
		)
	}
	result.tidy()
	return result
}

func joined(groups []group) group {
	all := group{name: "all"}
	var names []string
	for _, g := range groups {
		all.parts = append(all.parts, g.parts...)
		if g.name != "" {
			names = append(names, g.name)
		}
	}
	if len(names) == 1 {
		all.name = names[0]
	}
	return all
}

// qualify gives each unit a name of its own.
func qualify(groups []group) {
	count := map[string]int{}
	for _, g := range groups {
		count[g.name]++
	}
	taken := map[string]int{}
	for i := range groups {
		g := &groups[i]
		if count[g.name] > 1 && g.qualifier != "" {
			g.name += " (" + g.qualifier + ")"
		}
		taken[g.name]++
		if taken[g.name] > 1 && g.name != "" {
			g.name = fmt.Sprintf("%s #%d", g.name, taken[g.name])
		}
	}
}

// add takes a group's problems and gaps, and returns its unit.
func (r *Result) add(g group) *manifest.Unit {
	unit := manifest.NewUnit(g.name)
	if g.assumed {
		unit.Assumption = aloneAssumption
	}
	for _, p := range g.parts {
		r.Unchecked = append(r.Unchecked, finding.Unchecked(p.Skipped, g.name)...)
		r.Uses = append(r.Uses, p.uses...)
		unit.Objects = append(unit.Objects, p.Objects...)
		unit.Incomplete = unit.Incomplete || p.Incomplete
		r.Skipped = append(r.Skipped, p.Skipped...)
		for _, failure := range p.Problems {
			failure.Unit = g.name
			r.Problems = append(r.Problems, failure)
		}
	}
	distinct, replaced := units.Distinct(unit.Objects)
	unit.Objects = units.WithoutOwned(distinct)
	r.Skipped = append(r.Skipped, replaced...)
	manifest.Sort(unit.Objects)
	return unit
}

// tidy sorts, and says once what several units have to say.
func (r *Result) tidy() {
	order := func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Location.Path, b.Location.Path), cmp.Compare(a.Location.Line, b.Location.Line),
			cmp.Compare(a.Location.Column, b.Location.Column), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(r.Problems, order)
	var folded []finding.Finding
	for _, failure := range r.Problems {
		if len(folded) == 0 || order(folded[len(folded)-1], failure) != 0 {
			folded = append(folded, failure)
		} else if first := &folded[len(folded)-1]; first.Unit == "" {
			first.Unit = failure.Unit
		} else if first.Unit != failure.Unit {
			first.Units = slices.Compact(slices.Concat([]string{first.Unit}, first.Units, []string{failure.Unit}))
		}
	}
	r.Problems = folded
	slices.SortFunc(r.Skipped, func(a, b finding.Skipped) int {
		return cmp.Or(
			cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Reason, b.Reason),
			cmp.Compare(a.Object.String(), b.Object.String()),
		)
	})
	r.Skipped = slices.Compact(r.Skipped)
}
