package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/jsonnet"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Application reads an Application of Argo CD.
func Application(object *manifest.Object, context Context) App {
	r := newResolver(object, context)
	r.app.Destination = r.argoDestination()
	r.setArgoSync()
	fields := r.argoSourceFields()
	if len(fields) == 0 {
		r.gap(finding.Gap{}, "it names no source")
	}
	for _, field := range fields {
		if found, ok := r.argoSource(field); ok {
			r.app.Sources = append(r.app.Sources, found)
		}
	}
	return r.app
}

func (r *resolver) setArgoSync() {
	options := r.texts(spec("syncPolicy", "syncOptions"))
	replaces := slices.Contains(options, "Replace=true")
	recreates := replaces && slices.Contains(options, "Force=true")
	r.app.Sync.Sync = manifest.Sync{Tool: "Argo CD", By: r.object.Ref, Recreates: recreates, Replaces: replaces}
	r.app.Sync.ServerSide = slices.Contains(options, "ServerSideApply=true") && !replaces
	// Without this option, ignoreDifferences only hides a difference, and the next sync undoes it.
	if slices.Contains(options, "RespectIgnoreDifferences=true") {
		r.ignoreDifferences(spec("ignoreDifferences"))
	}
}

// argoSourceFields gives the places at which the Application's sources are written.
func (r *resolver) argoSourceFields() []source.Field {
	if r.get(spec("sourceHydrator")) != nil {
		return []source.Field{spec("sourceHydrator", "drySource")}
	}
	fields := r.items(spec("sources"))
	if len(fields) == 0 && r.get(spec("source")) != nil {
		return []source.Field{spec("source")}
	}
	return fields
}

// argoSource reads one source, and picks the tool for it as Argo CD does.
func (r *resolver) argoSource(field source.Field) (Source, bool) {
	found, ok := r.argoFiles(field)
	if !ok {
		return found, false
	}
	r.applyOverrideFiles(field, found.Path)
	if r.usesPlugin(field) {
		return found, false
	}
	found.Namespace = r.text(spec("destination", "namespace"))
	found.Holder = r.holder

	_, isOverlay := kustomize.Find(r.Files.FS, found.Path)
	isChart := helm.IsChart(r.Files.FS, found.Path) || found.Remote.Kind == remote.Chart
	wantsHelm := r.hasSettings(field.Key("helm"))
	wantsDirectory := r.hasSettings(field.Key("directory"))
	isPlainChart := isChart && !isOverlay && !wantsDirectory
	var settings source.Field
	switch {
	case wantsHelm && !isChart:
		r.gap(notFound, "it has settings for Helm, but %s is no chart", source.Quote(r.text(field.Key("path"))))
		return found, false
	case wantsHelm || isPlainChart:
		settings = field.Key("helm")
		found.Chart = r.argoChart(field, found)
	case isOverlay && !wantsDirectory:
		settings = field.Key("kustomize")
		found.Additions = []kustomize.Addition{r.argoKustomize(field, found)}
	default:
		settings = field.Key("directory")
		found.Directory = r.argoDirectory(field, found)
	}
	found.KubeVersion, _ = kube.Minor(r.text(settings.Key("kubeVersion")))
	found.APIVersions = r.texts(settings.Key("apiVersions"))
	return found, true
}

// usesPlugin also notes the gap.
func (r *resolver) usesPlugin(field source.Field) bool {
	if r.get(field.Key("plugin")) == nil {
		return false
	}
	r.gap(byPlugin, "it is rendered by a plugin")
	return true
}

// argoFiles finds the chart or the folder that a source names.
func (r *resolver) argoFiles(field source.Field) (Source, bool) {
	repository := r.argoRepository(field)
	chart := r.text(field.Key("chart"))
	name := r.text(field.Key("path"))
	switch {
	case chart != "" && repository.URL == "":
		r.gap(notFound, "its chart %s has no repoURL", source.Clip(chart))
		return Source{}, false
	case chart != "" && repository.Kind == remote.Artifact && hasPath(repository.URL):
		// The address names the whole artifact, and chart is not looked at.
		return r.localCopy(remote.ChartAt(repository.URL, r.text(field.Key("targetRevision"))))
	case chart != "":
		if !strings.Contains(repository.URL, "://") {
			repository.URL = "oci://" + repository.URL
		}
		return r.localCopy(remote.ChartIn(repository.URL, chart, r.text(field.Key("targetRevision"))))
	case name == "" && r.text(field.Key("ref")) != "":
		return Source{}, false // It only holds values files for the other sources.
	case r.usesPlugin(field):
		return Source{}, false
	case repository.Kind == remote.Artifact:
		return r.inRemote(field.Key("path"), repository, name)
	}
	return r.inRepository(field.Key("path"), repository, name, false)
}

func hasPath(address string) bool {
	_, afterScheme, _ := strings.Cut(strings.TrimRight(address, "/"), "://")
	return strings.Contains(afterScheme, "/")
}

