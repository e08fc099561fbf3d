package sources

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Why the charts that GitOps objects deploy may go unchecked.
var (
	UnknownValues = finding.Gap{
		Cause:  "they do not render with the values that are known",
		Remedy: "give all its values in an environment of the config, or leave it out with exclude",
	}
	otherVersion = finding.Gap{
		Cause:  "they do not render with the version of their chart that is at hand",
		Remedy: "map it to the version that is deployed, or take the mapping out and run schedlint fetch",
	}
)

// Deployment is one source of a GitOps object, with all that decides how it is loaded.
type Deployment struct {
	gitops.Source
	// ID is equal for deployments that give the same objects from the same lines.
	ID string
	// Object is the GitOps object, App what it resolved to, and Declarer the part that holds it.
	Object   *manifest.Object
	App      *gitops.App
	Declarer *Part
	// Uses are those of App, with their places.
	Uses []remote.Use
	// Overrides are the settings of the command line.
	Overrides Settings
	// MayLackValues is set if the object comes from a chart whose values nobody has stated.
	MayLackValues bool
	// InputsOnly asks only which paths are deployed, so that most charts need no rendering.
	InputsOnly bool
}

// Deploy has the kind of a GitOps object load one of its sources.
func (l *Loader) Deploy(d Deployment) *Part {
	p := l.KindOf(d.Object).Deploy(l, d)
	for _, object := range p.Objects {
		object.Ignores = slices.Concat(object.Ignores, d.Object.Ignores)
		object.Sync = d.App.Sync.Of(object.Ref)
	}
	l.noteSubmodules(p, d)
	if d.Chart == nil {
		p.assume(d.App.Assumption)
	} else {
		l.markAsRelease(p, d.ID)
		l.allowForUnknowns(p, d)
	}
	return p
}

// SkippedObject reports a gap at a GitOps object.
func SkippedObject(object *manifest.Object, gap gitops.Gap) finding.Skipped {
	location, _ := object.Origin.Locate(nil)
	return finding.Skipped{
		Path:     object.Origin.File(),
		Reason:   object.Ref.String() + ": " + gap.Reason,
		Object:   object.Ref,
		Gap:      gap.Gap,
		Location: location,
	}
}

func (d Deployment) namespace() string { return cmp.Or(d.Namespace, d.Overrides.Chart.Namespace) }

func (l *Loader) buildOf(d Deployment) build {
	return build{
		files:     l.Files.FS,
		namespace: d.namespace(),
		top:       d.Root,
		downloads: l.downloadsAmong(d.Uses),
		holder:    d.Holder,
	}
}

// chartSettings are those of the command line, with what the GitOps object says of the cluster.
func (d Deployment) chartSettings() helm.Request {
	request := d.Overrides.Chart
	request.Namespace = d.namespace()
	request.APIVersions = slices.Concat(request.APIVersions, d.APIVersions)
	if d.KubeVersion != 0 {
		request.KubeVersion = d.KubeVersion
		request.VersionAssumed = false
	}
	return request
}

func (l *Loader) overlayRequest(d Deployment) kustomize.Request {
	anchor := l.Files.Abs(d.Object.Origin.File())
	return kustomize.Request{Dir: d.Path, FileToBlame: anchor, Additions: d.Additions, Helm: d.chartSettings()}
}

// deployChart works out the request for a deployment's chart, and has renderChart render it.
func (l *Loader) deployChart(
	d Deployment, installer helm.Installer, b build, renderChart func(helm.Request, build) *Part,
) *Part {
	var layers []helm.Values
	b.valueHolders = map[int]trace.Document{}
	for i, layer := range d.Chart.Values {
		if path, isGenerated := l.generatedFrom(layer, d.Declarer); isGenerated {
			layer.Values = helm.Values{Path: path, YAML: layer.YAML}
		} else if layer.Holder != nil {
			b.valueHolders[i] = layer.Holder
		}
		layers = append(layers, layer.Values)
	}
	request := d.chartSettings()
	request.Chart = d.Path
	request.ReleaseName = d.Chart.ReleaseName
	request.Namespace = cmp.Or(d.Chart.Namespace, b.namespace)
	request.NoDefaults = d.Chart.NoDefaults
	request.SkipSchema = d.Chart.SkipSchema
	request.Values = slices.Concat(layers, request.Values)

	var p *Part
	if d.InputsOnly && (d.Remote.Kind == remote.Chart || !l.MayDeploy(d.Path)) {
		p = l.NewPart(d.Path)
	} else {
		request = l.inCluster(request, installer, l.Files.Abs(d.Object.Origin.File()))
		p = renderChart(request, b)
	}
	p.assume(d.App.Assumption)
	if !d.InputsOnly && (d.App.Assumption == "" || d.App.LacksOnlyValues) {
		l.keepWhatIsCertain(p, request, b.files)
	}
	for _, file := range valuesFiles(request) {
		p.Inputs[file] = true
	}
	return p
}

// generatedFrom finds the file from which a configMapGenerator of Kustomize took a layer of values.
func (l *Loader) generatedFrom(layer gitops.Values, declarer *Part) (string, bool) {
	if !layer.InString || source.GetString(layer.Holder.Root(), "kind") != "ConfigMap" {
		return "", false
	}
	for _, path := range slices.Sorted(maps.Keys(declarer.Inputs)) {
		if data, err := l.Files.Read(path); err == nil && bytes.Equal(data, layer.YAML) {
			return path, true
		}
	}
	return "", false
}

// allowForUnknowns turns a chart's failure into a gap, if what is not known here may cure it.
func (l *Loader) allowForUnknowns(p *Part, d Deployment) {
	var wanted string
	if d.Remote.Kind == remote.Chart {
		wanted = d.Remote.Version
	}
	gap := gitops.Gap{Gap: UnknownValues, Reason: "with the values that are known, "}
	reason, isOtherVersion := l.assumeVersion(p, d.Path, wanted)
	if isOtherVersion {
		gap = gitops.Gap{Gap: otherVersion, Reason: reason}
	}
	mayLackValues := d.App.Assumption != "" || d.MayLackValues || slices.ContainsFunc(d.Chart.Values, hasVariable)
	if p.Incomplete && (isOtherVersion || mayLackValues) {
		p.Downgrade(SkippedObject(d.Object, gap), IsOwnError)
	}
}

// assumeVersion is for a chart at hand that may not be of the wanted version. If it is not, the reason
// starts the message of a failure, and the objects of another major version are only assumed.
func (l *Loader) assumeVersion(p *Part, chart, wanted string) (reason string, isOther bool) {
	wanted = strings.TrimPrefix(wanted, remote.ExactTag)
	atHand := l.Finder.Outline(chart)
	if wanted == "" || !remote.Excludes(wanted, atHand.Version) {
		return "", false
	}
	if remote.DifferInMajor(wanted, atHand.Version) {
		const assumption = "version %s of chart %s, which is at hand, renders as %s does"
		p.assume(fmt.Sprintf(assumption, atHand.Version, atHand.Name, wanted))
	}
	return fmt.Sprintf("with version %s of its chart in place of %s, ", atHand.Version, wanted), true
}

// hasVariable reports whether values that an object holds have a variable that was not substituted.
func hasVariable(layer gitops.Values) bool {
	return layer.Holder != nil && (bytes.Contains(layer.YAML, []byte("${")) || strings.Contains(layer.Set, "${"))
}

// failUnlisted reports what a deployed folder holds and could not be reached.
func (l *Loader) failUnlisted(p *Part, listing discover.Listing) {
	for _, failure := range listing.Problems {
		l.Fail(p, failure)
	}
}
