package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

func (r *resolver) helmRelease() {
	r.fluxDestination()
	field := spec("chart", "spec", "chart")
	if r.get(spec("chartRef")) != nil {
		field = spec("chartRef")
	}
	found, settings, ok := r.fluxChart(field)
	if !ok {
		return
	}
	if r.Files.IsDir(found.Path) && !helm.IsChart(r.Files.FS, found.Path) {
		r.fault(field, "name a folder with a Chart.yaml", "names %s, which is not a chart", r.Files.Show(found.Path))
		return
	}
	target := r.text(spec("targetNamespace"))
	found.Namespace = cmp.Or(target, r.object.Ref.Namespace)
	found.Holder = r.holder
	found.Flux = cmp.Or(found.Flux, &Flux{})
	chart := &Chart{
		ReleaseName: shortened(
			cmp.Or(r.text(spec("releaseName")), strings.TrimPrefix(target+"-"+r.object.Ref.Name, "-")),
		),
		SkipSchema: r.isOn(spec("install", "disableSchemaValidation")),
	}
	for _, name := range source.Elements(source.Get(settings, "valuesFiles")) {
		if optional := isOn(source.Get(settings, "ignoreMissingValuesFiles")); found.Remote.Kind == remote.Chart {
			chart.Values = append(chart.Values, r.packagedValues(field, name.Value, found.Path, optional)...)
		} else {
			chart.Values = append(
				chart.Values,
				r.valuesFile(field, name.Value, found.Root, r.Files.Join(found.Root, fromTop(name.Value)), optional)...)
		}
	}
	chart.NoDefaults = len(chart.Values) > 0
	whole, targeted := r.valuesFrom()
	chart.Values = append(append(append(chart.Values, whole...), r.inlineValues(spec("values"))...), targeted...)
	for _, action := range []string{"install", "upgrade"} {
		if r.isOn(spec(action, "disableHooks")) {
			found.Flux.NoHooksAt = append(found.Flux.NoHooksAt, action)
		}
	}
	for _, item := range r.items(spec("postRenderers")) {
		r.checkKeys(item.Key("kustomize"), "patches", "images")
		found.Additions = append(found.Additions, r.addition(item.Key("kustomize"), nil, "patches", "images"))
	}
	found.Chart, found.Flux.BareHooks = chart, r.text(spec("postRenderStrategy")) == "nohooks"
	r.app.Sources = append(r.app.Sources, found)
}

// fluxChart also gives the settings that name the chart, where it has any.
func (r *resolver) fluxChart(field source.Field) (found Source, settings *yaml.Node, ok bool) {
	settings, namespace := r.get(spec("chart", "spec")), r.object.Ref.Namespace
	if reference := r.get(spec("chartRef")); reference != nil {
		kind := source.GetString(reference, "kind")
		if kind == "ExternalArtifact" {
			found, ok = r.fluxPath(field, reference, namespace, ".")
			return found, nil, ok
		}
		settings, namespace = r.referent(reference, namespace)
		if settings == nil {
			r.lacks(reference)
			return found, nil, false
		}
		if kind == "OCIRepository" {
			wanted := ociSource(settings)
			// The layer of a chart is told by its type.
			wanted.Kind, wanted.Chart, wanted.Layer = remote.Chart, path.Base(wanted.URL), ""
			wanted.URL = strings.TrimSuffix(wanted.URL, "/"+wanted.Chart)
			found, ok = r.borrow(wanted)
			return found, nil, ok
		}
	}
	reference := source.Get(settings, "sourceRef")
	name := source.GetString(settings, "chart")
	if source.GetString(reference, "kind") != "HelmRepository" {
		found, ok = r.fluxPath(field, reference, namespace, name)
		return found, settings, ok
	}
	repository, _ := r.referent(reference, namespace)
	if repository == nil {
		r.lacks(reference)
		return found, nil, false
	}
	wanted := remote.ChartIn(source.GetString(repository, "url"), name, source.GetString(settings, "version"))
	wanted.Insecure = isOn(source.Get(repository, "insecure"))
	found, ok = r.borrow(wanted)
	return found, settings, ok
}

// shortened keeps a release's name within what Helm takes.
func shortened(name string) string {
	const longest, kept = 53, 40
	if len(name) <= longest {
		return name
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:kept], hash[:6])
}

// valuesFrom gives the layers that go below the release's own values, and those
// with a targetPath, which go above.
func (r *resolver) valuesFrom() (whole, targeted []Values) {
	for _, item := range r.items(spec("valuesFrom")) {
		kind := r.text(item.Key("kind"))
		name := r.text(item.Key("name"))
		target := r.text(item.Key("targetPath"))
		holder := r.find(kind, r.object.Ref.Namespace, name)
		field, text, ok := dataOf(holder, cmp.Or(r.text(item.Key("valuesKey")), "values.yaml"))
		if !ok {
			if kind == "Secret" && source.LooksSecret(target+": x") {
				// A credential decides nothing about scheduling, but charts insist on one.
				targeted = append(targeted, r.ownValues(helm.Values{Set: target + "=unknown", AsString: true}, item))
			} else if kind == "Secret" || !r.isOn(item.Key("optional")) {
				r.without("its values from %s %s, which cannot be read here", source.Clip(kind), source.Clip(name))
			}
			continue
		}
		layer := Values{
			helm.Values{Path: r.Files.Abs(holder.Origin.File()), Field: field, Secret: kind == "Secret"},
			trace.Of(holder),
		}
		if target == "" {
			layer.YAML = []byte(text)
			layer.InString = true
			whole = append(whole, layer)
			continue
		}
		layer.Literal = r.isOn(item.Key("literal"))
		if !layer.Literal {
			text = strings.TrimSpace(text)
			layer.AsString = len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[0] == text[len(text)-1]
			if layer.AsString {
				text = text[1 : len(text)-1]
			}
		}
		layer.Set = target + "=" + text
		targeted = append(targeted, layer)
	}
	return whole, targeted
}
