package units

import (
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/follow"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// OfRoot makes a group of what a root sends to each destination. The root's own parts join the
// cluster that it runs in, and the rest of the parts are returned.
func OfRoot(root *follow.Root, parts []*sources.Part) (groups []Group, rest []*sources.Part) {
	own, rest := takeOwnParts(root, parts)
	var local gitops.Destination
	destinations := []gitops.Destination{local}
	appsTo := map[gitops.Destination][]*follow.App{}
	for _, a := range root.Apps {
		destinations = append(destinations, a.Destination)
		appsTo[a.Destination] = append(appsTo[a.Destination], a)
	}
	for _, destination := range lists.Union(destinations) {
		g := Group{
			Name:        root.Name,
			Cluster:     clusterAt(root, destination),
			Destination: destination,
			isVariant:   root.IsVariant(),
		}
		if destination == local {
			g.Parts = own
		} else {
			g.Name += "@" + destination.String()
		}
		groups = append(groups, fill(root, g, appsTo[destination])...)
	}
	return groups, rest
}

// takeOwnParts leaves a root's plain files with the other plain files, unless it is a cluster's folder.
func takeOwnParts(root *follow.Root, parts []*sources.Part) (own, rest []*sources.Part) {
	isIncomplete := slices.ContainsFunc(root.Apps, func(a *follow.App) bool { return a.Notes.Incomplete })
	for _, p := range parts {
		isOfRoot := slices.Contains(root.Parts, p)
		inClusterFolder := root.IsCluster && p.Path != "" && disk.Within(p.Path, root.Path)
		isRenderedRoot := isOfRoot && !p.Loose
		if isRenderedRoot || inClusterFolder && !p.IsRelease() {
			own = append(own, p)
			continue
		}
		if isOfRoot && isIncomplete {
			p.Incomplete = true
		}
		rest = append(rest, p)
	}
	return own, rest
}

// clusterAt names the cluster that a root reaches by a destination, or leaves it open.
func clusterAt(root *follow.Root, destination gitops.Destination) string {
	switch {
	case destination != gitops.Destination{}:
		return "destination " + destination.String()
	case root.IsCluster:
		return "folder " + root.Name
	case root.IsWhole():
		return "the cluster of the GitOps tool"
	}
	return ""
}

// fill adds apps to a group. Those that define a workload differently from an earlier one cannot
// share a cluster with it, and get groups of their own.
func fill(root *follow.Root, g Group, apps []*follow.App) []Group {
	var others []Group
	for {
		earlier, later := firstClash(apps)
		if later == nil {
			break
		}
		branch := branchingPoint(earlier, later)
		isInBranch := func(a *follow.App) bool { return slices.Contains(a.Ancestry(), branch) }
		own := Group{
			Name:      branch.Name(),
			Cluster:   g.Cluster,
			Divided:   true,
			qualifier: branch.Object.Origin.File(),
			isVariant: g.isVariant,
		}
		others = append(others, fill(root, own, lists.Filter(apps, isInBranch))...)
		apps = slices.DeleteFunc(apps, isInBranch)
		g.Divided = true
	}
	// A file with a single GitOps object is better known by that object than by its folder.
	isOnlyApp := len(apps) == 1 && len(root.Apps) == 1
	if isOnlyApp && root.IsLoose() && !g.AffectsScheduling() {
		g.Name = apps[0].Name()
		g.qualifier = root.Name
	}
	for _, a := range apps {
		g.AddApp(a)
	}
	return append([]Group{g}, others...)
}

// branchingPoint gives the topmost app of later's ancestry that is not in that of earlier.
func branchingPoint(earlier, later *follow.App) *follow.App {
	common := earlier.Ancestry()
	for _, a := range later.Ancestry() {
		if !slices.Contains(common, a) {
			return a
		}
	}
	return later
}

// firstClash finds two apps that define a namespaced object differently. Parents come first.
func firstClash(apps []*follow.App) (earlier, later *follow.App) {
	type definition struct {
		app    *follow.App
		object *manifest.Object
	}
	defined := map[finding.Object]definition{}
	for _, a := range apps {
		for _, p := range a.Parts {
			for _, object := range p.Objects {
				if object.Value == nil || object.Ref.Namespace == "" {
					continue
				}
				first, seen := defined[object.Ref]
				if !seen {
					defined[object.Ref] = definition{app: a, object: object}
				} else if first.app != a && first.object.Digest() != object.Digest() {
					return first.app, a
				}
			}
		}
	}
	return nil, nil
}
