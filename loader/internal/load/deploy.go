package load

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

var otherVersion = finding.Gap{
	Cause:  "they do not render with the version of their chart that remotes maps them to",
	Remedy: "map it to the version that is deployed, or take the mapping out and run schedlint fetch",
}

// deploy loads one source of an app.
func (f *follower) deploy(declared *app, from gitops.Source) *part {
	b := build{
		files:     f.files.FS,
		namespace: cmp.Or(from.Namespace, f.with.chart.Namespace),
		top:       from.Root,
		holder:    from.Holder,
	}
	for _, use := range declared.notes.uses {
		b.loans = append(b.loans, f.loanOf(use)...)
	}
	request := kustomize.Request{
		Dir:       from.Path,
		Anchor:    f.files.Abs(declared.object.Origin.File()),
		Additions: from.Additions,
		Helm:      f.with.chart,
	}
	request.Helm.Namespace = b.namespace
	request.Helm.APIVersions = slices.Concat(request.Helm.APIVersions, from.APIVersions)
	if declared.overridden {
		request.Helm.Values = nil
	}
	if from.KubeVersion != 0 {
		request.Helm.KubeVersion = from.KubeVersion
		request.Helm.AnyVersion = false
	}
	if from.Flux != nil && from.Remote.Kind != remote.Chart {
		b.variables, b.files.Hidden = from.Flux.Variables, f.finder.LeftOutByFlux(from.Root, from.Flux.Ignore)
	}
	var p *part
	switch _, isOverlay := kustomize.Find(b.files, from.Path); {
	case from.Chart != nil:
		p = f.deployChart(declared, from, request, b)
	case from.Directory != nil:
		p = f.deployDirectory(from, b)
	case isOverlay:
		p = f.buildOverlay(request, b)
	default:
		p = f.deployGenerated(request, b)
	}
	syncOf := gitops.SyncOf(declared.object)
	for _, object := range p.Objects {
		object.Ignores, object.Sync = slices.Concat(object.Ignores, declared.object.Ignores), syncOf(object)
	}
	p.assume(declared.Assumption)
	if from.Chart != nil {
		f.doubt(p, declared, from)
	}
	return p
}

// doubt turns a chart's failure into a gap, where what is not known may cure it.
func (f *follower) doubt(p *part, declared *app, from gitops.Source) {
	gap := unknownLayers
	reason := "with the values that are known, "
	wanted := strings.TrimPrefix(from.Remote.Version, remote.ExactTag)
	version := f.finder.Outline(from.Path).Version
	switch own, err := semver.NewVersion(version); {
	case from.Remote.Kind == remote.Chart && err == nil && remote.IsRange(wanted) && !remote.Allows(wanted, version):
		gap = otherVersion
		reason = "with version " + version + " of its chart in place of " + wanted + ", "
		if asked, err := semver.NewVersion(wanted); err == nil && asked.Major() != own.Major() {
			p.assume(
				"version " + version + " of chart " + from.Remote.Chart + ", which remotes maps to, renders as " + wanted + " does",
			)
		}
	case declared.Assumption == "" && !declared.root.mayLackValues && !slices.ContainsFunc(from.Chart.Values, hasVariable):
		return
	}
	if p.Incomplete {
		p.excuse(
			declared.skipped(gitops.Gap{Gap: gap, Reason: reason}),
			func(failure finding.Finding) bool { return failure.SharedCause == "" },
		)
	}
}

func hasVariable(layer gitops.Values) bool {
	return layer.Holder != nil && (bytes.Contains(layer.YAML, []byte("${")) || strings.Contains(layer.Set, "${"))
}

