package gitops

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// bootstrapSource is the name that Flux gives the source from which it manages itself.
const bootstrapSource = "flux-system"

func (r *resolver) fluxKustomization() {
	r.fluxDestination()
	found, ok := r.fluxPath(spec("path"), r.get(spec("sourceRef")), r.object.Ref.Namespace, r.text(spec("path")))
	if !ok {
		return
	}
	further := r.components(spec(), found)
	found.Namespace = r.text(spec("targetNamespace"))
	if found.Namespace != "" {
		further = tree.Merge(further, tree.Mapping("namespace", found.Namespace))
	}
	if labels := r.get(spec("commonMetadata", "labels")); labels != nil {
		further = tree.Merge(further, tree.Under(list(tree.Under(labels, "pairs")), "labels"))
	}
	found.Additions = []kustomize.Addition{r.addition(spec(), further, "patches", "images", "namePrefix", "nameSuffix")}
	found.Holder, found.Flux.Variables = r.holder, r.variables()
	r.app.Sources = append(r.app.Sources, found)
}

func (r *resolver) fluxDestination() {
	r.app.Destination.Name = cmp.Or(
		r.text(spec("kubeConfig", "secretRef", "name")),
		r.text(spec("kubeConfig", "configMapRef", "name")),
	)
}

// referent gives the spec of what a reference names, or nil.
func (r *resolver) referent(reference *yaml.Node, namespace string) (*yaml.Node, string) {
	namespace = cmp.Or(source.GetString(reference, "namespace"), namespace)
	if object := r.find(
		source.GetString(reference, "kind"),
		namespace,
		source.GetString(reference, "name"),
	); object != nil {
		return source.Get(object.Node(), "spec"), namespace
	}
	return nil, namespace
}

func (r *resolver) lacks(reference *yaml.Node) {
	r.gap(
		notFound,
		"its %s %s is not defined in this repository",
		source.Clip(cmp.Or(source.GetString(reference, "kind"), "source")),
		source.Clip(source.GetString(reference, "name")),
	)
}

// fluxPath finds a path of the source that a sourceRef names.
func (r *resolver) fluxPath(field source.Field, reference *yaml.Node, namespace, name string) (found Source, ok bool) {
	kind := source.GetString(reference, "kind")
	sourceName := source.GetString(reference, "name")
	var settings *yaml.Node
	if sourceName != bootstrapSource || len(r.Objects(kind, sourceName)) > 0 {
		settings, _ = r.referent(reference, namespace)
	}
	switch copied, isCopied := r.artifactPath(kind, sourceName, name); {
	case isCopied:
		found, ok = r.locate(field, copied, r.Roots)
	case kind == "GitRepository":
		repository := remote.Source{
			Kind:    remote.Git,
			URL:     source.GetString(settings, "url"),
			Version: gitVersion(source.Get(settings, "ref")),
		}
		found, ok = r.inRepository(field, repository, name, sourceName == bootstrapSource)
		if ok && source.Get(settings, "include") != nil {
			r.without("the repositories that its GitRepository includes")
		}
	case kind == "Bucket", kind == "OCIRepository" && sourceName == bootstrapSource:
		// These are filled from the repository, by a pipeline.
		found, ok = r.locate(field, name, r.Roots)
	case kind == "OCIRepository" && settings != nil:
		found, ok = r.inBorrowed(field, ociSource(settings), name)
	default:
		r.lacks(reference)
	}
	found.Flux = &Flux{Ignore: source.GetString(settings, "ignore")}
	return found, ok
}

func gitVersion(ref *yaml.Node) string {
	if version := cmp.Or(
		source.GetString(ref, "commit"),
		source.GetString(ref, "name"),
		source.GetString(ref, "semver"),
	); version != "" {
		return version
	}
	if tag := source.GetString(ref, "tag"); tag != "" {
		return "refs/tags/" + tag
	}
	return "refs/heads/" + cmp.Or(source.GetString(ref, "branch"), "master")
}

func ociSource(settings *yaml.Node) remote.Source {
	ref := source.Get(settings, "ref")
	return remote.Source{
		Kind:     remote.Artifact,
		URL:      strings.TrimRight(source.GetString(settings, "url"), "/"),
		Insecure: isOn(source.Get(settings, "insecure")),
		Version: cmp.Or(
			source.GetString(ref, "digest"),
			source.GetString(ref, "semver"),
			remote.ExactTag+cmp.Or(source.GetString(ref, "tag"), "latest"),
		),
		Filter: source.GetString(ref, "semverFilter"),
		Layer:  source.GetString(settings, "layerSelector", "mediaType"),
	}
}

// artifactPath follows a path back through the ArtifactGenerator that copies
// folders of the repository into an artifact.
func (r *resolver) artifactPath(kind, artifactName, name string) (string, bool) {
	if kind != "ExternalArtifact" {
		return "", false
	}
	for _, generator := range r.Objects("ArtifactGenerator", "") {
		for _, artifact := range source.Elements(source.Get(generator.Node(), "spec", "artifacts")) {
			if source.GetString(artifact, "name") != artifactName {
				continue
			}
			for _, operation := range source.Elements(source.Get(artifact, "copy")) {
				_, from, _ := strings.Cut(source.GetString(operation, "from"), "/")
				from, isFolder := strings.CutSuffix("/"+from, "/**")
				to := path.Clean("/" + strings.TrimPrefix(source.GetString(operation, "to"), "@artifact"))
				if rest, inside := strings.CutPrefix(
					path.Clean("/"+name)+"/",
					strings.TrimSuffix(to, "/")+"/",
				); isFolder &&
					inside {
					return path.Join(from, rest), true
				}
			}
		}
	}
	return "", false
}
