package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
)

// isWhole reports whether a root says what a cluster runs, and is more than some releases.
func (t *root) isWhole() bool {
	return t.isCluster || slices.ContainsFunc(t.apps, func(a *app) bool { return a.object.Ref.Kind != "HelmRelease" })
}

// clusterAt names the cluster that a root reaches by a destination, or leaves it open.
func (t *root) clusterAt(destination gitops.Destination) string {
	switch {
	case destination != gitops.Destination{}:
		return "destination " + destination.String()
	case t.isCluster:
		return "folder " + t.name
	case t.isWhole():
		return "the cluster of the GitOps tool"
	}
	return ""
}

// setApart keeps what Flux or Argo CD does not deploy off their clusters, unless it was named.
func (r *run) setApart(groups []group) {
	for i, g := range groups {
		if !slices.ContainsFunc(g.parts, func(p *part) bool { return slices.Contains(r.named, p.path) }) {
			groups[i].cluster = "not deployed"
		}
	}
}

// dependenciesOf finds the repository's own charts that stand in for a remote dependency.
func dependenciesOf(groups []group) discover.Paths {
	dependencies := discover.Paths{}
	for _, g := range groups {
		for _, p := range g.parts {
			for _, sibling := range p.siblings {
				dependencies[sibling.Path] = true
			}
		}
	}
	return dependencies
}

func (r *run) deploymentOf(g group, dependencies discover.Paths) manifest.Deployment {
	deployment := manifest.Deployment{Cluster: g.cluster}
	for _, p := range g.parts {
		deployment.Bases = append(deployment.Bases, r.basesOf(p)...)
		if p.variant != "" && disk.Within(p.variant, filepath.Join(p.path, "ci")) {
			deployment.Undeployed = "its values are those of the chart's tests"
		}
	}
	slices.Sort(deployment.Bases)
	deployment.Bases = slices.Compact(deployment.Bases)
	if only := g.parts[0]; len(g.parts) == 1 && only.release != "" && g.name == r.unitName(only) {
		deployment.Chart = r.chartName(only)
		if dependencies[only.path] && !slices.Contains(r.named, only.path) {
			deployment.Undeployed = "other charts depend on it"
		}
	}
	return deployment
}

// basesOf leaves out what only helps to make pods, such as a component or a subchart,
// since different applications share those.
func (r *run) basesOf(p *part) (bases []string) {
	if p.release != "" {
		bases = append(bases, "chart "+r.chartName(p))
	}
	for _, object := range p.Objects {
		if !object.MakesPods() && !gitops.Deploys(object) {
			continue
		}
		file := object.Origin.File()
		if p.release == "" || strings.HasPrefix(file, r.files.Show(filepath.Join(p.path, "templates"))) {
			bases = append(bases, "file "+file)
		}
		// Such a file may be the overlay's own, which stands in for a remote base.
		if p.release == "" && len(p.uses) > 0 {
			bases = append(bases, "remote "+p.uses[0].Key().Name()+" "+object.Ref.Name)
		}
	}
	return bases
}

func (r *run) chartName(p *part) string {
	return cmp.Or(r.finder.Outline(p.path).Name, strings.TrimSuffix(filepath.Base(p.path), ".tgz"))
}
