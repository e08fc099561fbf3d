package gitops

import (
	"cmp"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// SkipMarker is the text with which a file of a plain folder opts out.
const SkipMarker = "+argocd:skip-file-rendering"

func (r *resolver) application() {
	r.app.Destination = r.argoDestination()
	fields := r.items(spec("sources"))
	if r.get(spec("sourceHydrator")) != nil {
		fields = []source.Field{spec("sourceHydrator", "drySource")}
	} else if len(fields) == 0 && r.get(spec("source")) != nil {
		fields = []source.Field{spec("source")}
	}
	if len(fields) == 0 {
		r.gap(finding.Gap{}, "it names no source")
	}
	for _, field := range fields {
		r.argoSource(field, fields)
	}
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

func (r *resolver) argoFiles(field source.Field) (found Source, ok bool) {
	repository := r.argoRepository(field)
	chart := r.text(field.Key("chart"))
	name := r.text(field.Key("path"))
	switch {
	case chart != "" && repository.URL == "":
		r.gap(notFound, "its chart %s has no repoURL", source.Clip(chart))
		return found, false
	case chart != "":
		if !strings.Contains(repository.URL, "://") {
			repository.URL = "oci://" + repository.URL
		}
		return r.borrow(remote.ChartIn(repository.URL, chart, r.text(field.Key("targetRevision"))))
	case name == "" && r.text(field.Key("ref")) != "":
		return found, false // It only lends its files to the other sources.
	case r.get(field.Key("plugin")) != nil:
		r.gap(plugin, "it is rendered by a plugin")
		return found, false
	case repository.Kind == remote.Artifact:
		return r.inBorrowed(field.Key("path"), repository, name)
	}
	return r.inRepository(field.Key("path"), repository, name, false)
}

func (r *resolver) argoSource(field source.Field, all []source.Field) {
	found, ok := r.argoFiles(field)
	if !ok {
		return
	}
	r.override(field, found.Path)
	found.Namespace = r.text(spec("destination", "namespace"))
	found.Holder = r.holder
	_, isOverlay := kustomize.Find(r.Files.FS, found.Path)
	isChart := helm.IsChart(r.Files.FS, found.Path) || found.Remote.Kind == remote.Chart
	settings := field.Key("helm")
	switch {
	case r.get(field.Key("plugin")) != nil:
		r.gap(plugin, "it is rendered by a plugin")
		return
	case r.states(settings) && !isChart:
		r.gap(notFound, "it has settings for Helm, but %s is no chart", source.Quote(r.text(field.Key("path"))))
		return
	case r.states(settings), isChart && !isOverlay && !r.states(field.Key("directory")):
		found.Chart = r.argoChart(field, found, all)
	case isOverlay && !r.states(field.Key("directory")):
		settings = field.Key("kustomize")
		found.Additions = []kustomize.Addition{r.argoKustomize(field, found)}
	default:
		settings = field.Key("directory")
		found.Directory = &Directory{
			r.isOn(settings.Key("recurse")),
			r.text(settings.Key("include")),
			r.text(settings.Key("exclude")),
		}
		for _, file := range r.Files.Glob(found.Path, "**/*.jsonnet") {
			if found.Directory.Selects(disk.Relative(found.Path, file)) {
				r.gap(Jsonnet, "its Jsonnet files are not evaluated")
				break
			}
		}
	}
	found.KubeVersion, _ = kube.Minor(r.text(settings.Key("kubeVersion")))
	found.APIVersions = r.texts(settings.Key("apiVersions"))
	r.app.Sources = append(r.app.Sources, found)
}

// states reports whether a tool's settings say anything. Argo CD drops those that do not.
func (r *resolver) states(settings source.Field) bool {
	for _, value := range tree.Scalars(r.get(settings)) {
		if value.Value != "" && source.TypeOf(value) != source.Null &&
			(source.TypeOf(value) != source.Bool || source.IsTrue(value)) {
			return true
		}
	}
	return false
}

// override lays the files that a source's folder keeps for Argo CD over that source.
func (r *resolver) override(field source.Field, dir string) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + filepath.Base(r.object.Ref.Name) + ".yaml"} {
		file := filepath.Join(dir, name)
		data, err := r.Files.Read(file)
		if err != nil {
			continue
		}
		if _, err := tree.Parse(data); err != nil {
			r.fault(
				field,
				"correct the file",
				"is overridden by %s, which does not parse: at its line %d, %v",
				name,
				tree.Line(err),
				err,
			)
			continue
		}
		patch := r.Files.Document(file, 0)
		root := yaml.CopyYNode(r.root)
		if target := source.Get(root, field...); source.TypeOf(patch.Root()) == source.Mapping {
			*target = *tree.Merge(target, patch.Root())
			r.root = root
			r.holder = trace.Merged{
				Result: root,
				Layers: []trace.Layer{{Document: r.holder}, {Document: patch, At: field}},
			}
		}
	}
}

func (r *resolver) argoKustomize(field source.Field, from Source) kustomize.Addition {
	settings := field.Key("kustomize")
	r.checkKeys(
		settings,
		"namespace",
		"namePrefix",
		"nameSuffix",
		"commonLabels",
		"patches",
		"components",
		"replicas",
		"images",
		"version",
		"commonAnnotations",
		"commonAnnotationsEnvsubst",
		"forceCommonLabels",
		"forceCommonAnnotations",
		"labelWithoutSelector",
		"labelIncludeTemplates",
		"ignoreMissingComponents",
		"kubeVersion",
		"apiVersions",
	)
	further := r.components(settings, from)
	labels := tree.Mapping()
	for key, value := range source.Pairs(r.get(settings.Key("commonLabels"))) {
		labels = tree.Merge(labels, tree.Mapping(key.Value, r.withBuildVariables(field, value.Value)))
	}
	switch {
	case len(labels.Content) == 0:
	case r.isOn(settings.Key("labelWithoutSelector")):
		entry := tree.Merge(
			tree.Under(labels, "pairs"),
			tree.Under(r.get(settings.Key("labelIncludeTemplates")), "includeTemplates"),
		)
		further = tree.Merge(further, tree.Under(list(entry), "labels"))
	default:
		further = tree.Merge(further, tree.Under(labels, "commonLabels"))
	}
	return r.addition(
		settings,
		further,
		"namespace",
		"namePrefix",
		"nameSuffix",
		"patches",
		"replicas",
		"commonAnnotations",
	)
}

// Selects reports whether Argo CD applies a file, given its path from the folder.
func (d Directory) Selects(relative string) bool {
	return (d.Recurse || !strings.Contains(relative, "/")) &&
		(d.Include == "" || disk.MatchAcross(d.Include, relative)) && (d.Exclude == "" || !disk.MatchAcross(d.Exclude, relative))
}
