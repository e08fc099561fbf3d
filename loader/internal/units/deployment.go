package units

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// MarkUndeployed keeps what Flux or Argo CD does not deploy off their clusters, unless it was named
// or another tool installs it.
func MarkUndeployed(l *sources.Loader, groups []Group) {
	isDeployed := func(p *sources.Part) bool { return l.IsNamed(p.Path) || p.Installation != nil }
	for i, g := range groups {
		if !slices.ContainsFunc(g.Parts, isDeployed) {
			groups[i].Cluster = "not deployed"
		}
	}
}

// Dependencies finds the repository's own charts that stand in for a remote dependency.
func Dependencies(groups []Group) discover.Paths {
	dependencies := discover.Paths{}
	for _, g := range groups {
		for _, p := range g.Parts {
			for _, sibling := range p.Siblings {
				dependencies[sibling.Path] = true
			}
		}
	}
	return dependencies
}

// Deployment gives what the repository says of where the group's unit runs. The group must have a part.
func (g *Group) Deployment(l *sources.Loader, dependencies discover.Paths) manifest.Deployment {
	deployment := manifest.Deployment{Cluster: g.Cluster}
	for _, p := range g.Parts {
		deployment.Bases = append(deployment.Bases, basesOf(l, p)...)
		if p.Variant.IsTest {
			deployment.Undeployed = "its values are those of the chart's tests"
		}
	}
	slices.Sort(deployment.Bases)
	deployment.Bases = slices.Compact(deployment.Bases)

	first := g.Parts[0]
	isBareChart := len(g.Parts) == 1 && first.IsRelease() && g.Name == l.UnitName(first)
	if isBareChart {
		deployment.Chart = first.Release.Chart
		if dependencies[first.Path] && !l.IsNamed(first.Path) {
			deployment.Undeployed = "other charts depend on it"
		}
	}
	return deployment
}

// basesOf names what a part's pods are made from. It leaves out what only helps to make them, such
// as a component or a subchart, since different applications share those.
func basesOf(l *sources.Loader, p *sources.Part) (bases []string) {
	if p.Installation != nil && p.Installation.Environment != "" {
		return nil // Helmfiles install a chart many times on one cluster.
	}
	var ownTemplates string
	if p.IsRelease() {
		bases = append(bases, "chart "+p.Release.Chart)
		ownTemplates = l.Files.Show(p.Release.Templates)
	}
	for _, object := range p.Objects {
		if !object.MakesPods() && l.KindOf(object) == nil {
			continue
		}
		if file := object.Origin.File(); !p.IsRelease() || strings.HasPrefix(file, ownTemplates) {
			bases = append(bases, "file "+file)
		}
		// The file of an object from a remote base is the overlay's own, so the base is named too.
		if !p.IsRelease() && len(p.Uses) > 0 {
			bases = append(bases, "remote "+p.Uses[0].Key().Name()+" "+object.Ref.Name)
		}
	}
	return bases
}
