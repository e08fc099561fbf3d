package load

import (
	"crypto/sha256"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
)

// groups makes a unit of what a root sends to each destination. It takes the root's
// own parts out of the loose ones, unless they are plain files among others.
func (t *root) groups(loose []*part) (groups []group, rest []*part) {
	var own []*part
	incomplete := slices.ContainsFunc(t.apps, func(a *app) bool { return a.notes.Incomplete })
	for _, p := range loose {
		isOwn := slices.Contains(t.parts, p)
		if isOwn && !p.plain || t.isCluster && p.path != "" && p.release == "" && disk.Within(p.path, t.path) {
			own = append(own, p)
		} else {
			rest = append(rest, p)
			p.Incomplete = p.Incomplete || isOwn && incomplete
		}
	}
	byDestination := map[gitops.Destination][]*app{}
	destinations := []gitops.Destination{{}}
	for _, a := range t.apps {
		if !slices.Contains(destinations, a.Destination) {
			destinations = append(destinations, a.Destination)
		}
		byDestination[a.Destination] = append(byDestination[a.Destination], a)
	}
	for i, destination := range destinations {
		g := group{name: t.name, destination: destination, assumed: t.isAssumed(), cluster: t.clusterAt(destination)}
		if i == 0 {
			g.parts = own
		} else {
			g.name += "@" + destination.String()
		}
		groups = append(groups, t.apart(g, byDestination[destination])...)
	}
	return groups, rest
}

// apart fills a group with apps, but for those that define a workload differently
// from an earlier one. These cannot share a cluster, and get groups of their own.
func (t *root) apart(g group, apps []*app) []group {
	var others []group
	for earlier, later := clash(apps); later != nil; earlier, later = clash(apps) {
		ancestry := later.ancestry()
		branch := ancestry[slices.IndexFunc(ancestry, func(a *app) bool { return !slices.Contains(earlier.ancestry(), a) })]
		isBelow := func(a *app) bool { return slices.Contains(a.ancestry(), branch) }
		own := group{
			name:      branch.name(),
			qualifier: branch.object.Origin.File(),
			assumed:   g.assumed,
			divided:   true,
			cluster:   g.cluster,
		}
		others = append(others, t.apart(own, slices.DeleteFunc(slices.Clone(apps), not(isBelow)))...)
		apps = slices.DeleteFunc(apps, isBelow)
		g.divided = true
	}
	if len(apps) == 1 && len(t.apps) == 1 && t.parts[0].plain && !slices.ContainsFunc(g.parts, (*part).matters) {
		g.name, g.qualifier = apps[0].name(), t.name
	}
	for _, a := range apps {
		g.parts = append(append(g.parts, a.notes), a.parts...)
	}
	return append([]group{g}, others...)
}

// clash finds two apps that define an object differently. Parents come first.
func clash(apps []*app) (earlier, later *app) {
	type definition struct {
		owner  *app
		digest func() [sha256.Size]byte
	}
	defined := map[finding.Object]definition{}
	for _, a := range apps {
		for _, p := range a.parts {
			for _, object := range p.Objects {
				first, seen := defined[object.Ref]
				switch {
				case object.Value == nil || object.Ref.Namespace == "":
				case !seen:
					defined[object.Ref] = definition{a, object.Digest}
				case first.owner != a && first.digest() != object.Digest():
					return first.owner, a
				}
			}
		}
	}
	return nil, nil
}

// clustersOf describes a root's groups as environments, if they are whole clusters.
func (r *run) clustersOf(t *root, groups []group, found discover.Found) (clusters []Environment) {
	if !t.isWhole() || slices.ContainsFunc(groups, func(g group) bool { return g.divided }) {
		return nil
	}
	var sources []Source
	for _, p := range t.parts {
		source := Source{Path: r.files.Show(p.path)}
		if p.variant != "" {
			source.Values = []string{r.files.Show(p.variant)}
		}
		sources = append(sources, source)
	}
	isOther := func(path string) bool {
		return disk.Within(path, t.path) && filepath.Dir(path) != t.path
	}
	if t.isCluster ||
		t.parts[0].plain &&
			!slices.ContainsFunc(slices.Concat(found.Files, found.Overlays, r.finder.List(t.path).Charts), isOther) {
		sources = []Source{{Path: r.files.Show(t.path)}}
	}
	groups = slices.DeleteFunc(
		slices.Clone(groups),
		func(g group) bool { return !slices.ContainsFunc(g.parts, (*part).matters) },
	)
	for _, g := range groups {
		cluster := Environment{Name: t.name, Sources: sources}
		if len(groups) > 1 {
			cluster.Destination = g.destination.String()
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}
