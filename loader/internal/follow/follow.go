// Package follow loads what GitOps objects deploy, and what that deploys in turn.
//
// It starts from roots, which are the parts that hold such objects and that nothing else deploys
// (roots.go). Each object below a root is an App (app.go), which sees the other objects through an
// index (index.go). Which kinds deploy anything, and how, it asks of package sources.
package follow

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// maxGenerations ends an app of apps that keeps making new ones.
const maxGenerations = 10

var tooDeep = gitops.Gap{
	Gap:    finding.Gap{Cause: "they are nested too deep", Remedy: "end the chain of objects that deploy each other"},
	Reason: "it is nested too deep in other GitOps objects",
}

// Follower remembers what it has loaded, so that several calls of Follow share it. It is not safe
// for concurrent use.
type Follower struct {
	loader *sources.Loader
	// deployed holds the parts by the ID of their deployment.
	deployed map[string]*sources.Part
	searches parallel.Memo[search, *index]
}

// New returns a Follower that has loaded nothing.
func New(loader *sources.Loader) *Follower {
	return &Follower{loader: loader, deployed: map[string]*sources.Part{}}
}

// HasDeployed reports whether any GitOps object has been followed to a source.
func (f *Follower) HasDeployed() bool { return len(f.deployed) > 0 }

// Options are for one call of Follow.
type Options struct {
	// Overrides are the settings of the command line.
	Overrides sources.Settings
	// Together lets all roots see each other's objects, as in an environment.
	Together bool
	// InputsOnly renders only what may deploy further objects.
	InputsOnly bool
}

// pass is one call of Follow.
type pass struct {
	*Follower
	Options
	// found has the objects of the parts that Follow was given, as opposed to deployed ones.
	found *index
}

// Follow gives the roots among some parts, with all that they deploy. A part
// that another root deploys gives way to the copy which that one rendered.
func (f *Follower) Follow(parts []*sources.Part, options Options) (roots []*Root) {
	pending := lists.Filter(parts, f.loader.Deploys)
	if len(pending) == 0 {
		return nil
	}
	s := &pass{Follower: f, Options: options, found: newIndex()}
	for _, p := range parts {
		// A chart that stands alone was rendered with values that may not be the real ones.
		if !p.IsRelease() || options.Together {
			s.found.add(p.Objects, origin{part: p})
		}
	}
	for {
		deployed := Inputs(roots)
		isUndeployed := func(p *sources.Part) bool { return !p.IsClaimedBy(deployed) }
		next := s.likelyRoots(lists.Filter(pending, isUndeployed))
		if len(next) == 0 {
			return withoutBrokenDefaults(roots)
		}
		pending = slices.DeleteFunc(pending, func(p *sources.Part) bool { return slices.Contains(next, p) })
		added := s.makeRoots(next)
		s.followRoots(added)
		roots = withoutDeployed(append(roots, added...))
	}
}

// followRoots loads all that some roots deploy, one generation at a time.
func (s *pass) followRoots(roots []*Root) {
	var waiting []*App
	for _, root := range roots {
		for _, p := range root.Parts {
			waiting = append(waiting, s.newApps(root, p.Objects, origin{part: p})...)
		}
	}
	for len(waiting) > 0 {
		var ready []*App
		ready, waiting = s.resolve(waiting)
		s.deploy(ready)
		for _, parent := range ready {
			generatedBy := origin{part: parent.origin.part, app: parent}
			waiting = append(waiting, s.newApps(parent.root, parent.Generated, generatedBy)...)
			for _, p := range parent.Parts {
				waiting = append(waiting, s.newApps(parent.root, p.Objects, origin{part: p, app: parent})...)
			}
		}
	}
	for _, root := range roots {
		root.dropUnfilled()
	}
}

// newApps makes some objects known below a root, and returns an app for each new GitOps object among them.
func (s *pass) newApps(root *Root, objects []*manifest.Object, from origin) (apps []*App) {
	root.objects.add(objects, from)
	var destination gitops.Destination
	tookOverrides := from.part.TookOverrides
	if parent := from.app; parent != nil {
		destination = parent.Destination
		tookOverrides = tookOverrides || parent.belowOverrides
	}
	for _, object := range objects {
		kind := s.loader.KindOf(object)
		if kind == nil {
			continue
		}
		// A root that manages itself comes up again.
		key := appKey{object: object.Ref, digest: object.Digest(), sentTo: destination.String()}
		if !root.seen[key] {
			root.seen[key] = true
			a := &App{Object: object, Kind: kind, root: root, origin: from, belowOverrides: tookOverrides}
			apps = append(apps, a)
		}
	}
	return apps
}

