package gitops

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func spec(steps ...string) source.Field { return source.Field{"spec"}.Key(steps...) }

func (r *resolver) fluxKustomization() {
	found, ok := r.fluxPath(spec("path"), r.get(spec("sourceRef")), r.text(spec("path")))
	if !ok {
		return
	}
	r.checkComponents(spec("components"), found)
	added := r.addition(spec(), "patches", "components", "images", "namePrefix", "nameSuffix")
	if found.Namespace = r.text(spec("targetNamespace")); found.Namespace != "" {
		added.YNode().Content = append(added.YNode().Content, yaml.NewStringRNode("namespace").YNode(), yaml.NewStringRNode(found.Namespace).YNode())
	}
	found.Additions = []kustomize.Addition{{YAML: tree.Emit(added.YNode()), Field: spec()}}
	found.Variables = r.variables()
	r.app.Sources = append(r.app.Sources, found)
}

// fluxPath finds a path of the source that a sourceRef names.
func (r *resolver) fluxPath(field source.Field, reference *yaml.Node, name string) (Source, bool) {
	kind, sourceName := source.GetString(reference, "kind"), source.GetString(reference, "name")
	switch kind {
	case "GitRepository":
		repository := r.find(kind, cmp.Or(source.GetString(reference, "namespace"), r.object.Ref.Namespace), sourceName)
		if repository != nil && r.isElsewhere(source.GetString(repository.Node(), "spec", "url"), name, sourceName == "flux-system") {
			return Source{}, false
		}
		return r.locate(field, name)
	case "Bucket":
		return r.locate(field, name)
	case "ExternalArtifact":
		if copied, ok := r.artifactPath(sourceName, name); ok {
			return r.locate(field, copied)
		}
	case "HelmRepository":
		r.gap("its chart %s comes from the remote HelmRepository %s", source.Clip(name), source.Clip(sourceName))
		return Source{}, false
	}
	r.gap("it deploys from the remote %s %s", source.Clip(cmp.Or(kind, "source")), source.Clip(sourceName))
	return Source{}, false
}

// artifactPath follows a path back through the ArtifactGenerator that copies
// folders of the repository into an artifact.
func (r *resolver) artifactPath(artifactName, name string) (string, bool) {
	for _, generator := range r.Objects("ArtifactGenerator", "") {
		for _, artifact := range source.Elements(source.Get(generator.Node(), "spec", "artifacts")) {
			if source.GetString(artifact, "name") != artifactName {
				continue
			}
			for _, operation := range source.Elements(source.Get(artifact, "copy")) {
				_, from, _ := strings.Cut(source.GetString(operation, "from"), "/")
				from, isFolder := strings.CutSuffix("/"+from, "/**")
				to := path.Clean("/" + strings.TrimPrefix(source.GetString(operation, "to"), "@artifact"))
				if rest, inside := strings.CutPrefix(path.Clean("/"+name)+"/", strings.TrimSuffix(to, "/")+"/"); isFolder && inside {
					return path.Join(from, rest), true
				}
			}
		}
	}
	return "", false
}

// variables gives those of postBuild that are known. The others stay in place,
// so that their fields go unchecked.
func (r *resolver) variables() map[string]string {
	variables := map[string]string{}
	for _, item := range r.items(spec("postBuild", "substituteFrom")) {
		holder := r.find(r.text(item.Key("kind")), r.object.Ref.Namespace, r.text(item.Key("name")))
		if holder == nil || holder.Ref.Kind != "ConfigMap" {
			continue // A Secret's values must not reach a report.
		}
		for key, value := range source.Pairs(source.Get(holder.Node(), "data")) {
			variables[key.Value] = value.Value
		}
	}
	for key, value := range source.Pairs(r.get(spec("postBuild", "substitute"))) {
		variables[key.Value] = value.Value
	}
	return variables
}