func (f *follower) deployChart(declared *app, from gitops.Source, overlay kustomize.Request, b build) (p *part) {
	request := overlay.Helm
	request.Chart = from.Path
	request.ReleaseName = from.Chart.ReleaseName
	request.Namespace = cmp.Or(from.Chart.Namespace, b.namespace)
	request.NoDefaults = from.Chart.NoDefaults
	request.SkipSchema = from.Chart.SkipSchema
	request.InstallsCRDs = from.Flux != nil
	request.Values = nil
	b.valueHolders = map[int]trace.Document{}
	for i, layer := range from.Chart.Values {
		if path, generated := f.generatedFrom(layer, declared.declarer); generated {
			layer.Values = helm.Values{Path: path, YAML: layer.YAML}
		} else if layer.Holder != nil {
			b.valueHolders[i] = layer.Holder
		}
		request.Values = append(request.Values, layer.Values)
	}
	request.Values = append(request.Values, overlay.Helm.Values...)
	switch {
	case f.inputsOnly && (from.Remote.Kind == remote.Chart || !f.mayDeclare(from.Path)):
		p = &part{path: from.Path, inputs: f.finder.Inputs(from.Path)}
	case len(from.Additions) == 0:
		p = f.renderChart(request, b)
	default:
		overlay.Chart = &request
		if !f.files.IsDir(from.Path) {
			overlay.Dir = filepath.Dir(from.Path)
		}
		p = f.buildOverlay(overlay, b)
		if from.Flux.BareHooks {
			p.Objects = append(
				slices.DeleteFunc(p.Objects, isHook),
				slices.DeleteFunc(f.renderChart(request, b).Objects, not(isHook))...)
		}
	}
	if from.Flux != nil && len(from.Flux.NoHooksAt) > 0 {
		p.Objects = slices.DeleteFunc(p.Objects, func(object *manifest.Object) bool {
			return isHook(object) && !slices.ContainsFunc([]string{"install", "upgrade"}, func(action string) bool {
				return helm.RunsAt(object.Node(), action) && !slices.Contains(from.Flux.NoHooksAt, action)
			})
		})
	}
	for _, file := range valuesFiles(request) {
		p.inputs[file] = true
	}
	p.overridden = true
	return p
}

func isHook(object *manifest.Object) bool { return helm.IsHook(object.Node()) }

func not[T any](is func(T) bool) func(T) bool { return func(value T) bool { return !is(value) } }

// generatedFrom finds the file that a generator of Kustomize took some values from.
func (f *follower) generatedFrom(layer gitops.Values, declarer *part) (string, bool) {
	if !layer.InString || source.GetString(layer.Holder.Root(), "kind") != "ConfigMap" {
		return "", false
	}
	for _, path := range slices.Sorted(maps.Keys(declarer.inputs)) {
		if data, err := f.files.Read(path); err == nil && bytes.Equal(data, layer.YAML) {
			return path, true
		}
	}
	return "", false
}

func (f *follower) deployDirectory(from gitops.Source, b build) *part {
	p := &part{path: from.Path, inputs: discover.Paths{}}
	listing := f.finder.List(from.Path)
	files := slices.DeleteFunc(listing.Files, func(file string) bool {
		return !from.Directory.Selects(disk.Relative(from.Path, file)) || f.options.Remotes.Escapes(from.Path, file) ||
			f.finder.Mentions(file, []string{gitops.SkipMarker})
	})
	for _, file := range f.readFiles(files, b.namespace) {
		p.add(file.Result)
		p.inputs[file.path] = true
	}
	return f.withUnlisted(f.finish(p, nil, nil, f.borrow(p, b, nil)), listing)
}

// withUnlisted tells of what a deployed folder holds and could not be reached.
func (f *follower) withUnlisted(p *part, listing discover.Listing) *part {
	for _, failure := range listing.Problems {
		f.fail(p, failure)
	}
	return p
}

// deployGenerated builds a folder with no kustomization as Flux does: from its
// manifests, and the outermost kustomizations below it.
func (f *follower) deployGenerated(request kustomize.Request, b build) *part {
	listing := f.finder.List(request.Dir)
	overlays := slices.DeleteFunc(listing.Kustomizations, func(dir string) bool {
		_, visible := kustomize.Find(b.files, dir)
		return !visible
	})
	inOverlay := func(path string) bool {
		return slices.ContainsFunc(
			overlays,
			func(overlay string) bool { return overlay != path && disk.Within(path, overlay) },
		)
	}
	resources := slices.DeleteFunc(slices.Clone(overlays), inOverlay)
	files := slices.DeleteFunc(listing.Files, func(file string) bool {
		return inOverlay(file) || strings.HasSuffix(file, ".json") || !b.files.Exists(file)
	})
	for _, file := range f.readFiles(files, "") {
		if len(file.Objects)+len(file.Problems) > 0 {
			resources = append(resources, file.path)
		}
	}
	for _, resource := range resources {
		request.Resources = append(request.Resources, "./"+disk.Relative(request.Dir, resource))
	}
	return f.withUnlisted(f.buildOverlay(request, b), listing)
}
