package load

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// objects are kept by kind.
type objects map[string][]*manifest.Object

func (o objects) add(list []*manifest.Object) {
	for _, object := range list {
		o[object.Ref.Kind] = append(o[object.Ref.Kind], object)
	}
}

// named gives those of a name, or all of the kind, the nearest to an app first.
func (o objects) named(kind, name string, near *app) []*manifest.Object {
	var namesakes []*manifest.Object
	for _, object := range o[kind] {
		if name == "" || object.Ref.Name == name {
			namesakes = append(namesakes, object)
		}
	}
	if name == "" {
		return namesakes
	}
	return nearestFirst(namesakes, near.declarer, near.object)
}

// context shows an app the objects below its own root. At its last reading it
// also sees what was found elsewhere, and the sources of its whole repository.
func (f *follower) context(a *app, last bool) gitops.Context {
	return gitops.Context{
		Files:   f.files,
		Roots:   a.root.tops,
		Remotes: f.options.Remotes,
		Fill:    f.fill,
		Objects: func(kind, name string) []*manifest.Object {
			visible := a.root.objects.named(kind, name, a)
			if last || name == "" {
				visible = append(visible, f.found.named(kind, name, a)...)
			}
			if last && len(a.root.tops) > 0 && (strings.HasSuffix(kind, "Repository") || kind == "HelmChart") {
				visible = append(visible, f.sourcesIn(a.root.tops[0]).named(kind, name, a)...)
			}
			return visible
		},
	}
}

// sourcesIn reads the source objects of Flux in a repository, of which only a part may be checked.
func (r *run) sourcesIn(top string) objects {
	load, _ := r.fluxSources.LoadOrStore(top, sync.OnceValue(func() objects {
		files := slices.DeleteFunc(
			r.finder.List(top).Files,
			func(file string) bool { return !r.finder.Mentions(file, []string{"source.toolkit.fluxcd.io/"}) },
		)
		found := objects{}
		for _, p := range r.readFiles(files, "") {
			found.add(p.Objects)
		}
		return found
	}))
	return load.(func() objects)()
}

func (r *run) fill(request fill.Request) ([]string, error) {
	result := r.options.Runner.Run(render.Job{Files: r.files.FS, Fill: &request})
	if result.Problem != nil {
		return nil, errors.New(result.Problem.Message)
	}
	return result.Filled, nil
}

// tops gives the folders that the paths of an object at path may start from:
// its repository, the folders that were named, and the working folder.
func (f *follower) tops(path string) []string {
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
