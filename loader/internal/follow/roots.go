package follow

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// Root is where following starts: a Flux cluster's folder, a folder of GitOps
// objects, or an overlay or chart of them, that nothing else deploys.
type Root struct {
	Name, Path string
	// IsCluster is set for a folder that describes one cluster, and all of which is deployed.
	IsCluster bool
	// Parts hold the GitOps objects that it starts with. There is at least one.
	Parts []*sources.Part
	// Apps are all below it, parents first.
	Apps []*App

	// mayLackValues is set for a chart whose values nobody has stated.
	mayLackValues bool
	// tops are the folders that its paths may start from.
	tops    []string
	objects *index
	seen    map[appKey]bool
}

// IsVariant reports whether the root is a chart with a values file that was found beside it.
func (r *Root) IsVariant() bool { return r.Parts[0].IsVariant() }

// IsLoose reports whether the root starts with plain files.
func (r *Root) IsLoose() bool { return r.Parts[0].Loose }

// IsWhole reports whether the root says what a cluster runs, and is more than some releases.
func (r *Root) IsWhole() bool {
	return r.IsCluster || slices.ContainsFunc(r.Apps, func(a *App) bool { return !a.Kind.IsRelease })
}

// dropUnfilled forgets an object of the root's own that led nowhere, if the root also deploys it itself.
// That copy is the one in the cluster, with its variables filled in and its patches applied.
func (r *Root) dropUnfilled() {
	isDeployed := map[finding.Object]bool{}
	for _, a := range r.Apps {
		isDeployed[a.Object.Ref] = isDeployed[a.Object.Ref] || a.origin.app != nil
	}
	r.Apps = slices.DeleteFunc(r.Apps, func(a *App) bool {
		return a.origin.app == nil && len(a.Sources)+len(a.Generated) == 0 && isDeployed[a.Object.Ref]
	})
}

// Inputs gives all the paths that some roots deploy.
func Inputs(roots []*Root) discover.Paths {
	inputs := discover.Paths{}
	for _, root := range roots {
		for _, a := range root.Apps {
			for _, p := range a.Parts {
				inputs.Add(p.Inputs)
			}
		}
	}
	return inputs
}

// likelyRoots picks the parts that no other names, which spares following the
// others twice. Of parts that name each other, it picks the first.
func (s *pass) likelyRoots(parts []*sources.Part) []*sources.Part {
	if len(parts) <= 1 {
		return parts
	}
	isNamed := map[*sources.Part]bool{}
	for _, p := range parts {
		for _, dir := range s.foldersDeployedBy(p) {
			inputs := s.loader.Finder.Inputs(dir)
			for _, other := range parts {
				if other != p && (other.IsClaimedBy(inputs) || disk.Within(other.Path, dir)) {
					isNamed[other] = true
				}
			}
		}
	}
	unnamed := lists.Filter(parts, func(p *sources.Part) bool { return !isNamed[p] })
	if len(unnamed) == 0 {
		return parts[:1]
	}
	return unnamed
}

// foldersDeployedBy resolves a part's objects as if it were a root, without loading anything.
func (s *pass) foldersDeployedBy(p *sources.Part) (dirs []string) {
	root := &Root{tops: s.topsAbove(p.Path), objects: newIndex()}
	for _, object := range p.Objects {
		kind := s.loader.KindOf(object)
		if kind == nil || !kind.DeploysFolders {
			continue
		}
		a := &App{Object: object, root: root, origin: origin{part: p}}
		for _, from := range kind.Resolve(object, s.widestContext(a)).Sources {
			dirs = append(dirs, from.Path)
		}
	}
	return dirs
}

// topsAbove gives the folders that the paths of an object at path may start from:
// its repository, the folders that were named, and the working folder.
func (s *pass) topsAbove(path string) (tops []string) {
	files := s.loader.Files
	repository, inRepository := files.Repository(path)
	if inRepository {
		tops = []string{repository}
	}
	for _, dir := range slices.Concat(s.loader.Named, []string{files.Base}) {
		isAboveRepository := inRepository && !disk.Within(dir, repository)
		if disk.Within(path, dir) && files.IsDir(dir) && !isAboveRepository {
			tops = append(tops, dir)
		}
	}
	return tops
}

