package admission

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/kube"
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
	// takesPatch is set if a container of its name in the template is laid over it, and does not take its place.
	takesPatch bool
	// isNative is set for one that runs among the init containers, ahead of the pod's own.
	isNative bool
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
		added.takesPatch = true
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
	added.takesPatch = webhook.takesPatch
	added.isNative = webhook.isNative != nil && webhook.isNative(pod) && r.config.Version >= nativeSidecarsSince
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

// nativeSidecarsSince is the Kubernetes version from which Istio injects its proxy as an init container.
const nativeSidecarsSince kube.Version = 33

// addContainer adds a sidecar to a list, unless the template already has a container of that name.
func (r *review) addContainer(list *[]corev1.Container, added sidecar) {
	for container := range podspec.Containers(r.Spec) {
		if container.Name == added.name {
			r.patch(container, added)
			return
		}
	}
	if !r.goesBy(added) {
		return
	}
	size := added.size
	size.Requests = resources.WithDefaults(size.Requests, size.Limits)
	container := corev1.Container{Name: added.name, Image: podspec.InjectedImage, Resources: size}
	if added.isNative {
		container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		r.Pod.Spec.InitContainers = slices.Insert(r.Pod.Spec.InitContainers, 0, container)
	} else {
		*list = append(*list, container)
	}
}

// goesBy reports whether to go by a sidecar's size, which is an assumption unless the config states it.
func (r *review) goesBy(added sidecar) bool {
	const assumption = "the sidecar %s is injected as by default; state its size under sidecars in the config"
	return added.isConfigured || r.assume(fmt.Sprintf(assumption, added.name))
}

// patch gives a container of the template the sidecar's requests and limits that it does not state.
func (r *review) patch(stated podspec.Container, added sidecar) {
	size := stated.Resources
	size.Requests = resources.WithDefaults(size.Requests, added.size.Requests)
	size.Limits = resources.WithDefaults(size.Limits, added.size.Limits)
	addsNothing := len(size.Requests) == len(stated.Resources.Requests) &&
		len(size.Limits) == len(stated.Resources.Limits)
	if !added.takesPatch || addsNothing || !r.goesBy(added) {
		return
	}
	size.Requests = resources.WithDefaults(size.Requests, size.Limits)
	for container := range podspec.Containers(r.Pod.Spec) {
		if container.Name == added.name {
			container.Resources = size
		}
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
