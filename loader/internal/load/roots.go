package load

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
)

// root is where following starts: a Flux cluster's folder, a folder of GitOps
// objects, or an overlay or chart of them, that nothing else deploys.
type root struct {
	name, path string
	// isCluster is set for the folder of a Flux cluster, all of which is deployed.
	isCluster bool
	// mayLackValues is set for a chart whose values nobody has stated.
	mayLackValues bool
	// tops are the folders that its paths may start from.
	tops  []string
	parts []*part
	// apps are all below it, parents first.
	apps    []*app
	objects objects
	seen    map[string]bool
}

// isAssumed reports whether the root is a chart with values that may be one layer of several.
func (t *root) isAssumed() bool { return t.parts[0].variant != "" }

// take returns an app for each GitOps object that is new below the root.
func (t *root) take(declarer *part, list []*manifest.Object, parent *app) (apps []*app) {
	t.objects.add(list)
	for _, object := range list {
		if !gitops.Deploys(object) {
			continue
		}
		declared := &app{object: object, root: t, parent: parent, declarer: declarer, overridden: declarer.overridden}
		if parent != nil {
			declared.Destination = parent.Destination
			declared.overridden = declarer.overridden || parent.overridden
		}
		// A root that manages itself comes up again.
		if key := fmt.Sprint(object.Ref, object.Digest(), declared.Destination); !t.seen[key] {
			apps = append(apps, declared)
			t.seen[key] = true
		}
	}
	return apps
}

func inputsOf(roots []*root) discover.Paths {
	inputs := discover.Paths{}
	for _, top := range roots {
		for _, deployed := range top.apps {
			for _, p := range deployed.parts {
				inputs.Add(p.inputs)
			}
		}
	}
	return inputs
}

// followAll gives the roots among some parts, with all that they deploy. A part
// that another root deploys gives way to the copy which that one rendered.
func (f *follower) followAll(parts []*part) (roots []*root) {
	pending := slices.DeleteFunc(slices.Clone(parts), not((*part).declares))
	f.found = objects{}
	for _, p := range parts {
		if len(pending) > 0 && (p.release == "" || f.together) {
			f.found.add(p.Objects)
		}
	}
	for {
		deployed := inputsOf(roots)
		next := f.likelyRoots(slices.DeleteFunc(slices.Clone(pending), func(p *part) bool { return p.isIn(deployed) }))
		if len(next) == 0 {
			return f.withoutBrokenDefaults(roots)
		}
		pending = slices.DeleteFunc(pending, func(p *part) bool { return slices.Contains(next, p) })
		added := f.gather(next)
		f.follow(added)
		roots = withoutDeployed(append(roots, added...))
	}
}

// withoutDeployed drops the roots that turned out to be deployed by another.
func withoutDeployed(roots []*root) []*root {
	inputs := map[*root]discover.Paths{}
	for _, top := range roots {
		inputs[top] = inputsOf([]*root{top})
	}
	for _, top := range slices.Backward(slices.Clone(roots)) {
		if !slices.ContainsFunc(top.parts, func(p *part) bool {
			return !slices.ContainsFunc(roots, func(other *root) bool { return other != top && p.isIn(inputs[other]) })
		}) {
			roots = slices.DeleteFunc(roots, func(other *root) bool { return other == top })
		}
	}
	return roots
}

// withoutBrokenDefaults drops the root that a chart's default values give, if what
// that declares does not load and a values file beside the chart gives another.
func (f *follower) withoutBrokenDefaults(roots []*root) []*root {
	isBroken := func(p *part) bool {
		return slices.ContainsFunc(p.Problems, func(failure finding.Finding) bool {
			return failure.Rule == finding.LoadError && failure.SharedCause == ""
		}) || slices.ContainsFunc(p.Skipped, func(skipped finding.Skipped) bool { return skipped.Gap == unknownLayers })
	}
	return slices.DeleteFunc(slices.Clone(roots), func(top *root) bool {
		hasVariant := slices.ContainsFunc(
			roots,
			func(other *root) bool { return other.path == top.path && other.isAssumed() },
		)
		if top.isAssumed() || !hasVariant ||
			!slices.ContainsFunc(
				top.apps,
				func(a *app) bool { return isBroken(a.notes) || slices.ContainsFunc(a.parts, isBroken) },
			) {
			return false
		}
		top.parts[0].skip(
			top.name,
			"it is checked with the values files beside it only, since what its defaults deploy does not load",
		)
		top.parts[0].Objects = nil
		return true
	})
}

