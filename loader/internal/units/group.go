// Package units decides which objects are deployed together.
//
// It gathers the parts that were loaded into groups, each of which becomes one unit. roots.go does
// so for what GitOps objects deploy, and split.go for plain files. objects.go settles a unit's
// objects, and deployment.go what is known of where the unit runs.
package units

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/follow"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// variantAssumption is what a unit rests on if its values file was merely found beside the chart.
const variantAssumption = "the values file is the only one that the chart is deployed with; " +
	"an environment in the config says so"

// Group is the parts of one unit.
type Group struct {
	// Name is empty for parts that only carry problems and gaps.
	Name  string
	Parts []*sources.Part
	// Cluster is that of manifest.Deployment.
	Cluster string
	// Destination is the cluster that a root sends the parts to.
	Destination gitops.Destination
	// Divided is set if what one root sends to one destination cannot be one cluster, and this is a piece of it.
	Divided bool

	// qualifier tells the unit from another of the same name.
	qualifier string
	// isVariant is set for a chart with a values file that was found beside it, and for what that deploys.
	isVariant bool
	apps      []*follow.App
}

// AddApp adds what an app deploys.
func (g *Group) AddApp(a *follow.App) {
	g.apps = append(g.apps, a)
	g.Parts = append(g.Parts, a.AllParts()...)
}

// AffectsScheduling reports whether any of the parts does.
func (g *Group) AffectsScheduling() bool {
	return slices.ContainsFunc(g.Parts, (*sources.Part).AffectsScheduling)
}

// Unit makes the unit, and says which definitions in it gave way to a later one.
func (g *Group) Unit() (*manifest.Unit, []finding.Skipped) {
	unit := manifest.NewUnit(g.Name)
	if g.isVariant {
		unit.Assumption = variantAssumption
	}
	var objects []*manifest.Object
	for _, p := range g.Parts {
		objects = append(objects, p.Objects...)
		unit.Incomplete = unit.Incomplete || p.Incomplete
	}
	objects, replaced := distinct(objects)
	unit.Objects = withoutOwned(objects)
	manifest.Sort(unit.Objects)
	return unit, replaced
}

// Footprint gives the part of the disk that the unit was made from.
func (g *Group) Footprint(l *sources.Loader) discover.Footprint {
	return l.Footprint(slices.Concat(g.Parts, follow.PartsBehind(g.apps))...)
}

// OfParts makes a group of each chart and overlay, and of the plain files as few as their clashes allow.
func OfParts(l *sources.Loader, parts []*sources.Part) (groups []Group) {
	var loose []*sources.Part
	for _, p := range parts {
		switch {
		case p.Loose:
			loose = append(loose, p)
		case p.Path == "":
			groups = append(groups, Group{Parts: []*sources.Part{p}})
		default:
			g := Group{Name: l.UnitName(p), Parts: []*sources.Part{p}, Cluster: clusterOf(p), isVariant: p.IsVariant()}
			groups = append(groups, g)
		}
	}
	return append(groups, ofLooseFiles(l, loose)...)
}

// clusterOf is equal for the parts that their tool sends to one cluster, and empty if the tool does not say.
func clusterOf(p *sources.Part) string {
	if p.Installation == nil {
		return ""
	}
	return strings.TrimSpace(p.Installation.Environment + " " + p.Installation.Context)
}

func ofLooseFiles(l *sources.Loader, parts []*sources.Part) (groups []Group) {
	files := make([]file, len(parts))
	for i, p := range parts {
		files[i] = file{path: p.Path, objects: p.Objects}
	}
	for _, set := range split(files) {
		g := Group{Name: l.Files.Show(set.path), qualifier: "manifests"}
		for _, i := range set.files {
			g.Parts = append(g.Parts, parts[i])
		}
		if first := g.Parts[0].Path; len(g.Parts) == 1 && l.IsNamed(first) {
			g.Name = l.Files.Show(first)
		}
		groups = append(groups, g)
	}
	return groups
}

// Join makes one group of all, but for variants, which are alternatives and stay apart.
func Join(groups []Group) (joined []Group) {
	all := Group{Name: "all"}
	var names []string
	for _, g := range groups {
		if g.isVariant {
			joined = append(joined, g)
			continue
		}
		all.Parts = append(all.Parts, g.Parts...)
		all.apps = append(all.apps, g.apps...)
		if g.Name != "" {
			names = append(names, g.Name)
		}
	}
	if len(names) == 1 {
		all.Name = names[0]
	}
	return append(joined, all)
}

// NameAndSort gives each group a name of its own, and sorts them by it.
func NameAndSort(groups []Group) {
	count := map[string]int{}
	for _, g := range groups {
		count[g.Name]++
	}
	taken := map[string]int{}
	for i := range groups {
		g := &groups[i]
		if count[g.Name] > 1 && g.qualifier != "" {
			g.Name += " (" + g.qualifier + ")"
		}
		taken[g.Name]++
		if taken[g.Name] > 1 && g.Name != "" {
			g.Name = fmt.Sprintf("%s #%d", g.Name, taken[g.Name])
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(a.Name, b.Name) })
}