func (r *resolver) helmRelease() {
	field, chartSpec := spec("chart", "spec", "chart"), r.get(spec("chart", "spec"))
	if reference := r.get(spec("chartRef")); reference != nil {
		kind, name := source.GetString(reference, "kind"), source.GetString(reference, "name")
		chart := r.find(kind, cmp.Or(source.GetString(reference, "namespace"), r.object.Ref.Namespace), name)
		if kind != "HelmChart" || chart == nil {
			r.gap("its chart comes from the remote %s %s", source.Clip(kind), source.Clip(name))
			return
		}
		field, chartSpec = spec("chartRef"), source.Get(chart.Node(), "spec")
	}
	found, ok := r.fluxPath(field, source.Get(chartSpec, "sourceRef"), source.GetString(chartSpec, "chart"))
	if !ok {
		return
	}
	if r.Files.IsDir(found.Path) && !helm.IsChart(r.Files, found.Path) {
		r.fault(field, "name a folder with a Chart.yaml", "names %s, which is not a chart", r.Files.Show(found.Path))
		return
	}
	target := r.text(spec("targetNamespace"))
	found.Namespace = cmp.Or(target, r.object.Ref.Namespace)
	found.Chart = &Chart{
		ReleaseName: cmp.Or(r.text(spec("releaseName")), strings.TrimPrefix(target+"-"+r.object.Ref.Name, "-")),
		SkipSchema:  r.isOn(spec("install", "disableSchemaValidation")),
	}
	for _, name := range source.Elements(source.Get(chartSpec, "valuesFiles")) {
		optional := isOn(source.Get(chartSpec, "ignoreMissingValuesFiles"))
		layers := r.valuesFile(field, name.Value, found.Root, r.Files.Join(found.Root, fromTop(name.Value)), optional)
		found.Chart.Values = append(found.Chart.Values, layers...)
	}
	found.Chart.NoDefaults = len(found.Chart.Values) > 0
	whole, targeted := r.valuesFrom()
	found.Chart.Values = append(append(append(found.Chart.Values, whole...), r.inlineValues(spec("values"))...), targeted...)
	found.Additions = r.postRenderers()
	r.app.Sources = append(r.app.Sources, found)
}

// valuesFrom gives the layers that go below the release's own values, and those
// with a targetPath, which go above.
func (r *resolver) valuesFrom() (whole, targeted []Values) {
	for _, item := range r.items(spec("valuesFrom")) {
		kind, name := r.text(item.Key("kind")), r.text(item.Key("name"))
		holder := r.find(kind, r.object.Ref.Namespace, name)
		field, text, ok := dataOf(holder, cmp.Or(r.text(item.Key("valuesKey")), "values.yaml"))
		target := r.text(item.Key("targetPath"))
		switch {
		case !ok && !r.isOn(item.Key("optional")):
			r.gap("its values from %s %s cannot be read here, so it is rendered without them", source.Clip(kind), source.Clip(name))
		case !ok:
		case target != "":
			set := target + "=" + strings.ReplaceAll(strings.TrimSpace(text), ",", `\,`)
			targeted = append(targeted, Values{helm.Values{Set: set, Path: r.Files.Abs(holder.Origin.File()), Field: field}, holder})
		default:
			whole = append(whole, Values{helm.Values{YAML: []byte(text), Path: r.Files.Abs(holder.Origin.File()), Field: field, InString: true}, holder})
		}
	}
	return whole, targeted
}

// dataOf reads a key of a ConfigMap, or of a Secret that is not encrypted.
func dataOf(holder *manifest.Object, key string) (field source.Field, text string, ok bool) {
	if holder == nil {
		return nil, "", false
	}
	root := holder.Node()
	for _, field := range []source.Field{{"stringData", key}, {"data", key}} {
		node := source.Get(root, field...)
		if node == nil || source.Get(root, "sops") != nil {
			continue
		}
		if holder.Ref.Kind == "Secret" && field[0] == "data" {
			decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(node.Value), ""))
			return field, string(decoded), err == nil
		}
		return field, node.Value, true
	}
	return nil, "", false
}

func (r *resolver) postRenderers() []kustomize.Addition {
	var additions []kustomize.Addition
	for _, item := range r.items(spec("postRenderers")) {
		field := item.Key("kustomize")
		if r.get(field.Key("patchesStrategicMerge")) != nil || r.get(field.Key("patchesJson6902")) != nil {
			r.gap("its post-renderer has patches of a kind that Flux has removed, so it is rendered without them")
		}
		additions = append(additions, kustomize.Addition{YAML: tree.Emit(r.addition(field, "patches", "images").YNode()), Field: field})
	}
	return additions
}