// likelyRoots picks the parts that no other names, which spares following the
// others twice. Of parts that name each other, it picks the first.
func (f *follower) likelyRoots(parts []*part) []*part {
	named := map[*part]bool{}
	for _, p := range parts {
		trial := &app{root: &root{tops: f.tops(p.path)}, declarer: p}
		for _, trial.object = range p.Objects {
			if kind := trial.object.Ref.Kind; len(parts) == 1 || !gitops.Deploys(trial.object) ||
				kind != "Kustomization" && kind != "Application" {
				continue
			}
			for _, from := range gitops.Resolve(trial.object, f.context(trial, true)).Sources {
				inputs := f.finder.Inputs(from.Path)
				for _, other := range parts {
					named[other] = named[other] ||
						other != p && (other.isIn(inputs) || disk.Within(other.path, from.Path))
				}
			}
		}
	}
	if unnamed := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return named[p] }); len(unnamed) > 0 {
		return unnamed
	}
	return parts[:min(1, len(parts))]
}

// gather makes roots of parts.
func (f *follower) gather(parts []*part) (roots []*root) {
	folders := map[*part]string{}
	defined := map[string]map[finding.Object]bool{}
	mixed := discover.Paths{}
	for _, p := range parts {
		folder := f.clusterFolder(p)
		folders[p] = folder
		if defined[folder] == nil {
			defined[folder] = map[finding.Object]bool{}
		}
		for _, object := range p.Objects {
			// A folder that defines an object twice holds several clusters.
			mixed[folder] = mixed[folder] || defined[folder][object.Ref] && gitops.Deploys(object)
			defined[folder][object.Ref] = true
		}
	}
	shared := objects{}
	for _, p := range parts {
		top := &root{
			name:    f.unitName(p),
			path:    p.path,
			tops:    f.tops(p.path),
			objects: objects{},
			seen:    map[string]bool{},
		}
		if folder := folders[p]; folder != "" && !mixed[folder] {
			top.name = f.files.Show(folder)
			top.path = folder
			top.isCluster = true
		} else if p.plain && !f.isStream(p.path) {
			top.path = filepath.Dir(p.path)
			top.name = f.files.Show(top.path)
		}
		top.mayLackValues = p.variant != "" ||
			p.release != "" && !f.together && len(f.with.chart.Values) == 0 && !f.isNamed(p.path)
		if f.together {
			top.objects = shared
		}
		at := slices.IndexFunc(roots, func(other *root) bool {
			return other.name == top.name && (top.isCluster || p.plain && other.parts[0].plain)
		})
		if at < 0 {
			at, roots = len(roots), append(roots, top)
		}
		roots[at].parts = append(roots[at].parts, p)
	}
	return roots
}

// clusterFolder gives that of the Flux cluster that a part lies in, or "": the one
// that Flux was bootstrapped in, or else the one in a folder named clusters.
func (f *follower) clusterFolder(p *part) (folder string) {
	if p.release != "" ||
		!slices.ContainsFunc(
			p.Objects,
			func(object *manifest.Object) bool { return strings.HasSuffix(object.Ref.Group, ".toolkit.fluxcd.io") },
		) {
		return ""
	}
	top, _ := f.files.Repository(p.path)
	for dir := range disk.Upward(p.path) {
		switch {
		case f.files.IsFile(filepath.Join(dir, "flux-system", "gotk-sync.yaml")) && (dir != top || disk.Within(p.path, filepath.Join(dir, "flux-system"))):
			return dir
		case dir == top:
			return folder
		case folder == "" && filepath.Base(filepath.Dir(dir)) == "clusters" && f.files.IsDir(dir) && filepath.Dir(dir) != top:
			folder = dir
		}
	}
	return folder
}
