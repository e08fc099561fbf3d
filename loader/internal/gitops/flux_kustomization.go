package gitops

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// FluxKustomization reads a Kustomization of Flux.
func FluxKustomization(object *manifest.Object, context Context) App {
	r := newResolver(object, context)
	r.app.Destination = r.fluxDestination()
	r.app.Sync.Sync = manifest.Sync{Tool: "Flux", By: object.Ref, Recreates: r.isOn(spec("force"))}
	r.ignoreDifferences(spec("ignore"))

	found, ok := r.fluxPath(spec("path"), r.get(spec("sourceRef")), object.Ref.Namespace, r.text(spec("path")))
	if !ok {
		return r.app
	}
	further := r.components(spec(), found)
	found.Namespace = r.text(spec("targetNamespace"))
	if found.Namespace != "" {
		further = tree.Merge(further, tree.Mapping("namespace", found.Namespace))
	}
	if labels := r.get(spec("commonMetadata", "labels")); labels != nil {
		entry := tree.Under(labels, "pairs")
		further = tree.Merge(further, tree.Under(tree.List(entry), "labels"))
	}
	found.Additions = []kustomize.Addition{r.addition(spec(), further, "patches", "images", "namePrefix", "nameSuffix")}
	found.Holder = r.holder
	found.Flux.Variables = r.variables()
	r.app.Sources = []Source{found}
	return r.app
}

// fluxDestination names another cluster after the object that holds its kubeconfig.
func (r *resolver) fluxDestination() Destination {
	secret := r.text(spec("kubeConfig", "secretRef", "name"))
	configMap := r.text(spec("kubeConfig", "configMapRef", "name"))
	return Destination{Name: cmp.Or(secret, configMap)}
}
