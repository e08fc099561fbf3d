package gitops

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

const (
	// bootstrapSource is the name that Flux gives the source from which it manages itself.
	bootstrapSource = "flux-system"
	// sourceMarker occurs in every file that defines a source object of Flux.
	sourceMarker = "source.toolkit.fluxcd.io/"
)

// fluxObjects lists the objects that a reference can mean. Sources are often kept apart from
// the applications, so they are sought in the whole repository.
func (r *resolver) fluxObjects(kind, name string) []*manifest.Object {
	objects := r.Objects(kind, name)
	isSource := strings.HasSuffix(kind, "Repository") || kind == "HelmChart"
	if isSource && r.Search != nil {
		objects = append(objects, r.Search(sourceMarker, kind, name)...)
	}
	return objects
}

// find prefers the given namespace, but takes an object that names none: an
// overlay or another GitOps object may yet give it one.
func (r *resolver) find(kind, namespace, name string) *manifest.Object {
	var found *manifest.Object
	for _, object := range r.fluxObjects(kind, name) {
		if object.Ref.Name != name {
			continue
		}
		if object.Ref.Namespace == namespace {
			found = object
			break
		}
		if found == nil && source.Get(object.Node(), "metadata", "namespace") == nil {
			found = object
		}
	}
	if found == nil {
		r.app.Waiting++
	} else {
		r.app.Consulted = append(r.app.Consulted, found)
	}
	return found
}

// specOf gives the spec of the object that a reference names, or nil, and that object's namespace.
func (r *resolver) specOf(reference *yaml.Node, defaultNamespace string) (settings *yaml.Node, namespace string) {
	namespace = cmp.Or(source.GetString(reference, "namespace"), defaultNamespace)
	object := r.find(source.GetString(reference, "kind"), namespace, source.GetString(reference, "name"))
	if object == nil {
		return nil, namespace
	}
	return source.Get(object.Node(), "spec"), namespace
}

// gapUndefined notes a reference to an object that was not found.
func (r *resolver) gapUndefined(reference *yaml.Node) {
	kind := cmp.Or(source.GetString(reference, "kind"), "source")
	name := source.GetString(reference, "name")
	r.gap(notFound, "its %s %s is not defined in this repository", source.Clip(kind), source.Clip(name))
}

// fluxPath finds a path of the source that a sourceRef names.
func (r *resolver) fluxPath(field source.Field, reference *yaml.Node, namespace, name string) (found Source, ok bool) {
	kind := source.GetString(reference, "kind")
	sourceName := source.GetString(reference, "name")
	isBootstrap := sourceName == bootstrapSource
	var settings *yaml.Node
	// The bootstrap source need not be defined, so there is no waiting for it.
	if !isBootstrap || len(r.fluxObjects(kind, sourceName)) > 0 {
		settings, _ = r.specOf(reference, namespace)
	}
	original, isCopy := r.originalPath(kind, sourceName, name)
	switch {
	case isCopy:
		found, ok = r.locate(field, original, r.Roots)
	case kind == "GitRepository":
		found, ok = r.inRepository(field, gitSource(settings), name, isBootstrap)
		if ok && source.Get(settings, "include") != nil {
			r.without("the repositories that its GitRepository includes")
		}
	case kind == "Bucket", kind == "OCIRepository" && isBootstrap:
		// A pipeline fills these from the repository.
		found, ok = r.locate(field, name, r.Roots)
	case kind == "OCIRepository" && settings != nil:
		found, ok = r.inRemote(field, ociSource(settings), name)
	default:
		r.gapUndefined(reference)
	}
	found.Flux = &Flux{
		Ignore:             source.GetString(settings, "ignore"),
		RecursesSubmodules: isOn(source.Get(settings, "recurseSubmodules")),
	}
	return found, ok
}

// gitSource reads the spec of a GitRepository.
func gitSource(settings *yaml.Node) remote.Source {
	version := gitVersion(source.Get(settings, "ref"))
	return remote.Source{Kind: remote.Git, URL: source.GetString(settings, "url"), Version: version}
}

// gitVersion takes the fields of a ref in Flux's order of precedence.
func gitVersion(ref *yaml.Node) string {
	for _, key := range []string{"commit", "name", "semver"} {
		if version := source.GetString(ref, key); version != "" {
			return version
		}
	}
	if tag := source.GetString(ref, "tag"); tag != "" {
		return "refs/tags/" + tag
	}
	return "refs/heads/" + cmp.Or(source.GetString(ref, "branch"), "master")
}

// ociSource reads the spec of an OCIRepository.
func ociSource(settings *yaml.Node) remote.Source {
	ref := source.Get(settings, "ref")
	tag := remote.ExactTag + cmp.Or(source.GetString(ref, "tag"), "latest")
	return remote.Source{
		Kind:     remote.Artifact,
		URL:      strings.TrimRight(source.GetString(settings, "url"), "/"),
		Insecure: isOn(source.Get(settings, "insecure")),
		Version:  cmp.Or(source.GetString(ref, "digest"), source.GetString(ref, "semver"), tag),
		Filter:   source.GetString(ref, "semverFilter"),
		Layer:    source.GetString(settings, "layerSelector", "mediaType"),
	}
}

// originalPath follows a path of an ExternalArtifact back to the repository, through the
// ArtifactGenerator that copies folders into the artifact.
func (r *resolver) originalPath(kind, artifactName, name string) (string, bool) {
	if kind != "ExternalArtifact" {
		return "", false
	}
	for _, generator := range r.Objects("ArtifactGenerator", "") {
		for _, artifact := range source.Elements(source.Get(generator.Node(), "spec", "artifacts")) {
			if source.GetString(artifact, "name") != artifactName {
				continue
			}
			for _, operation := range source.Elements(source.Get(artifact, "copy")) {
				if original, ok := beforeCopy(operation, name); ok {
					r.app.Consulted = append(r.app.Consulted, generator)
					return original, true
				}
			}
		}
	}
	return "", false
}

// beforeCopy undoes an operation such as {from: "@repo/base/**", to: "@artifact/web/"} for one path.
func beforeCopy(operation *yaml.Node, name string) (string, bool) {
	_, from, _ := strings.Cut(source.GetString(operation, "from"), "/")
	from, isFolder := strings.CutSuffix("/"+from, "/**")
	to := path.Clean("/" + strings.TrimPrefix(source.GetString(operation, "to"), "@artifact"))
	rest, isInside := strings.CutPrefix(path.Clean("/"+name)+"/", strings.TrimSuffix(to, "/")+"/")
	return path.Join(from, rest), isFolder && isInside
}
