package loader

import (
	"context"
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/excuse"
	"github.com/schedlint/schedlint/loader/internal/follow"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/units"
)

// pipeline is one load.
type pipeline struct {
	options  Options
	loader   *sources.Loader
	follower *follow.Follower
	// overrides are the settings of the command line.
	overrides sources.Settings
	// standings and terraform are those of Result.
	standings map[string]excuse.Standing
	terraform []string
}

func runPipeline(
	ctx context.Context, options Options, files disk.FS, store remote.Store, table []sources.Source,
) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	// The units render their charts again to find a line, which may be after ctx has ended.
	// So they get a context that ctx cancels only while the load lasts.
	loading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopForwarding := context.AfterFunc(ctx, cancel)

	var result Result
	p, err := newPipeline(loading, options, files, store, table)
	if err == nil {
		result, err = p.run()
	}
	if !stopForwarding() {
		return Result{}, ctx.Err()
	}
	return result, err
}

func newPipeline(
	ctx context.Context, options Options, files disk.FS, store remote.Store, table []sources.Source,
) (*pipeline, error) {
	// Only the pinned entries are opened, as the cache also holds what other repositories have fetched.
	files.Confinement.Exempt = slices.Concat(files.Confinement.Exempt, store.Entries())
	files = files.Memoized()
	shared := sources.Options{
		Table:     table,
		Files:     files,
		Exclude:   options.Exclude,
		Remotes:   store,
		Runner:    render.InProcess{}.Until(ctx),
		Progress:  options.Progress,
		Workloads: options.Workloads,
	}
	if renderer := options.Renderer; renderer != nil {
		shared.Runner = renderer.until(ctx)
		shared.Decoded = renderer.decoded
	}
	loader, err := sources.NewLoader(ctx, shared)
	if err != nil {
		return nil, err
	}
	if slices.Contains(options.Paths, "-") && options.Stdin == nil {
		return nil, errors.New("the path - needs a standard input to read")
	}
	p := &pipeline{options: options, loader: loader, follower: follow.New(loader)}
	overrides := Source{
		Values:      options.Values,
		Set:         options.Set,
		ReleaseName: options.ReleaseName,
		Namespace:   options.Namespace,
	}
	p.overrides, err = p.settingsOf(overrides, options.KubeVersion)
	p.overrides.Helmfile = options.Helmfile
	p.overrides.Selected = options.Selected
	p.overrides.Variables = options.Variables
	return p, err
}

func (p *pipeline) settingsOf(given Source, kubeVersion string) (sources.Settings, error) {
	version, err := kube.ParseVersion(kubeVersion)
	if err != nil {
		return sources.Settings{}, err
	}
	settings := sources.Settings{Chart: helm.Request{
		ReleaseName:    given.ReleaseName,
		Namespace:      given.Namespace,
		KubeVersion:    version,
		VersionAssumed: kubeVersion == "",
		APIVersions:    p.options.APIVersions,
		Remotes:        p.loader.Remotes,
	}}
	for _, name := range given.Values {
		settings = p.loader.WithValuesFile(settings, name)
	}
	for _, text := range given.Set {
		settings, err = settings.WithSet(text)
		if err != nil {
			return settings, err
		}
	}
	return settings, nil
}

// run returns an error for options that make no sense.
func (p *pipeline) run() (Result, error) {
	paths := p.absolutePaths()
	p.loader.Named = slices.Clone(paths)
	environments, err := p.environmentsFor(paths)
	if err != nil {
		return Result{}, err
	}
	groups, claimed := p.loadEnvironments(environments, len(paths) > 0)
	others, clusters := p.loadPaths(paths, claimed)
	result := p.assemble(slices.Concat(groups, others))
	result.Clusters = clusters
	result.standings = p.standings
	result.Terraform = p.terraform
	result.UsedVariables = p.loader.UsedVariables()
	return result, nil
}

