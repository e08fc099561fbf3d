package loader

import (
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// loadCharts loads items that take values, and of which nothing says how they are deployed. Each is
// rendered with its defaults, and with each values file beside it, but for what is claimed.
func (p *pipeline) loadCharts(charts []discover.Item, claimed discover.Paths) []*sources.Part {
	type rendering struct {
		chart discover.Item
		// variant is the zero value for the defaults.
		variant sources.Variant
	}
	var renderings []rendering
	for _, chart := range charts {
		if !claimed[chart.Path] {
			renderings = append(renderings, rendering{chart: chart})
		}
		if len(p.overrides.Chart.Values) > 0 {
			continue
		}
		for _, variant := range p.loader.Variants(chart.Path) {
			if !claimed[variant.Path] && !p.loader.Finder.Excluded(variant.Path) {
				renderings = append(renderings, rendering{chart: chart, variant: variant})
			}
		}
	}
	results := make([][]*sources.Part, len(renderings))
	p.loader.RenderEach(len(renderings), func(i int) {
		results[i] = p.loadVariant(renderings[i].chart, renderings[i].variant)
	})

	parts := slices.Concat(results...)
	byChart := map[string][]*sources.Part{}
	for _, part := range parts {
		byChart[part.Path] = append(byChart[part.Path], part)
	}
	for _, ofChart := range byChart {
		p.excuseVariants(ofChart)
	}
	return parts
}

func (p *pipeline) loadVariant(chart discover.Item, variant sources.Variant) []*sources.Part {
	if variant.Path == "" {
		return p.loader.Load(chart, p.overrides)
	}
	with := p.loader.WithValuesFile(p.overrides, variant.Path)
	var parts []*sources.Part
	if with.IsBroken() {
		parts = []*sources.Part{{Path: chart.Path, Result: manifest.Result{Incomplete: true}}}
	} else {
		parts = p.loader.Load(chart, with)
	}
	for _, part := range parts {
		part.Variant = variant
		part.Label = disk.Relative(chart.Path, variant.Path)
		part.Problems = slices.Concat(with.Problems, part.Problems)
	}
	return parts
}

// excuseVariants decides which failures among one chart's parts are no faults. The defaults need
// not render if a variant does, and a variant may be just one of several layers.
func (p *pipeline) excuseVariants(parts []*sources.Part) {
	files := p.loader.Files
	defaults := &sources.Part{}
	variants := parts
	if !parts[0].IsVariant() {
		defaults = parts[0]
		variants = parts[1:]
	}
	hasObjects := func(part *sources.Part) bool { return len(part.Objects) > 0 }
	if defaults.LacksValues && slices.ContainsFunc(variants, hasObjects) {
		const reason = "it is checked with the values files beside it only, since "
		defaults.Downgrade(finding.Skipped{Path: files.Show(defaults.Path), Reason: reason}, sources.AnyError)
	}
	// An error that the defaults have too is the chart's own.
	isOfVariant := func(f finding.Finding) bool {
		return lists.All(defaults.Problems, func(other finding.Finding) bool { return other.Message != f.Message })
	}
	for _, part := range variants {
		at := files.Line(part.Variant.Path, 0)
		gap := finding.Skipped{Path: at.Path, Location: at, Gap: sources.UnknownValues}
		gap.Reason = "with these values alone, "
		part.Downgrade(gap, isOfVariant)
	}
}