func (r *resolver) argoRepository(field source.Field) remote.Source {
	repository := remote.Source{
		Kind:    remote.Git,
		URL:     r.text(field.Key("repoURL")),
		Version: r.text(field.Key("targetRevision")),
	}
	if strings.HasPrefix(repository.URL, "oci://") {
		repository.Kind = remote.Artifact
		repository.Version = cmp.Or(repository.Version, remote.ExactTag+"latest")
	}
	return repository
}

// hasSettings reports whether a tool's section has a value that is not empty, null or false.
// Argo CD drops a section that has none.
func (r *resolver) hasSettings(section source.Field) bool {
	for _, value := range tree.Scalars(r.get(section)) {
		isFalse := source.TypeOf(value) == source.Bool && !source.IsTrue(value)
		if !isEmpty(value) && !isFalse {
			return true
		}
	}
	return false
}

func isEmpty(scalar *yaml.Node) bool {
	return scalar.Value == "" || source.TypeOf(scalar) == source.Null
}

// applyOverrideFiles merges the .argocd-source files of a source's folder into that source.
func (r *resolver) applyOverrideFiles(field source.Field, dir string) {
	ofThisApplication := ".argocd-source-" + filepath.Base(r.object.Ref.Name) + ".yaml"
	for _, name := range []string{".argocd-source.yaml", ofThisApplication} {
		file := filepath.Join(dir, name)
		data, err := r.readFile(file)
		if err != nil {
			continue
		}
		if _, err := tree.Parse(data); err != nil {
			const message = "is overridden by %s, which does not parse: at its line %d, %v"
			r.fault(field, "correct the file", message, name, tree.Line(err), err)
			continue
		}
		override := r.Files.Document(file, 0)
		if source.TypeOf(override.Root()) != source.Mapping {
			continue
		}
		r.root = yaml.CopyYNode(r.root)
		overridden := r.get(field)
		*overridden = *tree.Merge(overridden, override.Root())
		layers := []trace.Layer{{Document: r.holder}, {Document: override, At: field}}
		r.holder = trace.Merged{Result: r.root, Layers: layers}
	}
}

var (
	// sameInKustomize are the keys of a source's kustomize section that a kustomization has too.
	sameInKustomize = []string{"namespace", "namePrefix", "nameSuffix", "patches", "replicas", "commonAnnotations"}
	// otherKustomizeKeys are translated, or have no bearing on scheduling.
	otherKustomizeKeys = []string{
		"commonLabels", "labelWithoutSelector", "labelIncludeTemplates", "components", "ignoreMissingComponents",
		"images", "version", "commonAnnotationsEnvsubst", "forceCommonLabels", "forceCommonAnnotations",
		"kubeVersion", "apiVersions",
	}
)

func (r *resolver) argoKustomize(field source.Field, from Source) kustomize.Addition {
	settings := field.Key("kustomize")
	r.checkKeys(settings, slices.Concat(sameInKustomize, otherKustomizeKeys)...)
	further := r.components(settings, from)
	labels := tree.Mapping()
	for key, value := range source.Pairs(r.get(settings.Key("commonLabels"))) {
		labels = tree.Merge(labels, tree.Mapping(key.Value, r.withBuildVariables(field, value.Value)))
	}
	if len(labels.Content) > 0 {
		further = tree.Merge(further, r.labelsForKustomize(settings, labels))
	}
	return r.addition(settings, further, sameInKustomize...)
}

// labelsForKustomize writes labels as the part of a kustomization that applies them as the settings say.
func (r *resolver) labelsForKustomize(settings source.Field, labels *yaml.Node) *yaml.Node {
	if !r.isOn(settings.Key("labelWithoutSelector")) {
		return tree.Under(labels, "commonLabels")
	}
	includeTemplates := tree.Under(r.get(settings.Key("labelIncludeTemplates")), "includeTemplates")
	entry := tree.Merge(tree.Under(labels, "pairs"), includeTemplates)
	return tree.Under(tree.List(entry), "labels")
}

func (r *resolver) argoDirectory(field source.Field, from Source) *Directory {
	settings := field.Key("directory")
	variables := func(key string) (list []jsonnet.Variable) {
		for _, item := range r.items(settings.Key("jsonnet", key)) {
			list = append(list, jsonnet.Variable{
				Name:   r.text(item.Key("name")),
				Value:  r.withBuildVariables(field, r.text(item.Key("value"))),
				IsCode: r.isOn(item.Key("code")),
			})
		}
		return list
	}
	options := jsonnet.Options{External: variables("extVars"), TopLevel: variables("tlas")}
	// As with the jsonnet command, the last library is searched first.
	for _, library := range slices.Backward(r.texts(settings.Key("jsonnet", "libs"))) {
		options.Libraries = append(options.Libraries, r.Files.Join(from.Root, fromTop(library)))
	}
	options.Libraries = append(options.Libraries, from.Path)
	return &Directory{
		Recurse: r.isOn(settings.Key("recurse")),
		Include: r.text(settings.Key("include")),
		Exclude: r.text(settings.Key("exclude")),
		Jsonnet: options,
	}
}