// absolutePaths gives the paths to load, each once.
func (p *pipeline) absolutePaths() (paths []string) {
	given := p.options.Paths
	if len(given) == 0 && len(p.options.Environments) == 0 {
		given = []string{"."}
	}
	for _, path := range given {
		if path == "-" {
			path = disk.Stdin
		}
		paths = append(paths, p.loader.Files.Abs(path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// loadPaths loads and groups what lies at some paths, but for what the environments have claimed.
// It also describes the clusters that it finds.
func (p *pipeline) loadPaths(paths []string, claimed discover.Paths) ([]units.Group, []Environment) {
	repository := excuse.Repository{HasEnvironments: len(claimed) > 0}
	judge := &excuse.Judge{Loader: p.loader, Overrides: p.overrides, Required: p.options.Required}

	streams, paths := partition(paths, p.loader.IsStream)
	found := p.onlySelected(p.loader.Finder.Find(paths))
	p.terraform = discover.PathsOf(found.Infrastructure)
	// A chart that is claimed may still have a variant that is not, so loadCharts sees to those claims.
	charts, others := partition(found.Built, func(item discover.Item) bool { return item.TakesValues })
	found.Built = claimed.Drop(others)
	found.Files = claimed.Drop(found.Files)
	found.Unused = claimed.Drop(found.Unused)

	// A chart that has no GitOps objects waits until it is known whether something deploys it.
	early, late := partition(charts, func(chart discover.Item) bool { return p.loader.MayDeploy(chart.Path) })
	parts := p.loadFound(found, p.overrides)
	claimed.Add(sources.Claims(parts))
	parts = append(parts, p.loadCharts(early, claimed)...)
	parts = append(parts, p.noteAbsentSubmodules(paths))
	for _, path := range streams {
		parts = append(parts, p.loader.ReadStream(path, p.options.Stdin, p.overrides))
	}
	judge.SetAsideTestData(parts)
	roots := p.follower.Follow(parts, follow.Options{Overrides: p.overrides})
	deployed := follow.Inputs(roots)
	claimed.Add(deployed)
	lateParts := p.loadCharts(late, claimed)
	judge.SetAsideTestData(lateParts)
	parts = append(parts, lateParts...)
	parts = slices.DeleteFunc(parts, func(part *sources.Part) bool { return part.IsClaimedBy(deployed) })

	givesValues := func(part *sources.Part) bool { return part.GivesValues }
	repository.GivesValues = p.follower.HasDeployed() || slices.ContainsFunc(parts, givesValues)
	p.standings = judge.Excuse(parts, repository)
	groups, clusters := p.group(roots, parts, found)
	return groups, append(clusters, p.environmentsOf(parts)...)
}

// noteAbsentSubmodules names those below some paths. Nothing tells whether they hold manifests.
func (p *pipeline) noteAbsentSubmodules(paths []string) *sources.Part {
	notes := &sources.Part{}
	for _, path := range lists.Filter(paths, p.loader.Files.IsDir) {
		for _, folder := range p.loader.Finder.AbsentSubmodules(path) {
			if disk.Within(folder, path) && !p.loader.Finder.Excluded(folder) {
				notes.Skip(p.loader.Files.Show(folder), "this submodule is not checked out")
			}
		}
	}
	return notes
}

// onlySelected leaves out what has no environments and was not named, once some environments are selected.
func (p *pipeline) onlySelected(found discover.Found) discover.Found {
	if len(p.options.Selected) == 0 {
		return found
	}
	isKept := func(item discover.Item) bool { return item.HasEnvironments || p.loader.IsNamed(item.Path) }
	found.Built = lists.Filter(found.Built, isKept)
	found.Files = lists.Filter(found.Files, isKept)
	found.Unused = nil
	return found
}

// group makes groups of what each root deploys, and then of the parts that are left.
func (p *pipeline) group(
	roots []*follow.Root, parts []*sources.Part, found discover.Found,
) (groups []units.Group, clusters []Environment) {
	for _, root := range roots {
		var ofRoot []units.Group
		ofRoot, parts = units.OfRoot(root, parts)
		groups = append(groups, ofRoot...)
		clusters = append(clusters, p.clustersOf(root, ofRoot, found)...)
	}
	rest := units.OfParts(p.loader, parts)
	if slices.ContainsFunc(roots, (*follow.Root).IsWhole) {
		units.MarkUndeployed(p.loader, rest)
	}
	return append(groups, rest...), clusters
}

// loadFound reads and renders all that a search found, with the same settings.
func (p *pipeline) loadFound(found discover.Found, with sources.Settings) []*sources.Part {
	l := p.loader
	parts := l.ReadAll(found.Files, with)

	built := make([][]*sources.Part, len(found.Built))
	l.RenderEach(len(built), func(i int) { built[i] = l.Load(found.Built[i], with) })
	parts = append(parts, slices.Concat(built...)...)

	for _, item := range found.Unused {
		component := &sources.Part{Path: item.Path}
		component.Skip(l.Files.Show(item.Path), "no overlay includes this component, and it cannot be built alone")
		parts = append(parts, component)
	}

	notes := &sources.Part{}
	for _, failure := range found.Problems {
		l.Fail(notes, failure)
	}
	for _, path := range found.Excluded {
		notes.Skip(l.Files.Show(path), "it is excluded")
	}
	notes.Problems = append(notes.Problems, with.Problems...)
	installed := sources.Claims(parts)
	parts = slices.DeleteFunc(parts, func(part *sources.Part) bool { return part.IsClaimedBy(installed) })
	return append(parts, notes)
}

// partition gives the items that pass a test, and those that fail it.
func partition[T any](items []T, passes func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if passes(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}
