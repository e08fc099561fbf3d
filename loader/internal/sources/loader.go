package sources

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Options are what a Loader works with.
type Options struct {
	// Table is that of this package, unless a test adds to it.
	Table   []Source
	Files   disk.FS
	Exclude []string
	Remotes remote.Store
	Runner  render.Runner
	// Decoded and Progress may be nil.
	Decoded   *manifest.Memo
	Progress  func(done, total int)
	Workloads []manifest.WorkloadMapping
}

// Loader is what the sources share during one load. Its methods are safe for concurrent use.
type Loader struct {
	Files   *trace.Files
	Finder  *discover.Finder
	Remotes remote.Store
	Runner  render.Runner
	// Named holds the paths that were asked for, by the command line or by an environment.
	Named []string
	// Addresses is that of gitops.Context.
	Addresses parallel.Memo[string, []string]

	// ctx ends the load early. The parts are then incomplete, and must not be used.
	ctx         context.Context
	decoded     *manifest.Memo
	workloads   []manifest.WorkloadMapping
	progress    progress
	controllers []Controller
	kinds       map[groupKind]*Kind
	markers     []string
	// partsBuiltFrom counts, for each file, the parts in the final units that are built from it.
	partsBuiltFrom map[string]int
	// definedAPIs holds those of each repository, by its top.
	definedAPIs   parallel.Memo[string, []string]
	usedValues    atomic.Bool
	usedVariables atomic.Bool
}

type groupKind struct{ group, kind string }

// NewLoader returns an error for a glob to exclude that is not valid.
func NewLoader(ctx context.Context, options Options) (*Loader, error) {
	l := &Loader{
		Files:          &trace.Files{FS: options.Files},
		Remotes:        options.Remotes,
		Runner:         options.Runner,
		ctx:            ctx,
		decoded:        options.Decoded,
		workloads:      options.Workloads,
		progress:       progress{report: options.Progress},
		kinds:          map[groupKind]*Kind{},
		partsBuiltFrom: map[string]int{},
	}
	search := discover.Options{Files: options.Files, Exclude: options.Exclude, Cache: options.Remotes.Cache}
	for _, format := range options.Table {
		search.Formats = append(search.Formats, format)
		controller := format.Controller()
		l.controllers = append(l.controllers, controller)
		l.markers = append(l.markers, controller.Markers...)
		for _, kind := range controller.Kinds {
			l.kinds[groupKind{kind.Group, kind.Name}] = &kind
		}
	}
	var err error
	l.Finder, err = discover.NewFinder(ctx, search)
	return l, err
}

// Load has the source of an item read or render it.
func (l *Loader) Load(item discover.Item, with Settings) []*Part {
	if l.ctx.Err() != nil {
		return nil
	}
	parts := item.Format.(Source).Load(l, item, with)
	for _, p := range parts {
		p.Loose = item.Loose
	}
	return parts
}

// ReadAll loads items that need no rendering, side by side. It leaves out the files that have
// nothing to do with Kubernetes.
func (l *Loader) ReadAll(items []discover.Item, with Settings) []*Part {
	parts := make([][]*Part, len(items))
	parallel.Each(len(items), nil, func(i int) { parts[i] = l.Load(items[i], with) })
	return slices.DeleteFunc(slices.Concat(parts...), (*Part).isEmpty)
}

// Variants lists those of the item at a path, if there is one.
func (l *Loader) Variants(path string) []Variant {
	item, recognized := l.Finder.ItemAt(path)
	if !recognized {
		return nil
	}
	return item.Format.(Source).Variants(l.Files.FS, path)
}

// KindOf returns nil unless the object deploys others.
func (l *Loader) KindOf(object *manifest.Object) *Kind {
	return l.kinds[groupKind{object.Ref.Group, object.Ref.Kind}]
}

// Deploys reports whether a part has an object that deploys others.
func (l *Loader) Deploys(p *Part) bool {
	return slices.ContainsFunc(p.Objects, func(object *manifest.Object) bool { return l.KindOf(object) != nil })
}

// MentionsController reports whether the text that a path is built from names the API of a Controller.
func (l *Loader) MentionsController(path string) bool { return l.Finder.Mentions(path, l.markers...) }

// MayDeploy reports, without rendering it, whether a chart may give an object that deploys others.
// An archive cannot be searched, so it always may.
func (l *Loader) MayDeploy(path string) bool {
	return !l.Files.IsDir(path) || l.MentionsController(path)
}

// ClusterFolder gives the folder around a part that a Controller takes for one whole cluster, or "".
func (l *Loader) ClusterFolder(p *Part) string {
	for _, controller := range l.controllers {
		if controller.ClusterFolder == nil {
			continue
		}
		if folder := controller.ClusterFolder(l.Files.FS, p); folder != "" {
			return folder
		}
	}
	return ""
}

// IsNamed reports whether this very path was asked for.
func (l *Loader) IsNamed(path string) bool { return slices.Contains(l.Named, path) }

// HoldsNamed reports whether a folder, or something in it, was asked for.
func (l *Loader) HoldsNamed(dir string) bool {
	return slices.ContainsFunc(l.Named, func(path string) bool { return disk.Within(path, dir) })
}

// UsedValues reports whether anything was loaded that the values of the Settings apply to.
func (l *Loader) UsedValues() bool { return l.usedValues.Load() }

// UsedVariables reports whether any Terraform was evaluated.
func (l *Loader) UsedVariables() bool { return l.usedVariables.Load() }

// ReadOptions are those for manifest.Read, with the namespace of objects that name none.
func (l *Loader) ReadOptions(namespace string) manifest.Options {
	return manifest.Options{Namespace: namespace, Workloads: l.workloads, Memo: l.decoded}
}

// CountUse notes a part that has its place in a unit. It is not safe for concurrent use.
func (l *Loader) CountUse(p *Part) {
	for input := range p.Inputs {
		l.partsBuiltFrom[input]++
	}
}

// isShared reports whether several units are built from a file, in this run or elsewhere in its
// repository. With no repository to search, that must be assumed of any file outside dir.
func (l *Loader) isShared(path, dir string) bool {
	users := len(l.Finder.Users(path))
	isUnknown := users == 0 && !disk.Within(path, dir)
	return l.partsBuiltFrom[path] > 1 || users > 1 || isUnknown
}
