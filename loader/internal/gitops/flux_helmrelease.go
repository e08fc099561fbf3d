package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// HelmActions are those for which a HelmRelease can switch hooks off.
var HelmActions = []string{"install", "upgrade"}

// HelmRelease reads a HelmRelease of Flux.
func HelmRelease(object *manifest.Object, context Context) App {
	r := newResolver(object, context)
	r.app.Destination = r.fluxDestination()
	r.app.Sync.Sync = manifest.Sync{
		Tool:      "Flux",
		By:        object.Ref,
		Recreates: r.isOn(spec("force")),
		OnUpgrade: r.text(spec("driftDetection", "mode")) != "enabled",
	}
	r.ignoreDifferences(spec("driftDetection", "ignore"))

	field := spec("chart", "spec", "chart")
	if r.get(spec("chartRef")) != nil {
		field = spec("chartRef")
	}
	found, chartSpec, ok := r.fluxChart(field)
	if !ok {
		return r.app
	}
	if r.Files.IsDir(found.Path) && !helm.IsChart(r.Files.FS, found.Path) {
		r.fault(field, "name a folder with a Chart.yaml", "names %s, which is not a chart", r.Files.Show(found.Path))
		return r.app
	}
	found.Namespace = cmp.Or(r.text(spec("targetNamespace")), object.Ref.Namespace)
	found.Holder = r.holder

	fromFiles := r.fluxValuesFiles(field, found, chartSpec)
	below, above := r.valuesFrom()
	found.Chart = &Chart{
		ReleaseName: r.fluxReleaseName(),
		Values:      slices.Concat(fromFiles, below, r.inlineValues(spec("values")), above),
		NoDefaults:  len(fromFiles) > 0,
		SkipSchema:  r.isOn(spec("install", "disableSchemaValidation")),
	}

	if found.Flux == nil {
		found.Flux = &Flux{}
	}
	disablesHooks := func(action string) bool { return r.isOn(spec(action, "disableHooks")) }
	found.Flux.NoHooksAt = lists.Filter(HelmActions, disablesHooks)
	found.Flux.BareHooks = r.text(spec("postRenderStrategy")) == "nohooks"
	for _, item := range r.items(spec("postRenderers")) {
		r.checkKeys(item.Key("kustomize"), "patches", "images")
		found.Additions = append(found.Additions, r.addition(item.Key("kustomize"), nil, "patches", "images"))
	}
	r.app.Sources = []Source{found}
	return r.app
}

// fluxChart finds the chart. It also gives the spec of the HelmChart, or of the release's template
// for one, if there is either.
func (r *resolver) fluxChart(field source.Field) (found Source, chartSpec *yaml.Node, ok bool) {
	chartSpec = r.get(spec("chart", "spec"))
	namespace := r.object.Ref.Namespace
	if reference := r.get(spec("chartRef")); reference != nil {
		kind := source.GetString(reference, "kind")
		if kind == "ExternalArtifact" {
			found, ok = r.fluxPath(field, reference, namespace, ".")
			return found, nil, ok
		}
		chartSpec, namespace = r.specOf(reference, namespace)
		if chartSpec == nil {
			r.gapUndefined(reference)
			return Source{}, nil, false
		}
		if kind == "OCIRepository" {
			found, ok = r.localCopy(ociChart(chartSpec))
			return found, nil, ok
		}
	}
	found, ok = r.chartInSource(field, chartSpec, namespace)
	return found, chartSpec, ok
}

// chartInSource finds the chart that the spec of a HelmChart names.
func (r *resolver) chartInSource(field source.Field, chartSpec *yaml.Node, namespace string) (Source, bool) {
	reference := source.Get(chartSpec, "sourceRef")
	name := source.GetString(chartSpec, "chart")
	if source.GetString(reference, "kind") != "HelmRepository" {
		return r.fluxPath(field, reference, namespace, name)
	}
	repository, _ := r.specOf(reference, namespace)
	if repository == nil {
		r.gapUndefined(reference)
		return Source{}, false
	}
	wanted := remote.ChartIn(source.GetString(repository, "url"), name, source.GetString(chartSpec, "version"))
	wanted.Insecure = isOn(source.Get(repository, "insecure"))
	return r.localCopy(wanted)
}

