package admission

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// configReloader is the container that the Prometheus operator adds.
const configReloader = "config-reloader"

// sidecar is a container that no manifest has.
type sidecar struct {
	name string
	size corev1.ResourceRequirements
	// isConfigured is set if schedlint's config gives the size. Any other size is an assumption.
	isConfigured bool
}

// injectSidecars adds the containers of the operator, then those of the well-known webhooks,
// and then the other sidecars of the config.
func (r *review) injectSidecars() {
	pod := webhookPod{PodTemplateSpec: r.Template, namespace: r.Namespace}
	if namespace := r.config.Namespaces[r.Namespace]; namespace != nil {
		pod.namespaceLabels = namespace.Value.GetLabels()
		pod.namespaceAnnotations = namespace.Value.GetAnnotations()
	}
	configured := configuredSidecars(lists.Filter(r.config.Sidecars, pod.isSelectedBy))
	containers := &r.Pod.Spec.Containers
	for _, container := range r.OperatorContainers {
		added := configured.take(container.Name)
		if !added.isConfigured {
			added.size = container.Resources
		}
		r.addContainer(containers, added)
	}
	// For a well-known container the config gives only the size, and adds it to no pod.
	configured.take(configReloader)
	for i := range injectors {
		added := configured.take(injectors[i].container)
		if injectors[i].injects(pod) {
			r.runInjector(&injectors[i], pod, added)
		}
	}
	for len(configured) > 0 {
		r.addContainer(containers, configured.take(configured[0].Name))
	}
}

func (r *review) runInjector(webhook *injector, pod webhookPod, added sidecar) {
	if !added.isConfigured {
		added.size = webhook.defaults.parse()
	}
	added.size = webhook.resize(added.size, pod)
	addsInitContainer := false
	addsSidecar := true
	if webhook.adds != nil {
		addsInitContainer, addsSidecar = webhook.adds(pod)
	}
	if addsInitContainer {
		initContainer := added
		initContainer.name += "-init"
		r.addContainer(&r.Pod.Spec.InitContainers, initContainer)
	}
	if addsSidecar {
		r.addContainer(&r.Pod.Spec.Containers, added)
	}
}

// addContainer appends a sidecar to a list, unless the template already has a container of that name.
func (r *review) addContainer(list *[]corev1.Container, added sidecar) {
	for container := range podspec.Containers(&r.Template.Spec) {
		if container.Name == added.name {
			return
		}
	}
	const assumption = "the sidecar %s is injected as by default; state its size under sidecars in the config"
	if added.isConfigured || r.assume(fmt.Sprintf(assumption, added.name)) {
		size := added.size
		size.Requests = resources.WithDefaults(size.Requests, size.Limits)
		*list = append(*list, corev1.Container{Name: added.name, Image: podspec.InjectedImage, Resources: size})
	}
}

func (p webhookPod) isSelectedBy(entry policy.Sidecar) bool {
	matchesNamespace := func(glob string) bool { return doublestar.MatchUnvalidated(glob, p.namespace) }
	inNamespace := len(entry.Namespaces) == 0 || slices.ContainsFunc(entry.Namespaces, matchesNamespace)
	return inNamespace && labels.SelectorFromValidatedSet(entry.PodLabels).Matches(labels.Set(p.Labels))
}

// configuredSidecars are the config's entries for a pod that have not been used yet.
type configuredSidecars []policy.Sidecar

// take removes the entries of a name, and returns a sidecar with the size of the first, if there is one.
func (c *configuredSidecars) take(name string) sidecar {
	hasName := func(entry policy.Sidecar) bool { return entry.Name == name }
	i := slices.IndexFunc(*c, hasName)
	if i < 0 {
		return sidecar{name: name}
	}
	first := (*c)[i]
	*c = slices.DeleteFunc(*c, hasName)
	size := corev1.ResourceRequirements{Requests: first.Requests, Limits: first.Limits}
	return sidecar{name: name, size: size, isConfigured: true}
}
