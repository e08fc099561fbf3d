package loader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/follow"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/units"
)

// searchedEnvironment is an Environment whose sources have been searched.
type searchedEnvironment struct {
	Environment
	searched []searchedSource
	// inputs are all the paths that it is made of, before any GitOps object is followed.
	inputs discover.Paths
}

type searchedSource struct {
	path     string
	found    discover.Found
	settings sources.Settings
}

// includes reports whether the environment takes what GitOps objects send to a destination.
func (e Environment) includes(destination gitops.Destination) bool {
	return e.Destination == "" || destination.Is(e.Destination)
}

// environmentsFor gives those that the paths touch, or all if there are no paths.
func (p *pipeline) environmentsFor(paths []string) ([]searchedEnvironment, error) {
	var touched []searchedEnvironment
	names := map[string]bool{}
	for _, given := range p.options.Environments {
		if names[given.Name] || given.Name == "" {
			return nil, fmt.Errorf("each environment needs a name of its own, and %q is not one", given.Name)
		}
		names[given.Name] = true
		e, err := p.search(given)
		if err != nil {
			return nil, fmt.Errorf("environment %s: %w", given.Name, err)
		}
		if len(paths) == 0 || p.touches(paths, e.inputs) || p.deploysAny(e, paths) {
			touched = append(touched, e)
		}
	}
	return touched, nil
}

func (p *pipeline) search(given Environment) (searchedEnvironment, error) {
	l := p.loader
	e := searchedEnvironment{Environment: given, inputs: discover.Paths{}}
	for _, source := range given.Sources {
		settings, err := p.settingsOf(source, cmp.Or(given.KubeVersion, p.options.KubeVersion))
		if err != nil {
			return e, err
		}
		path := l.Files.Abs(source.Path)
		l.Named = append(l.Named, path)
		found := l.Finder.Find([]string{path})
		settings = settings.OverriddenBy(p.overrides)
		settings.Environment = cmp.Or(source.Environment, given.Name)
		settings.Variables = given.Variables
		e.searched = append(e.searched, searchedSource{path: path, found: found, settings: settings})

		e.inputs.Add(l.Finder.Inputs(discover.PathsOf(found.Built)...))
		for _, item := range slices.Concat(found.Files, found.Unused) {
			e.inputs[item.Path] = true
		}
		for _, values := range source.Values {
			e.inputs[l.Files.Abs(values)] = true
		}
		if len(found.Problems) > 0 {
			e.inputs[path] = true
		}
	}
	return e, nil
}

// touches reports whether one of some paths holds an input, or is one of an input's own files.
func (p *pipeline) touches(paths []string, inputs discover.Paths) bool {
	for input := range inputs {
		for _, path := range paths {
			if disk.Within(input, path) || p.isOwnFile(path, input) {
				return true
			}
		}
	}
	return false
}

// isOwnFile reports whether a path lies in a chart's folder, and so counts whenever the chart is
// rendered. A variant counts only where it is named.
func (p *pipeline) isOwnFile(path, chart string) bool {
	if !disk.Within(path, chart) || !p.loader.Finder.OwnsFolder(chart) {
		return false
	}
	return lists.All(p.loader.Variants(chart), func(variant sources.Variant) bool { return variant.Path != path })
}

// deploysAny reports whether the environment's GitOps objects deploy one of the paths.
func (p *pipeline) deploysAny(e searchedEnvironment, paths []string) bool {
	for input := range e.inputs {
		if p.loader.MentionsController(input) {
			_, roots := p.followEnvironment(e, follow.Options{InputsOnly: true})
			return p.touches(paths, follow.Inputs(roots))
		}
	}
	return false
}

func (p *pipeline) followEnvironment(e searchedEnvironment, how follow.Options) ([]*sources.Part, []*follow.Root) {
	how.Together = true
	how.Overrides = p.overrides
	var parts []*sources.Part
	for _, source := range e.searched {
		parts = append(parts, p.loadFound(source.found, source.settings)...)
		how.Overrides.Chart.KubeVersion = source.settings.Chart.KubeVersion
		how.Overrides.Chart.VersionAssumed = source.settings.Chart.VersionAssumed
	}
	return parts, p.follower.Follow(parts, how)
}

