package sources

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tanka"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// installer renders one release of a plan.
type installer struct {
	*Loader
	planned
	plan.Release
	with Settings
}

var undeclaredRepository = finding.Gap{
	Cause:  "their charts are in a repository that is not declared",
	Remedy: "give the repository's address where the release is declared, and run schedlint fetch",
}

func (i installer) install() *Part {
	if i.Chart.Sought != "" {
		i.seekChart()
	}
	p := &Part{Inputs: discover.Paths{}}
	switch {
	case i.Failure != nil:
		i.reportFailure(p)
	case i.Chart.Path == "":
		i.readManifests(p)
	case i.with.IsBroken():
		p.Incomplete = true // What is wrong with the values of the command line is reported once.
	case i.Files.IsFile(i.Chart.Path) || helm.IsChart(i.Files.FS, i.Chart.Path):
		p = i.installChart()
	default:
		p = i.installFolder()
	}
	if i.Doubt != "" && len(p.Objects) > 0 {
		p.assume(i.Title + " is installed, and is the same, without " + i.Doubt)
	}
	i.leaveMarksOpen(p)
	p.Uses = append(p.Uses, i.Uses...)
	// A chart that is installed with values says nothing by its defaults, even if those values are not known.
	if local := i.Chart.Path; local != "" {
		p.Inputs.Add(i.Finder.Inputs(local))
	}
	return p
}

// seekChart looks among the repository's own charts, and prefers one of the wanted version.
func (i *installer) seekChart() {
	charts := i.ownCharts(i.Chart.Sought, i.topOf(i.files.Path))
	if len(charts) == 0 {
		if i.Failure == nil {
			const message = "the repository of its chart %s is not declared"
			i.GiveUp(undeclaredRepository, message, source.Clip(i.Chart.Sought))
		}
		return
	}
	isWanted := func(chart helm.LocalChart) bool { return remote.Allows(i.Chart.Version, chart.Version) }
	i.Chart.Path = charts[max(slices.IndexFunc(charts, isWanted), 0)].Path
}

func (i installer) reportFailure(p *Part) {
	failure := *i.Failure
	if failure.Gap != (finding.Gap{}) && i.Title != "" {
		failure.Message = i.Title + ": " + failure.Message
	}
	i.Loader.Fail(p, &failure)
}

// gap is one at the line that declares the release. One of no kind loses no pods.
func (i installer) gap(kind finding.Gap, format string, args ...any) finding.Skipped {
	at := i.Files.Line(i.At.Path, i.At.Line)
	reason := source.Redact(fmt.Sprintf(format, args...))
	if i.Title != "" {
		reason = i.Title + ": " + reason
	}
	return finding.Skipped{Path: at.Path, Location: at, Reason: reason, Gap: kind}
}

func (i installer) namespace() string { return cmp.Or(i.Namespace, i.with.Chart.Namespace) }

func (i installer) build() build {
	return build{files: i.Files.FS, namespace: i.namespace(), downloads: i.downloadsAmong(i.Uses)}
}

func (i installer) readManifests(p *Part) {
	options := i.renderedOptions(i.build())
	for _, text := range i.Manifests {
		p.Add(i.Files.ReadGenerated(i.At.Path, text.YAML, i.locator(text), options))
	}
}

// locator falls back on a search for the value, in a text that has no places.
func (i installer) locator(text plan.Text) trace.Locator {
	return func(root *yaml.Node, field source.Field) (path string, line, depth int) {
		if text.Places != nil {
			place, depth := text.PlaceOf(field)
			place = cmp.Or(place, i.At)
			return place.Path, place.Line, depth
		}
		if place, found := tanka.FindLiteral(i.Files.FS, i.Included, field, source.Get(root, field...)); found {
			return place.Path, place.Line, len(field)
		}
		return i.At.Path, 0, 0
	}
}

func (i installer) document(text plan.Text) trace.Document {
	return i.Files.Generated(text.YAML, i.locator(text))
}

// chartSettings are those of the command line, with what the release says of its cluster.
func (i installer) chartSettings() helm.Request {
	request := i.with.Chart
	request.Namespace = i.namespace()
	request.APIVersions = slices.Concat(request.APIVersions, i.APIVersions)
	if i.KubeVersion != 0 && request.VersionAssumed {
		request.KubeVersion = i.KubeVersion
		request.VersionAssumed = false
	}
	return request
}

func (i installer) installChart() *Part {
	p, request := i.renderWith(i.Values)
	if slices.ContainsFunc(p.Problems, IsOwnError) && slices.ContainsFunc(i.Values, plan.Layer.HasMarks) {
		if again, other := i.renderWith(plan.WithoutMarks(i.Values)); !slices.ContainsFunc(again.Problems, IsOwnError) {
			p = again
			request = other
		}
	}
	p.TookOverrides = true
	if i.NoHooks {
		p.Objects = slices.DeleteFunc(p.Objects, isHook)
	}
	for _, file := range valuesFiles(request) {
		p.Inputs[file] = true
	}
	i.allowForLacks(p, request)
	if reason, isOther := i.assumeVersion(p, i.Chart.Path, i.Chart.Version); isOther {
		p.Downgrade(i.gap(otherVersion, "%s", reason), IsOwnError)
	}
	return p
}

func (i installer) renderWith(layers []plan.Layer) (*Part, helm.Request) {
	request := i.chartSettings()
	request.Chart = i.Chart.Path
	request.ReleaseName = i.Name
	request.SkipSchema = i.SkipSchema
	request = i.inCluster(request, helm.Installer{SeesAPIs: true, Installs: true, Major: i.HelmMajor}, i.At.Path)
	request.Values = nil
	b := i.build()
	b.valueHolders = map[int]trace.Document{}
	for index, layer := range layers {
		request.Values = append(request.Values, layer.Values)
		if layer.Generated {
			b.valueHolders[index] = i.document(plan.Text{YAML: layer.YAML, Places: layer.Places})
		}
	}
	request.Values = append(request.Values, i.with.Chart.Values...)
	if i.Patches == nil {
		return i.renderChart(request, b), request
	}
	overlay := i.overlayRequest(&b)
	overlay.Chart = &request
	if i.Files.IsFile(overlay.Dir) {
		overlay.Dir = filepath.Dir(overlay.Dir)
	}
	return i.buildOverlay(overlay, b), request
}

// allowForLacks weakens what rests on the values that are not known.
func (i installer) allowForLacks(p *Part, request helm.Request) {
	what := text.Some(i.LacksOfValues(), namedLacks)
	if what == "" {
		return
	}
	mayCure := func(f finding.Finding) bool { return IsOwnError(f) && (p.LacksValues || !IsOfTemplate(f)) }
	p.Downgrade(i.gap(i.Lacking, "without %s, ", what), mayCure)
	if len(p.Objects) > 0 {
		p.assume(i.Title + " is the same without " + what)
		i.keepWhatIsCertain(p, request, i.Files.FS)
	}
}