// resolve reads some apps. One that names an object which has not been loaded waits while its root
// has other apps to go on with, since those may deploy that object.
func (s *pass) resolve(apps []*App) (ready, waiting []*App) {
	parallel.Each(len(apps), nil, func(i int) {
		a := apps[i]
		a.App = a.Kind.Resolve(a.Object, s.context(a))
	})
	lowest := map[*Root]int{}
	for _, a := range apps {
		if other, seen := lowest[a.root]; !seen || a.rank() < other {
			lowest[a.root] = a.rank()
		}
	}
	for _, a := range apps {
		if a.rank() > lowest[a.root] {
			waiting = append(waiting, a)
		} else {
			ready = append(ready, a)
			a.root.Apps = append(a.root.Apps, a)
		}
	}
	parallel.Each(len(ready), nil, func(i int) { s.settle(ready[i]) })
	return ready, waiting
}

// settle decides for good what an app deploys.
func (s *pass) settle(a *App) {
	if a.Waiting > 0 {
		a.App = a.Kind.Resolve(a.Object, s.widestContext(a))
	}
	if len(a.Ancestry()) > maxGenerations {
		a.App = gitops.App{Gaps: []gitops.Gap{tooDeep}}
	}
	if parent := a.origin.app; parent != nil {
		a.Destination = cmp.Or(a.Destination, parent.Destination)
	}
	if len(a.Faults) > 0 {
		a.Sources = nil
	}
	a.Sources = slices.DeleteFunc(a.Sources, func(from gitops.Source) bool {
		isLocal := from.Remote == remote.Source{}
		return isLocal && s.loader.Finder.Excluded(from.Path)
	})
	a.Notes = s.notesOf(a)
	for _, object := range a.Consulted {
		a.consulted = append(a.consulted, s.originOf(object, a.root))
	}
}

// notesOf reports what could not be followed of an app.
func (s *pass) notesOf(a *App) *sources.Part {
	notes := &sources.Part{Read: a.Read}
	notes.Incomplete = len(a.Gaps) > 0 || len(a.Sources)+len(a.Generated) == 0
	for _, gap := range a.Gaps {
		notes.Skipped = append(notes.Skipped, sources.SkippedObject(a.Object, gap))
	}
	for _, use := range a.Uses {
		at, _ := a.Object.Origin.Locate(nil)
		use.File = s.loader.Files.Abs(at.Path)
		use.Line = at.Line
		notes.Uses = append(notes.Uses, use)
	}
	for _, fault := range a.Faults {
		notes.Problems = append(notes.Problems, finding.Finding{
			Rule:     finding.LoadError,
			Severity: finding.Error,
			Message:  fault.Message,
			Remedy:   fault.Remedy,
			Object:   a.Object.Ref,
			Location: trace.Of(a.Object).Trace(fault.Field).Location,
		})
	}
	if a.Assumption != "" || a.root.mayLackValues {
		gap := finding.Skipped{Path: a.Object.Origin.File(), Object: a.Object.Ref, Gap: sources.UnknownValues}
		notes.Downgrade(gap, sources.AnyError)
	}
	return notes
}

// deploy renders each source once, however many roots deploy it alike.
func (s *pass) deploy(apps []*App) {
	var fresh []sources.Deployment
	for _, a := range apps {
		for _, from := range a.Sources {
			d := s.deploymentOf(a, from)
			if s.deployed[d.ID] == nil {
				s.deployed[d.ID] = &sources.Part{}
				fresh = append(fresh, d)
			}
			a.Parts = append(a.Parts, s.deployed[d.ID])
		}
	}
	s.loader.RenderEach(len(fresh), func(i int) { *s.deployed[fresh[i].ID] = *s.loader.Deploy(fresh[i]) })
}

func (s *pass) deploymentOf(a *App, from gitops.Source) sources.Deployment {
	d := sources.Deployment{
		Source:        from,
		Object:        a.Object,
		App:           &a.App,
		Declarer:      a.origin.part,
		Uses:          a.Notes.Uses,
		Overrides:     s.Overrides,
		MayLackValues: a.root.mayLackValues,
		InputsOnly:    s.InputsOnly && from.Chart != nil,
	}
	if a.belowOverrides {
		d.Overrides.Chart.Values = nil
	}
	// The ID covers all that decides the objects, and the lines behind them.
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(from) // It holds only text.
	fmt.Fprint(hash, a.Object.Ref, a.Object.Ignores, a.Assumption, a.belowOverrides, d.Declarer.Release.ID)
	fmt.Fprint(hash, d.MayLackValues, d.InputsOnly, d.Overrides.Chart.KubeVersion, d.Overrides.Chart.VersionAssumed)
	d.ID = string(hash.Sum(nil))
	return d
}
