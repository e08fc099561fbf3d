package follow

import (
	"crypto/sha256"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// App is a GitOps object below one root, with what it deploys.
type App struct {
	gitops.App
	Object *manifest.Object
	Kind   *sources.Kind
	// Notes holds what could not be followed, and Parts what could.
	Notes *sources.Part
	Parts []*sources.Part

	root   *Root
	origin origin
	// consulted are the origins of the other objects that it refers to.
	consulted []origin
	// belowOverrides is set below a chart that took the values of the command line, which stop there.
	belowOverrides bool
}

// origin is where an object comes from.
type origin struct {
	part *sources.Part
	// app deploys the part, or generated the object. It is nil for a part of a root.
	app *App
}

// appKey is equal for the same object, sent to the same cluster.
type appKey struct {
	object finding.Object
	digest [sha256.Size]byte
	sentTo string
}

// Name is that of a unit which holds only this app.
func (a *App) Name() string { return a.Object.Ref.Kind + "/" + a.Object.Ref.Name }

// Ancestry gives the apps from the top down to this one.
func (a *App) Ancestry() []*App {
	if a == nil {
		return nil
	}
	return append(a.origin.app.Ancestry(), a)
}

// AllParts gives Notes and Parts.
func (a *App) AllParts() []*sources.Part { return append([]*sources.Part{a.Notes}, a.Parts...) }

// rank says which apps of a root are settled first: those that miss the fewest objects. A release
// that misses any goes last, as it is the least likely to deploy what the others miss.
func (a *App) rank() int {
	if a.Waiting > 0 && a.Kind.IsRelease {
		return math.MaxInt
	}
	return a.Waiting
}

// PartsBehind gives the parts that decide what some apps deploy: those that hold the apps, the apps
// above them, and the objects that any of these refer to.
func PartsBehind(apps []*App) []*sources.Part {
	var parts []*sources.Part
	seen := map[*App]bool{}
	for queue := slices.Clone(apps); len(queue) > 0; queue = queue[1:] {
		a := queue[0]
		if a == nil || seen[a] {
			continue
		}
		seen[a] = true
		parts = append(parts, a.Notes)
		for _, from := range append([]origin{a.origin}, a.consulted...) {
			parts = append(parts, from.part)
			queue = append(queue, from.app)
		}
	}
	return lists.Union(parts)
}