// loadEnvironments makes a group of each, and gives the paths that they claim. With reportStrays,
// it also names the GitOps objects that go to the destination of no environment.
func (p *pipeline) loadEnvironments(
	environments []searchedEnvironment, reportStrays bool,
) (groups []units.Group, claimed discover.Paths) {
	claimed = discover.Paths{}
	unclaimed := strays{}
	for _, e := range environments {
		parts, roots := p.followEnvironment(e, follow.Options{})
		deployed := follow.Inputs(roots)
		claimed.Add(e.inputs)
		claimed.Add(deployed)
		claimed.Add(sources.Claims(parts))
		var apps []*follow.App
		for _, root := range roots {
			apps = append(apps, root.Apps...)
		}
		parts = slices.DeleteFunc(parts, func(part *sources.Part) bool { return part.IsClaimedBy(deployed) })
		groups = append(groups, p.groupOf(e, parts, apps))
		unclaimed.update(e.Environment, apps)
	}
	if reportStrays {
		groups = append(groups, units.Group{Parts: []*sources.Part{unclaimed.part()}})
	}
	return groups, claimed
}

// groupOf takes an environment's own parts, and what its apps send to its destination.
func (p *pipeline) groupOf(e searchedEnvironment, parts []*sources.Part, apps []*follow.App) units.Group {
	g := units.Group{Name: e.Name, Cluster: "environment " + e.Name}
	runsTheTool := e.includes(gitops.Destination{})
	isReached := e.Destination == ""
	for _, part := range parts {
		if part.Installation != nil && part.Installation.Context != "" {
			if !e.includes(gitops.Destination{Name: part.Installation.Context}) {
				continue
			}
			isReached = true
		}
		// GitOps objects belong to the cluster that runs their tool, but their problems must be told.
		if runsTheTool || !p.loader.Deploys(part) || len(part.Problems) > 0 {
			g.Parts = append(g.Parts, part)
		}
	}
	for _, a := range apps {
		isReached = isReached || e.includes(a.Destination)
		if e.takes(a) {
			g.AddApp(a)
		}
	}
	if !isReached {
		g.Parts = append(g.Parts, p.unreached(e))
	}
	return g
}

// takes is also true of what generates others, since those that it fails to generate may go anywhere.
func (e Environment) takes(a *follow.App) bool { return e.includes(a.Destination) || a.Kind.Generates }

// unreached reports an environment to whose destination nothing goes.
func (p *pipeline) unreached(e searchedEnvironment) *sources.Part {
	var path string
	if len(e.searched) > 0 {
		path = e.searched[len(e.searched)-1].path
	}
	const message = "nothing goes to %s, the destination of environment %s"
	const remedy = "give the name or the server that its Applications have under destination"
	part := &sources.Part{}
	p.loader.Fail(part, problem.At(path, 0, message, source.Quote(e.Destination), e.Name).Fix(remedy))
	return part
}

var noEnvironment = finding.Gap{
	Cause:  "they go to a destination that no environment has",
	Remedy: "add an environment with that destination",
}

// strays maps the gap that an app would be reported with to whether no environment has taken the app.
type strays map[finding.Skipped]bool

func (s strays) update(e Environment, apps []*follow.App) {
	if e.Destination == "" {
		return
	}
	for _, a := range apps {
		if !slices.ContainsFunc(a.AllParts(), (*sources.Part).AffectsScheduling) {
			continue
		}
		reason := "it goes to " + source.Clip(a.Destination.String())
		gap := sources.SkippedObject(a.Object, gitops.Gap{Gap: noEnvironment, Reason: reason})
		if _, seen := s[gap]; !seen || e.takes(a) {
			s[gap] = !e.takes(a)
		}
	}
}

func (s strays) part() *sources.Part {
	part := &sources.Part{}
	for gap, isStray := range s {
		if isStray {
			part.Skipped = append(part.Skipped, gap)
		}
	}
	return part
}
