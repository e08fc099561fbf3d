package loader

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/follow"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/units"
)

// clustersOf describes a root's groups as environments, if they are whole clusters.
func (p *pipeline) clustersOf(root *follow.Root, groups []units.Group, found discover.Found) (clusters []Environment) {
	if !root.IsWhole() || slices.ContainsFunc(groups, func(g units.Group) bool { return g.Divided }) {
		return nil
	}
	rootSources := p.sourcesOf(root, found)
	groups = lists.Filter(groups, func(g units.Group) bool { return g.AffectsScheduling() })
	for _, g := range groups {
		cluster := Environment{Name: root.Name, Sources: slices.Clone(rootSources)}
		if len(groups) > 1 {
			cluster.Destination = g.Destination.String()
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

// sourcesOf names a root's folder, if that holds nothing else, and otherwise each of its parts.
func (p *pipeline) sourcesOf(root *follow.Root, found discover.Found) (list []Source) {
	show := p.loader.Files.Show
	if root.IsCluster || root.IsLoose() && !p.hasItemsInSubfolders(root.Path, found) {
		return []Source{{Path: show(root.Path)}}
	}
	for _, part := range root.Parts {
		source := Source{Path: show(part.Path)}
		if part.IsVariant() {
			source.Values = []string{show(part.Variant.Path)}
		}
		list = append(list, source)
	}
	return list
}

// hasItemsInSubfolders takes what was found apart from charts, and searches for those.
func (p *pipeline) hasItemsInSubfolders(dir string, found discover.Found) bool {
	charts := lists.Filter(p.loader.Finder.List(dir).Built, func(item discover.Item) bool { return item.TakesValues })
	return slices.ContainsFunc(slices.Concat(found.Files, found.Built, charts), func(item discover.Item) bool {
		return disk.Within(item.Path, dir) && filepath.Dir(item.Path) != dir
	})
}

// environmentsOf describes the environments that helmfiles declare. The default one says nothing of a cluster.
func (p *pipeline) environmentsOf(parts []*sources.Part) (clusters []Environment) {
	for _, part := range parts {
		if part.Installation == nil || part.Installation.Environment == "" || part.Label == "" {
			continue
		}
		cluster := Environment{Name: part.Label}
		source := Source{Path: p.loader.Files.Show(part.Path), Environment: part.Installation.Environment}
		if spansClusters := part.Label != source.Environment; spansClusters {
			cluster.Destination = part.Installation.Context
		}
		i := slices.IndexFunc(clusters, func(other Environment) bool { return other.Name == cluster.Name })
		if i < 0 {
			i = len(clusters)
			clusters = append(clusters, cluster)
		}
		clusters[i].Sources = append(clusters[i].Sources, source)
	}
	return clusters
}
