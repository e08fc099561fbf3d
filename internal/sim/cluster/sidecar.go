package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/manifest"
)

// injectee is what a webhook sees of a pod.
type injectee struct {
	*corev1.PodTemplateSpec
	namespace metav1.ObjectMeta
}

// injector is a well-known webhook. Sizes are the requests for CPU and memory, and then the limits.
type injector struct {
	container string
	injects   func(injectee) bool
	// usual are the installed defaults, and notes the annotations that change them.
	usual, notes [4]string
	// inherits is set if a namespace's annotations count, and allOrNone if one of them drops all defaults.
	inherits, allOrNone bool
	// prepares reports whether it adds an init container of the same size, and whether only that.
	prepares func(injectee) (first, only bool)
}

var injectors = []injector{
	{
		container: "istio-proxy", injects: istioInjects, usual: [4]string{"100m", "128Mi", "2", "1Gi"}, allOrNone: true,
		notes: prefixed("sidecar.istio.io/", "proxyCPU", "proxyMemory", "proxyCPULimit", "proxyMemoryLimit"),
	},
	{
		container: "linkerd-proxy",
		inherits:  true,
		notes:     prefixed("config.linkerd.io/proxy-", "cpu-request", "memory-request", "cpu-limit", "memory-limit"),
		injects: func(p injectee) bool {
			mode := cmp.Or(p.Annotations["linkerd.io/inject"], p.namespace.Annotations["linkerd.io/inject"])
			return (mode == "enabled" || mode == "ingress") && p.meshable()
		},
	},
	{
		container: "vault-agent",
		usual:     [4]string{"250m", "64Mi", "500m", "128Mi"},
		notes:     prefixed(vault, "requests-cpu", "requests-mem", "limits-cpu", "limits-mem"),
		injects:   func(p injectee) bool { return p.says(vault+"inject") && p.namespace.Name != metav1.NamespaceSystem },
		prepares: func(p injectee) (bool, bool) {
			return p.Annotations[vault+"pre-populate"] != "false", p.says(vault + "pre-populate-only")
		},
	},
	{
		container: "daprd",
		notes:     prefixed("dapr.io/sidecar-", "cpu-request", "memory-request", "cpu-limit", "memory-limit"),
		injects:   func(p injectee) bool { return p.says("dapr.io/enabled") },
	},
}

const vault = "vault.hashicorp.com/agent-"

func prefixed(prefix string, names ...string) (keys [4]string) {
	for i, name := range names {
		keys[i] = prefix + name
	}
	return keys
}

func (p injectee) says(annotation string) bool {
	yes, _ := strconv.ParseBool(p.Annotations[annotation])
	return yes
}

func (p injectee) meshable() bool {
	return !p.Spec.HostNetwork && p.namespace.Name != metav1.NamespaceSystem
}

func istioInjects(p injectee) bool {
	const wish, revision = "sidecar.istio.io/inject", "istio.io/rev"
	mode, labelled := p.namespace.Labels["istio-injection"]
	switch {
	case !p.meshable() || cmp.Or(p.Labels[wish], p.Annotations[wish]) == "false":
		return false
	case labelled:
		return mode == "enabled"
	}
	return p.namespace.Labels[revision] != "" || p.Labels[wish] == "true" || p.Labels[revision] != ""
}

// inject adds the containers of operators and webhooks. A size that the config does not give is an assumption.
func (c *Cluster) inject(w *Workload) {
	name, spec := w.Ref.Namespace, w.Pod.Spec
	pod := injectee{
		w.Template,
		metav1.ObjectMeta{Name: name, Labels: c.namespaces[name], Annotations: c.namespaceNotes[name]},
	}
	add := func(list *[]corev1.Container, name string, size corev1.ResourceRequirements, stated bool) {
		for container := range Containers(&w.Template.Spec) {
			if container.Name == name {
				return
			}
		}
		size.Requests = filled(size.Requests, size.Limits)
		if stated ||
			c.assumes(
				w.Ref,
				fmt.Sprintf(
					"the sidecar %s is injected as by default; state its size under sidecars in the config",
					name,
				),
			) {
			*list = append(*list, corev1.Container{Name: name, Image: injectedImage, Resources: size})
		}
	}
	configured := slices.DeleteFunc(
		slices.Clone(c.options.Sidecars),
		func(s policy.Sidecar) bool { return !pod.gets(s) },
	)
	take := func(name string, usual corev1.ResourceRequirements) (corev1.ResourceRequirements, bool) {
		i := slices.IndexFunc(configured, func(s policy.Sidecar) bool { return s.Name == name })
		if i >= 0 {
			usual = corev1.ResourceRequirements{Requests: configured[i].Requests, Limits: configured[i].Limits}
		}
		configured = slices.DeleteFunc(configured, func(s policy.Sidecar) bool { return s.Name == name })
		return usual, i >= 0
	}
	for _, container := range cmp.Or(w.Set, &manifest.PodSet{}).Assumed {
		size, stated := take(container.Name, container.Resources)
		add(&spec.Containers, container.Name, size, stated)
	}
	take("config-reloader", corev1.ResourceRequirements{})
	for _, known := range injectors {
		size, stated := take(known.container, corev1.ResourceRequirements{})
		if !known.injects(pod) {
			continue
		}
		if !stated {
			size = sized(known.usual)
		}
		size = known.annotated(pod, size)
		first, only := false, false
		if known.prepares != nil {
			first, only = known.prepares(pod)
		}
		if first {
			add(&spec.InitContainers, known.container+"-init", size, stated)
		}
		if !only {
			add(&spec.Containers, known.container, size, stated)
		}
	}
	for len(configured) > 0 {
		name := configured[0].Name
		size, _ := take(name, corev1.ResourceRequirements{})
		add(&spec.Containers, name, size, true)
	}
}

func (p injectee) gets(sidecar policy.Sidecar) bool {
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, p.namespace.Name) }
	return (len(sidecar.Namespaces) == 0 || slices.ContainsFunc(sidecar.Namespaces, matches)) &&
		labels.SelectorFromValidatedSet(sidecar.PodLabels).Matches(labels.Set(p.Labels))
}

func sized(sizes [4]string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: manifest.Sizes(sizes[0], sizes[1]),
		Limits:   manifest.Sizes(sizes[2], sizes[3]),
	}
}

func (i injector) annotated(pod injectee, usual corev1.ResourceRequirements) corev1.ResourceRequirements {
	var sizes [4]string
	for n, key := range i.notes {
		sizes[n] = pod.Annotations[key]
		if sizes[n] == "" && i.inherits {
			sizes[n] = pod.namespace.Annotations[key]
		}
	}
	own := sized(sizes)
	if i.allOrNone && sizes != [4]string{} {
		return own
	}
	return corev1.ResourceRequirements{
		Requests: filled(own.Requests, usual.Requests),
		Limits:   filled(own.Limits, usual.Limits),
	}
}
