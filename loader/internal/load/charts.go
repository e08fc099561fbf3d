package load

import (
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
)

// aloneAssumption is what a unit rests on that a values file beside a chart gives.
const aloneAssumption = "the values file is the only one that the chart is deployed with; an environment in the config says so"

var (
	unknownLayers = finding.Gap{
		Cause:  "they do not render with the values that are known",
		Remedy: "give all its values in an environment of the config, or leave it out with exclude",
	}
	undeployed = finding.Gap{
		Cause:  "nothing here deploys them, and they do not render with their default values",
		Remedy: "give its values in an environment of the config, or leave it out with exclude",
	}
)

// splitCharts tells the charts that may render GitOps objects from the others.
func (r *run) splitCharts(charts []string) (declaring, others []string) {
	for _, chart := range charts {
		if r.mayDeclare(chart) {
			declaring = append(declaring, chart)
		} else {
			others = append(others, chart)
		}
	}
	return declaring, others
}

func (r *run) mayDeclare(chart string) bool {
	return !r.files.IsDir(chart) || r.finder.Mentions(chart, gitops.Markers)
}

// loadCharts renders charts with their defaults, and with each values file beside
// them, but for what is claimed.
func (r *run) loadCharts(charts []string, claimed discover.Paths) []*part {
	var renders []func() *part
	for _, chart := range charts {
		if !claimed[chart] {
			renders = append(renders, func() *part { return r.loadChart(chart, r.overrides) })
		}
		if len(r.overrides.chart.Values) > 0 || !r.files.IsDir(chart) {
			continue
		}
		for _, file := range helm.Variants(r.files.FS, chart) {
			if !claimed[file] && !r.finder.Excluded(file) {
				renders = append(renders, func() *part { return r.loadVariant(chart, file) })
			}
		}
	}
	parts := r.progress.render(renders)
	byChart := map[string][]*part{}
	for _, p := range parts {
		byChart[p.path] = append(byChart[p.path], p)
	}
	for _, same := range byChart {
		r.settleVariants(same)
	}
	return parts
}

func (r *run) loadVariant(chart, file string) *part {
	with := r.overrides
	layer, problems := r.readValues(file)
	with.chart.Values = []helm.Values{layer}
	with.problems = problems
	p := &part{path: chart}
	if !with.broken() {
		p = r.loadChart(chart, with)
	}
	p.variant, p.Problems, p.Incomplete = file, append(problems, p.Problems...), p.Incomplete || with.broken()
	return p
}

// settleVariants decides which failures among one chart's parts are faults.
func (r *run) settleVariants(parts []*part) {
	defaults, variants := &part{}, parts
	if parts[0].variant == "" {
		defaults, variants = parts[0], parts[1:]
	}
	if defaults.lacksValues && slices.ContainsFunc(variants, func(p *part) bool { return len(p.Objects) > 0 }) {
		defaults.excuse(
			finding.Skipped{
				Path:   r.files.Show(defaults.path),
				Reason: "it is checked with the values files beside it only, since ",
			},
			nil,
		)
	}
	for _, p := range variants {
		file := r.files.Line(p.variant, 0)
		p.excuse(
			finding.Skipped{Path: file.Path, Location: file, Gap: unknownLayers, Reason: "with these values alone, "},
			func(f finding.Finding) bool {
				return !slices.ContainsFunc(
					defaults.Problems,
					func(other finding.Finding) bool { return other.Message == f.Message },
				)
			},
		)
	}
}

// excuseUndeployed is for a repository whose charts get their values from what
// deploys them. There, one that lacks values is at fault only if it was named.
func (r *run) excuseUndeployed(parts []*part) {
	failed := discover.Paths{}
	for _, p := range parts {
		if p.variant == "" && p.lacksValues && p.release != "" && !r.isNamed(p.path) {
			p.excuse(finding.Skipped{Path: r.files.Show(p.path), Gap: undeployed}, nil)
			failed[p.path] = true
		} else if failed[p.path] {
			p.Problems = nil // It fails as the defaults do.
		}
	}
}

// unitName is that of a chart's or an overlay's unit.
func (r *run) unitName(p *part) string {
	if p.variant != "" {
		return r.files.Show(p.path) + "[" + disk.Relative(p.path, p.variant) + "]"
	}
	return r.files.Show(p.path)
}
