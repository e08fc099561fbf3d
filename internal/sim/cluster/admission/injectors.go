package admission

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// injector is a well-known webhook that adds a sidecar.
type injector struct {
	container string
	injects   func(webhookPod) bool
	// defaults are those of a standard installation, and annotations names the annotations that change them.
	defaults, annotations sizes
	// readsNamespace is set if the annotations of the pod's namespace count too.
	readsNamespace bool
	// dropsDefaults is set if one annotation drops all the defaults.
	dropsDefaults bool
	// emptyRemoves is set if an empty annotation takes a default away.
	emptyRemoves bool
	// takesPatch and isNative say the same as those of a sidecar. isNative may be nil.
	takesPatch bool
	isNative   func(webhookPod) bool
	// adds says which containers it adds. If it is nil, it adds only the sidecar.
	adds func(webhookPod) (initContainer, sidecar bool)
}

// injectors is the table of them. To add one, add a row and the function that says which pods it injects.
var injectors = []injector{
	{
		container: "istio-proxy",
		injects:   istioInjects,
		defaults:  sizes{cpuRequest: "100m", memoryRequest: "128Mi", cpuLimit: "2", memoryLimit: "1Gi"},
		annotations: sizes{
			cpuRequest:    "sidecar.istio.io/proxyCPU",
			memoryRequest: "sidecar.istio.io/proxyMemory",
			cpuLimit:      "sidecar.istio.io/proxyCPULimit",
			memoryLimit:   "sidecar.istio.io/proxyMemoryLimit",
		},
		dropsDefaults: true,
		takesPatch:    true,
		isNative:      istioIsNative,
	},
	{
		container: "linkerd-proxy",
		injects:   linkerdInjects,
		annotations: sizes{
			cpuRequest:    "config.linkerd.io/proxy-cpu-request",
			memoryRequest: "config.linkerd.io/proxy-memory-request",
			cpuLimit:      "config.linkerd.io/proxy-cpu-limit",
			memoryLimit:   "config.linkerd.io/proxy-memory-limit",
		},
		readsNamespace: true,
	},
	{
		container: "vault-agent",
		injects:   vaultInjects,
		defaults:  sizes{cpuRequest: "250m", memoryRequest: "64Mi", cpuLimit: "500m", memoryLimit: "128Mi"},
		annotations: sizes{
			cpuRequest:    "vault.hashicorp.com/agent-requests-cpu",
			memoryRequest: "vault.hashicorp.com/agent-requests-mem",
			cpuLimit:      "vault.hashicorp.com/agent-limits-cpu",
			memoryLimit:   "vault.hashicorp.com/agent-limits-mem",
		},
		emptyRemoves: true,
		adds:         vaultAdds,
	},
	{
		container: "daprd",
		injects:   daprInjects,
		annotations: sizes{
			cpuRequest:    "dapr.io/sidecar-cpu-request",
			memoryRequest: "dapr.io/sidecar-memory-request",
			cpuLimit:      "dapr.io/sidecar-cpu-limit",
			memoryLimit:   "dapr.io/sidecar-memory-limit",
		},
	},
}

func istioInjects(p webhookPod) bool {
	const (
		inject   = "sidecar.istio.io/inject"
		revision = "istio.io/rev"
	)
	optsOut := cmp.Or(p.Labels[inject], p.Annotations[inject]) == "false"
	if optsOut || !p.canJoinMesh() {
		return false
	}
	if mode, isSet := p.namespaceLabels["istio-injection"]; isSet {
		return mode == "enabled"
	}
	return p.namespaceLabels[revision] != "" || p.Labels[inject] == "true" || p.Labels[revision] != ""
}

func istioIsNative(p webhookPod) bool {
	return p.Annotations["sidecar.istio.io/nativeSidecar"] != "false"
}

func linkerdInjects(p webhookPod) bool {
	const inject = "linkerd.io/inject"
	mode := cmp.Or(p.Annotations[inject], p.namespaceAnnotations[inject])
	return (mode == "enabled" || mode == "ingress") && p.canJoinMesh()
}

func vaultInjects(p webhookPod) bool {
	return p.enables("vault.hashicorp.com/agent-inject") && p.namespace != metav1.NamespaceSystem
}

func vaultAdds(p webhookPod) (initContainer, sidecar bool) {
	initContainer = p.Annotations["vault.hashicorp.com/agent-pre-populate"] != "false"
	sidecar = !p.enables("vault.hashicorp.com/agent-pre-populate-only")
	return initContainer, sidecar
}

func daprInjects(p webhookPod) bool {
	value := strings.ToLower(strings.TrimSpace(p.Annotations["dapr.io/enabled"]))
	return slices.Contains([]string{"y", "yes", "true", "t", "on", "1"}, value)
}

// webhookPod is what a webhook sees of a pod.
type webhookPod struct {
	*corev1.PodTemplateSpec
	namespace                             string
	namespaceLabels, namespaceAnnotations map[string]string
}

// enables reports whether one of the pod's annotations is true.
func (p webhookPod) enables(annotation string) bool {
	isTrue, _ := strconv.ParseBool(p.Annotations[annotation])
	return isTrue
}

func (p webhookPod) canJoinMesh() bool {
	return !p.Spec.HostNetwork && p.namespace != metav1.NamespaceSystem
}

// sizes has a string for each of a container's requests and limits.
type sizes struct{ cpuRequest, memoryRequest, cpuLimit, memoryLimit string }

// parse leaves out what is not a quantity.
func (s sizes) parse() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: manifest.Sizes(s.cpuRequest, s.memoryRequest),
		Limits:   manifest.Sizes(s.cpuLimit, s.memoryLimit),
	}
}

// resize applies a pod's annotations to the default size of the sidecar.
func (i *injector) resize(defaults corev1.ResourceRequirements, pod webhookPod) corev1.ResourceRequirements {
	read := func(annotation string) string {
		value := pod.Annotations[annotation]
		if value == "" && i.readsNamespace {
			return pod.namespaceAnnotations[annotation]
		}
		return value
	}
	annotated := sizes{
		cpuRequest:    read(i.annotations.cpuRequest),
		memoryRequest: read(i.annotations.memoryRequest),
		cpuLimit:      read(i.annotations.cpuLimit),
		memoryLimit:   read(i.annotations.memoryLimit),
	}
	size := annotated.parse()
	if i.dropsDefaults && annotated != (sizes{}) {
		return size
	}
	size.Requests = resources.WithDefaults(size.Requests, defaults.Requests)
	size.Limits = resources.WithDefaults(size.Limits, defaults.Limits)
	if i.emptyRemoves {
		size.Requests = pod.withoutEmptied(size.Requests, i.annotations.cpuRequest, i.annotations.memoryRequest)
		size.Limits = pod.withoutEmptied(size.Limits, i.annotations.cpuLimit, i.annotations.memoryLimit)
	}
	return size
}

// withoutEmptied leaves out the amounts whose annotation is there and is empty.
func (p webhookPod) withoutEmptied(amounts corev1.ResourceList, ofCPU, ofMemory string) corev1.ResourceList {
	annotations := map[corev1.ResourceName]string{corev1.ResourceCPU: ofCPU, corev1.ResourceMemory: ofMemory}
	kept := maps.Clone(amounts)
	for name, annotation := range annotations {
		if value, isThere := p.Annotations[annotation]; isThere && value == "" {
			delete(kept, name)
		}
	}
	return kept
}