// ociChart reads the spec of an OCIRepository that holds a chart.
func ociChart(settings *yaml.Node) remote.Source {
	wanted := ociSource(settings)
	wanted.Kind = remote.Chart
	wanted.Chart = path.Base(wanted.URL)
	wanted.URL = strings.TrimSuffix(wanted.URL, "/"+wanted.Chart)
	// A chart's layer always has the same media type.
	wanted.Layer = ""
	return wanted
}

// fluxReleaseName defaults and shortens the name as Flux does, to keep it within Helm's limit.
func (r *resolver) fluxReleaseName() string {
	const longest, kept = 53, 40
	name := r.text(spec("releaseName"))
	if name == "" {
		name = strings.TrimPrefix(r.text(spec("targetNamespace"))+"-"+r.object.Ref.Name, "-")
	}
	if len(name) <= longest {
		return name
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:kept], hash[:6])
}

// fluxValuesFiles reads the valuesFiles of a HelmChart, which replace the chart's defaults.
func (r *resolver) fluxValuesFiles(field source.Field, chart Source, chartSpec *yaml.Node) (layers []Values) {
	optional := isOn(source.Get(chartSpec, "ignoreMissingValuesFiles"))
	for _, name := range source.Elements(source.Get(chartSpec, "valuesFiles")) {
		file := valuesFile{field: field, name: name.Value, optional: optional}
		if chart.Remote.Kind == remote.Chart {
			layers = append(layers, r.packagedValues(file, chart.Path)...)
		} else {
			layers = append(layers, r.readValues(file, chart.Root, r.Files.Join(chart.Root, fromTop(file.name)))...)
		}
	}
	return layers
}

// valuesFrom gives the layers that go below the release's own values, and those that go above. Flux
// lays its own values over all others at the end, but a nested targetPath has by then been written into them.
func (r *resolver) valuesFrom() (below, above []Values) {
	for _, item := range r.items(spec("valuesFrom")) {
		if strings.Contains(r.text(item.Key("targetPath")), ".") {
			above = append(above, r.referencedValues(item)...)
		} else {
			below = append(below, r.referencedValues(item)...)
		}
	}
	return below, above
}

// referencedValues reads one item of valuesFrom. It gives no layer for an optional ConfigMap that is absent.
func (r *resolver) referencedValues(item source.Field) []Values {
	kind := r.text(item.Key("kind"))
	name := r.text(item.Key("name"))
	targetPath := r.text(item.Key("targetPath"))
	isSecret := kind == "Secret"
	holder := r.find(kind, r.object.Ref.Namespace, name)
	field, text, ok := dataOf(holder, cmp.Or(r.text(item.Key("valuesKey")), "values.yaml"))
	switch {
	case !ok && isSecret && source.LooksSecret(targetPath+": x"):
		// A credential decides nothing about scheduling, but charts insist on one.
		return []Values{r.ownValues(helm.Values{Set: targetPath + "=unknown", AsString: true}, item)}
	case !ok && !isSecret && r.isOn(item.Key("optional")):
		return nil
	case !ok:
		const what = "%s %s, which cannot be read here"
		return []Values{r.unreadValues(targetPath, what, source.Clip(kind), source.Clip(name))}
	}

	layer := Values{
		Values: helm.Values{Path: r.Files.Abs(holder.Origin.File()), Field: field, Secret: isSecret},
		Holder: trace.Of(holder),
	}
	if targetPath == "" {
		layer.YAML = []byte(text)
		layer.InString = true
		return []Values{layer}
	}
	layer.Literal = r.isOn(item.Key("literal"))
	if !layer.Literal {
		text, layer.AsString = unquote(strings.TrimSpace(text))
	}
	layer.Set = targetPath + "=" + text
	return []Values{layer}
}

// unquote takes off a pair of single or double quotes.
func unquote(text string) (inside string, wasQuoted bool) {
	if len(text) < 2 {
		return text, false
	}
	first := text[0]
	last := text[len(text)-1]
	if first == last && (first == '"' || first == '\'') {
		return text[1 : len(text)-1], true
	}
	return text, false
}
