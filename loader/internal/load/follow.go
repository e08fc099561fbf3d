package load

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// maxGenerations ends an app of apps that keeps making new ones.
const maxGenerations = 10

var tooDeep = gitops.Gap{
	Gap:    finding.Gap{Cause: "they are nested too deep", Remedy: "end the chain of objects that deploy each other"},
	Reason: "it is nested too deep in other GitOps objects",
}

// app is a GitOps object below one root, with the parts that it deploys.
type app struct {
	gitops.App
	object   *manifest.Object
	root     *root
	parent   *app
	declarer *part
	// overridden is set below a chart that took the values of the command line.
	overridden bool
	// notes holds what could not be followed.
	notes *part
	parts []*part
}

// ancestry gives the apps from the top down to this one.
func (a *app) ancestry() []*app {
	if a == nil {
		return nil
	}
	return append(a.parent.ancestry(), a)
}

func (a *app) name() string { return a.object.Ref.Kind + "/" + a.object.Ref.Name }

func (a *app) location() source.Location {
	at, _ := a.object.Origin.Locate(nil)
	return at
}

func (a *app) skipped(gap gitops.Gap) finding.Skipped {
	return finding.Skipped{
		Path:     a.object.Origin.File(),
		Reason:   a.object.Ref.String() + ": " + gap.Reason,
		Object:   a.object.Ref,
		Gap:      gap.Gap,
		Location: a.location(),
	}
}

// follower loads what GitOps objects deploy, and what that deploys in turn.
type follower struct {
	*run
	with settings
	// together lets all roots see each other's objects, as in an environment.
	together bool
	// inputsOnly renders only what may declare further objects.
	inputsOnly bool
	// found holds the objects that were found, as opposed to deployed.
	found objects
}

// follow loads all that some roots deploy.
func (f *follower) follow(roots []*root) {
	var waiting []*app
	for _, top := range roots {
		for _, p := range top.parts {
			waiting = append(waiting, top.take(p, p.Objects, nil)...)
		}
	}
	for len(waiting) > 0 {
		var ready []*app
		ready, waiting = f.resolve(waiting)
		f.deployAll(ready)
		for _, done := range ready {
			waiting = append(waiting, done.root.take(done.declarer, done.Generated, done)...)
			for _, p := range done.parts {
				waiting = append(waiting, done.root.take(p, p.Objects, done)...)
			}
		}
	}
}

// resolve reads some apps. One that names an object which has not been loaded
// waits while its root has others to go on with. Then those go first that may
// supply the rest, and miss the least.
func (f *follower) resolve(apps []*app) (ready, waiting []*app) {
	parallel.Each(
		len(apps),
		nil,
		func(i int) { apps[i].App = gitops.Resolve(apps[i].object, f.context(apps[i], false)) },
	)
	rank := func(a *app) int {
		if a.Waiting > 0 && a.object.Ref.Kind == "HelmRelease" {
			return 1 << 20
		}
		return a.Waiting
	}
	least := map[*root]int{}
	for _, a := range apps {
		if other, seen := least[a.root]; !seen || rank(a) < other {
			least[a.root] = rank(a)
		}
	}
	for _, a := range apps {
		if rank(a) > least[a.root] {
			waiting = append(waiting, a)
		} else {
			ready = append(ready, a)
			a.root.apps = append(a.root.apps, a)
		}
	}
	parallel.Each(len(ready), nil, func(i int) { f.settle(ready[i]) })
	return ready, waiting
}

// settle gives an app its last reading, and notes what cannot be followed.
func (f *follower) settle(a *app) {
	if a.Waiting > 0 {
		a.App = gitops.Resolve(a.object, f.context(a, true))
	}
	if len(a.ancestry()) > maxGenerations {
		a.App = gitops.App{Gaps: []gitops.Gap{tooDeep}}
	}
	if a.parent != nil {
		a.Destination = cmp.Or(a.Destination, a.parent.Destination)
	}
	a.Sources = slices.DeleteFunc(a.Sources, func(from gitops.Source) bool {
		return len(a.Faults) > 0 || from.Remote == remote.Source{} && f.finder.Excluded(from.Path)
	})
	a.notes = &part{}
	a.notes.Incomplete = len(a.Gaps) > 0 || len(a.Sources)+len(a.Generated) == 0
	for _, gap := range a.Gaps {
		a.notes.Skipped = append(a.notes.Skipped, a.skipped(gap))
	}
	for _, use := range a.Uses {
		use.File, use.Line = f.files.Abs(a.location().Path), a.location().Line
		a.notes.uses = append(a.notes.uses, use)
	}
	for _, fault := range a.Faults {
		a.notes.Problems = append(a.notes.Problems, finding.Finding{
			Rule: finding.LoadError, Severity: finding.Error, Message: fault.Message, Remedy: fault.Remedy,
			Object: a.object.Ref, Location: trace.Of(a.object).Trace(fault.Field).Location,
		})
	}
	if a.Assumption != "" || a.root.mayLackValues {
		a.notes.excuse(finding.Skipped{Path: a.object.Origin.File(), Object: a.object.Ref, Gap: unknownLayers}, nil)
	}
}

// deployAll renders each source once, however many roots deploy it alike.
func (f *follower) deployAll(apps []*app) {
	var fresh []*part
	var tasks []func() *part
	for _, a := range apps {
		for _, from := range a.Sources {
			key := f.identity(a, from)
			if f.deployed[key] == nil {
				f.deployed[key] = &part{}
				fresh, tasks = append(fresh, f.deployed[key]), append(tasks, func() *part {
					p := f.deploy(a, from)
					if from.Chart != nil {
						p.release = key
					}
					return p
				})
			}
			a.parts = append(a.parts, f.deployed[key])
		}
	}
	for i, p := range f.progress.render(tasks) {
		*fresh[i] = *p
	}
}

// identity holds all that decides a source's objects, and the lines behind them.
func (f *follower) identity(a *app, from gitops.Source) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(from) // It holds only text.
	_, _ = fmt.Fprint(
		hash,
		a.object.Ref,
		a.object.Ignores,
		a.Assumption,
		a.root.mayLackValues,
		a.overridden,
		a.declarer.release,
		f.with.chart.KubeVersion,
		f.with.chart.AnyVersion,
		f.inputsOnly && from.Chart != nil,
	)
	return string(hash.Sum(nil))
}
