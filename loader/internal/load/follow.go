package load

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// maxGenerations ends an app of apps that keeps making new ones.
const maxGenerations = 10

// app is a GitOps object, with the parts that it deploys from the repository.
type app struct {
	object *manifest.Object
	// declarer is the path of the first part that was seen to hold the object.
	declarer string
	gitops.App
	parts []*part
}

// follower loads what GitOps objects deploy, and what that deploys in turn.
type follower struct {
	*run
	with settings
	// known holds the apps by all that decides what they render.
	known map[string]*app
	// declares holds the apps that each part has objects for.
	declares map[*part][]*app
	// byKind holds every object loaded so far.
	byKind map[string][]*manifest.Object
}

// followGitOps returns the parts that no GitOps object names, and a group for
// each such object.
func (r *run) followGitOps(parts []*part, with settings) ([]*part, []group) {
	if !slices.ContainsFunc(parts, func(p *part) bool { return slices.ContainsFunc(p.Objects, gitops.Deploys) }) {
		return parts, nil
	}
	f := follower{r, with, map[string]*app{}, map[*part][]*app{}, map[string][]*manifest.Object{}}
	for generation, latest := 0, parts; len(latest) > 0; generation++ {
		latest = f.follow(latest, generation == maxGenerations)
	}
	live := f.live(parts)
	named := inputsOf(live)
	var groups []group
	for _, deployed := range live {
		ref := deployed.object.Ref
		groups = append(groups, group{name: ref.Kind + "/" + ref.Name, qualifier: r.files.Show(deployed.declarer), parts: deployed.parts})
	}
	return slices.DeleteFunc(parts, func(p *part) bool { return named[p.path] }), groups
}

// follow loads the apps that some parts declare, and returns the new parts.
func (f *follower) follow(parts []*part, last bool) []*part {
	for _, p := range parts {
		for _, object := range p.Objects {
			f.byKind[object.Ref.Kind] = append(f.byKind[object.Ref.Kind], object)
		}
	}
	var owners []*app
	var tasks []func() *part
	for _, p := range parts {
		for _, object := range p.Objects {
			if !gitops.Deploys(object) {
				continue
			}
			declared, isNew := f.resolve(p, object, last)
			for _, source := range declared.Sources {
				if isNew {
					owners, tasks = append(owners, declared), append(tasks, func() *part { return f.deploy(declared, source, p) })
				}
			}
		}
	}
	loaded := f.progress.render(tasks)
	for i, p := range loaded {
		owners[i].parts = append(owners[i].parts, p)
	}
	return loaded
}

// resolve reads a GitOps object, and tells its part what cannot be followed.
func (f *follower) resolve(p *part, object *manifest.Object, last bool) (declared *app, isNew bool) {
	context := gitops.Context{Files: f.files.FS, Roots: f.roots(p.path), Objects: func(kind, name string) []*manifest.Object {
		namesakes := slices.DeleteFunc(slices.Clone(f.byKind[kind]), func(other *manifest.Object) bool { return name != "" && other.Ref.Name != name })
		return nearestFirst(namesakes, p, object)
	}}
	declared = &app{object: object, declarer: p.path, App: gitops.Resolve(object, context)}
	if last {
		declared.App = gitops.App{Gaps: []string{"it is nested too deep in other GitOps objects"}}
	}
	declared.Sources = slices.DeleteFunc(declared.Sources, func(source gitops.Source) bool {
		return len(declared.Faults) > 0 || f.finder.Excluded(source.Path)
	})
	for _, gap := range declared.Gaps {
		p.Skipped = append(p.Skipped, finding.Skipped{Path: object.Origin.File(), Reason: object.Ref.String() + ": " + gap, Object: object.Ref})
	}
	for _, fault := range declared.Faults {
		p.Problems = append(p.Problems, finding.Finding{
			Rule: finding.LoadError, Severity: finding.Error, Message: fault.Message, Remedy: fault.Remedy,
			Object: object.Ref, Location: trace.Of(object).Trace(fault.Field).Location,
		})
	}
	if len(declared.Sources) == 0 {
		p.Incomplete = true
		return declared, false
	}
	identity, _ := json.Marshal(declared.Sources) // It holds only text.
	key := object.Ref.String() + string(identity)
	if isNew = f.known[key] == nil; isNew {
		f.known[key] = declared
	}
	f.declares[p] = append(f.declares[p], f.known[key])
	return f.known[key], isNew
}

// roots gives the folders that the paths of an object at path may start from:
// its repository, the folders that were named, and the working folder.
func (f *follower) roots(path string) []string {
	top, inRepository := f.files.Repository(path)
	var roots []string
	if inRepository {
		roots = []string{top}
	}
	for _, dir := range append(slices.Clone(f.named), f.files.Base) {
		if disk.Within(path, dir) && f.files.IsDir(dir) && (!inRepository || disk.Within(dir, top)) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// nearestFirst sorts objects: those of the part, then the others by
// how much of their file's path they share with the object's.
func nearestFirst(objects []*manifest.Object, p *part, object *manifest.Object) []*manifest.Object {
	own := object.Origin.File()
	closeness := func(other *manifest.Object) int {
		if slices.Contains(p.Objects, other) {
			return len(own) + 1
		}
		shared := len(own)
		for !strings.HasPrefix(other.Origin.File(), own[:shared]) {
			shared--
		}
		return shared
	}
	slices.SortStableFunc(objects, func(a, b *manifest.Object) int { return closeness(b) - closeness(a) })
	return objects
}

// live picks the apps that count. One that is declared in a part which another
// app deploys gives way to the copy which that app rendered, unless it is that
// very app, as in a cluster that manages itself.
func (f *follower) live(found []*part) []*app {
	var live []*app
	named := inputsOf(slices.Collect(maps.Values(f.known)))
	for _, p := range found {
		if !named[p.path] {
			live = f.reach(live, f.declares[p])
		}
	}
	for _, selfManagedOnly := range []bool{true, false} {
		for _, p := range found {
			if len(f.declares[p]) == 0 || !named[p.path] || inputsOf(live)[p.path] {
				continue
			}
			if !selfManagedOnly || inputsOf(f.reach(nil, f.declares[p]))[p.path] {
				live = f.reach(live, f.declares[p])
			}
		}
	}
	return live
}

// reach adds some apps to a list, with all that they declare in turn.
func (f *follower) reach(list, apps []*app) []*app {
	for _, next := range apps {
		if !slices.Contains(list, next) {
			list = append(list, next)
			for _, p := range next.parts {
				list = f.reach(list, f.declares[p])
			}
		}
	}
	return list
}

func inputsOf(apps []*app) discover.Paths {
	inputs := discover.Paths{}
	for _, deployed := range apps {
		for _, p := range deployed.parts {
			inputs.Add(p.inputs)
		}
	}
	return inputs
}