// makeRoots makes one root of the parts in a cluster's folder, one of the plain files in any other
// folder, and one of each other part.
func (s *pass) makeRoots(parts []*sources.Part) (roots []*Root) {
	clusterFolders := s.clusterFolders(parts)
	sharedObjects := newIndex()
	for _, p := range parts {
		root := s.newRoot(p, clusterFolders[p])
		if s.Together {
			root.objects = sharedObjects
		}
		existing := slices.IndexFunc(roots, func(other *Root) bool {
			bothLoose := root.IsLoose() && other.IsLoose()
			return other.Name == root.Name && (root.IsCluster || bothLoose)
		})
		if existing >= 0 {
			roots[existing].Parts = append(roots[existing].Parts, p)
		} else {
			roots = append(roots, root)
		}
	}
	return roots
}

func (s *pass) newRoot(p *sources.Part, clusterFolder string) *Root {
	l := s.loader
	valuesAreStated := s.Together || len(s.Overrides.Chart.Values) > 0 || l.HoldsNamed(p.Path)
	root := &Root{
		Name:          l.UnitName(p),
		Path:          p.Path,
		Parts:         []*sources.Part{p},
		mayLackValues: p.IsVariant() || p.IsRelease() && !valuesAreStated,
		tops:          s.topsAbove(p.Path),
		objects:       newIndex(),
		seen:          map[appKey]bool{},
	}
	switch {
	case clusterFolder != "":
		root.IsCluster = true
		root.Path = clusterFolder
		root.Name = l.Files.Show(root.Path)
	case p.Loose && !l.IsStream(p.Path):
		root.Path = filepath.Dir(p.Path)
		root.Name = l.Files.Show(root.Path)
	}
	return root
}

// clusterFolders gives the folder of the cluster that each part lies in, if there is one. A folder
// that defines a GitOps object twice holds several clusters, and does not count.
func (s *pass) clusterFolders(parts []*sources.Part) map[*sources.Part]string {
	type definition struct {
		folder string
		object finding.Object
	}
	folders := map[*sources.Part]string{}
	defined := map[definition]bool{}
	holdsSeveral := discover.Paths{}
	for _, p := range parts {
		folder := s.loader.ClusterFolder(p)
		folders[p] = folder
		for _, object := range p.Objects {
			key := definition{folder: folder, object: object.Ref}
			if defined[key] && s.loader.KindOf(object) != nil {
				holdsSeveral[folder] = true
			}
			defined[key] = true
		}
	}
	maps.DeleteFunc(folders, func(_ *sources.Part, folder string) bool { return holdsSeveral[folder] })
	return folders
}

// withoutDeployed drops the roots that turned out to be deployed by another. Of roots that deploy
// each other, it keeps the first.
func withoutDeployed(roots []*Root) []*Root {
	inputs := map[*Root]discover.Paths{}
	for _, root := range roots {
		inputs[root] = Inputs([]*Root{root})
	}
	kept := roots
	for _, root := range slices.Backward(roots) {
		others := lists.Without(kept, root)
		isDeployed := func(p *sources.Part) bool {
			return slices.ContainsFunc(others, func(other *Root) bool { return p.IsClaimedBy(inputs[other]) })
		}
		if lists.All(root.Parts, isDeployed) {
			kept = others
		}
	}
	return kept
}

// withoutBrokenDefaults drops the root that a chart's default values give, if what
// that deploys does not load and a values file beside the chart gives another root.
func withoutBrokenDefaults(roots []*Root) (kept []*Root) {
	for _, root := range roots {
		isVariantOfIt := func(other *Root) bool { return other.Path == root.Path && other.IsVariant() }
		hasAlternative := !root.IsVariant() && slices.ContainsFunc(roots, isVariantOfIt)
		if !hasAlternative || !slices.ContainsFunc(root.Apps, isBroken) {
			kept = append(kept, root)
			continue
		}
		const reason = "it is checked with the values files beside it only, since what its defaults deploy does not load"
		root.Parts[0].Skip(root.Name, reason)
		root.Parts[0].Objects = nil
	}
	return kept
}

func isBroken(a *App) bool {
	lacksValues := func(skipped finding.Skipped) bool { return skipped.Gap == sources.UnknownValues }
	return slices.ContainsFunc(a.AllParts(), func(p *sources.Part) bool {
		return slices.ContainsFunc(p.Problems, sources.IsOwnError) || slices.ContainsFunc(p.Skipped, lacksValues)
	})
}
