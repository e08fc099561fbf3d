package follow

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// index finds objects by kind and name.
type index struct {
	byKind  map[string][]*manifest.Object
	origins map[*manifest.Object]origin
}

func newIndex() *index {
	return &index{byKind: map[string][]*manifest.Object{}, origins: map[*manifest.Object]origin{}}
}

func (x *index) add(objects []*manifest.Object, from origin) {
	for _, object := range objects {
		x.byKind[object.Ref.Kind] = append(x.byKind[object.Ref.Kind], object)
		x.origins[object] = from
	}
}

// find gives the objects of a name, the nearest to an app first. An empty name gives all of the kind.
func (x *index) find(kind, name string, near *App) []*manifest.Object {
	if name == "" {
		return slices.Clone(x.byKind[kind])
	}
	found := lists.Filter(x.byKind[kind], func(object *manifest.Object) bool { return object.Ref.Name == name })
	slices.SortStableFunc(found, func(a, b *manifest.Object) int { return near.closeness(b) - near.closeness(a) })
	return found
}

// closeness is highest for an object of the same part. For any other it is the length of what
// the paths of their files have in common.
func (a *App) closeness(other *manifest.Object) int {
	own := a.Object.Origin.File()
	if slices.Contains(a.origin.part.Objects, other) {
		return len(own) + 1
	}
	shared := len(own)
	for !strings.HasPrefix(other.Origin.File(), own[:shared]) {
		shared--
	}
	return shared
}

// context shows an app the objects below its own root. A list of a whole kind, such as the Secrets
// of clusters, also has the objects that were found elsewhere.
func (s *pass) context(a *App) gitops.Context {
	return gitops.Context{
		Files:     s.loader.Files,
		Roots:     a.root.tops,
		Remotes:   s.loader.Remotes,
		Addresses: &s.loader.Addresses,
		Runner:    s.loader.Runner,
		Objects: func(kind, name string) []*manifest.Object {
			if name == "" {
				return s.findAnywhere(kind, name, a)
			}
			return a.root.objects.find(kind, name, a)
		},
	}
}

// widestContext is for an app that can wait no longer. It shows all objects that were found, and
// lets the app search its whole repository.
func (s *pass) widestContext(a *App) gitops.Context {
	context := s.context(a)
	context.Objects = func(kind, name string) []*manifest.Object { return s.findAnywhere(kind, name, a) }
	if len(a.root.tops) > 0 {
		context.Search = func(marker, kind, name string) []*manifest.Object {
			return s.search(search{top: a.root.tops[0], marker: marker}).find(kind, name, a)
		}
	}
	return context
}

func (s *pass) findAnywhere(kind, name string, near *App) []*manifest.Object {
	return append(near.root.objects.find(kind, name, near), s.found.find(kind, name, near)...)
}

// originOf gives the origin of an object that a context has shown.
func (s *pass) originOf(object *manifest.Object, root *Root) origin {
	for _, objects := range []*index{root.objects, s.found} {
		if from, known := objects.origins[object]; known {
			return from
		}
	}
	// It was found by a search, which reads only plain files.
	return origin{part: &sources.Part{Path: s.loader.Files.Abs(object.Origin.File()), Loose: true}}
}

// search asks for the objects in those plain files below top that mention a marker.
type search struct{ top, marker string }

func (f *Follower) search(wanted search) *index {
	return f.searches.Get(wanted, func() *index {
		finder := f.loader.Finder
		hasMarker := func(file discover.Item) bool { return finder.Mentions(file.Path, wanted.marker) }
		files := lists.Filter(finder.List(wanted.top).Files, hasMarker)
		objects := newIndex()
		for _, p := range f.loader.ReadAll(files, sources.Settings{}) {
			objects.add(p.Objects, origin{part: p})
		}
		return objects
	})
}
