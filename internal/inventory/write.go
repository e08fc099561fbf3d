package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// writer lays the short form out as a person would write it.
type writer struct{ strings.Builder }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) header(state *manifest.ClusterState, provider string, classes []*schedulingv1.PriorityClass) {
	w.line("apiVersion: schedlint/v1\nkind: Inventory")
	if state.KubeVersion != "" {
		w.line("kubeVersion: %q", state.KubeVersion)
	}
	if provider != "" {
		w.line("provider: %s", provider)
	}
	if len(state.Gates) > 0 {
		w.line("featureGates:")
	}
	for _, gate := range slices.Sorted(maps.Keys(state.Gates)) {
		w.line("  %q: %t", gate, state.Gates[gate])
	}
	// The classes of Kubernetes itself exist in every cluster.
	classes = slices.DeleteFunc(classes, func(class *schedulingv1.PriorityClass) bool {
		return class.Name == "system-cluster-critical" || class.Name == "system-node-critical"
	})
	if len(classes) > 0 {
		w.line("priorityClasses:")
	} else if state.ListsClasses {
		w.line("priorityClasses: {}")
	}
	for _, class := range classes {
		more := ""
		if class.PreemptionPolicy != nil && *class.PreemptionPolicy == corev1.PreemptNever {
			more += ", preemptionPolicy: Never"
		}
		if class.GlobalDefault {
			more += ", globalDefault: true"
		}
		if more == "" {
			w.line("  %s: %d", scalar(class.Name), class.Value)
		} else {
			w.line("  %s: {value: %d%s}", scalar(class.Name), class.Value, more)
		}
	}
}

func (w *writer) pools(groups []*group) {
	if len(groups) > 0 {
		w.line("pools:")
	}
	for _, g := range groups {
		w.line("  - name: %s\n    count: %d", scalar(g.name), len(g.nodes))
		if g.maxCount > len(g.nodes) {
			w.line("    maxCount: %d", g.maxCount)
		}
		w.list("    zones", g.zones)
		if g.cordoned {
			w.line("    cordoned: true")
		}
		if g.spot != nil {
			w.line("    spot: %t", *g.spot)
		}
		if g.attachLimit != nil {
			w.line("    attachLimit: %d", *g.attachLimit)
		}
		if g.upgrade != nil {
			w.line("    upgrade: {maxSurge: %d, maxUnavailable: %d}", g.upgrade.MaxSurge, g.upgrade.MaxUnavailable)
		}
		w.line("    allocatable: %s", resources(g.allocatable))
		w.labels("    ", g.labels)
		w.list("    taints", g.taints)
		if len(g.daemons) > 0 {
			w.line("    daemonSets:")
		}
		for _, pod := range g.daemons {
			w.daemonSet(pod)
		}
	}
}

func (w *writer) daemonSet(pod *corev1.Pod) {
	const indent = "        "
	w.line("      - name: %s", scalar(daemonName(pod)))
	if pod.Namespace != metav1.NamespaceSystem {
		w.line(indent+"namespace: %s", scalar(pod.Namespace))
	}
	if requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}); len(requests) > 0 {
		w.line(indent+"requests: %s", resources(requests))
	}
	if pod.Spec.Priority != nil && *pod.Spec.Priority != 0 {
		w.line(indent+"priority: %d", *pod.Spec.Priority)
	}
	if ports := hostPorts(pod); len(ports) > 0 {
		w.line(indent+"hostPorts: [%s]", strings.Join(ports, ", "))
	}
	labels := maps.Clone(pod.Labels)
	delete(labels, "controller-revision-hash")
	delete(labels, "pod-template-generation")
	w.labels(indent, labels)
}

func hostPorts(pod *corev1.Pod) []string {
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(container corev1.Container) bool {
		return container.RestartPolicy == nil || *container.RestartPolicy != corev1.ContainerRestartPolicyAlways
	})
	var ports []string
	for _, container := range slices.Concat(sidecars, pod.Spec.Containers) {
		for _, port := range container.Ports {
			if pod.Spec.HostNetwork {
				port.HostPort = port.ContainerPort
			}
			text := strconv.Itoa(int(port.HostPort))
			if port.Protocol == corev1.ProtocolUDP || port.Protocol == corev1.ProtocolSCTP {
				text += "/" + string(port.Protocol)
			}
			if port.HostPort > 0 && !slices.Contains(ports, text) {
				ports = append(ports, text)
			}
		}
	}
	return ports
}

func (w *writer) list(key string, items []string) {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = scalar(item)
	}
	if len(items) > 0 {
		w.line("%s: [%s]", key, strings.Join(written, ", "))
	}
}

func (w *writer) labels(indent string, labels map[string]string) {
	if len(labels) > 0 {
		w.line("%slabels:", indent)
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		w.line("%s  %s: %s", indent, scalar(key), scalar(labels[key]))
	}
}

func resources(list corev1.ResourceList) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		amount := list[name]
		entries = append(entries, scalar(string(name))+": "+amount.String())
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// scalar quotes text unless it is plainly a string in any context.
func scalar(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
	if strings.Trim(text, safe) == "" && text != "-" && source.TypeOf(&yaml.Node{Kind: yaml.ScalarNode, Value: text}) == source.String {
		return text
	}
	return strconv.Quote(text)
}

// keptFields are the kinds that the short form has no words for, and what of
// them bears on scheduling.
var keptFields = map[string][]string{
	"Namespace":    {"metadata.labels"},
	"LimitRange":   {"metadata.namespace", "spec"},
	"RuntimeClass": {"handler", "overhead", "scheduling"},
	"StorageClass": {"provisioner", "volumeBindingMode", "allowedTopologies", "parameters.type", "parameters.replication-type", "parameters.skuName", "parameters.skuname"},
	"NodePool": {"spec.template.metadata.labels", "spec.template.spec.taints", "spec.template.spec.requirements", "spec.template.spec.nodeClassRef.group",
		"spec.limits", "spec.replicas", "spec.weight", "spec.disruption"},
}

// object writes a document with the kept fields of an object.
func (w *writer) object(object *manifest.Object) {
	if _, named := object.Value.GetLabels()[corev1.LabelMetadataName]; object.Ref.Kind == "Namespace" && len(object.Value.GetAnnotations()) == 0 &&
		(len(object.Value.GetLabels()) == 0 || named && len(object.Value.GetLabels()) == 1) {
		return
	}
	fields := []source.Field{{"metadata", "name"}}
	for _, key := range slices.Sorted(maps.Keys(object.Value.GetAnnotations())) {
		fields = append(fields, source.Field{"metadata", "annotations", key})
	}
	for _, path := range keptFields[object.Ref.Kind] {
		fields = append(fields, source.Dotted(path))
	}
	w.fields(object, fields...)
}

func (w *writer) fields(object *manifest.Object, fields ...source.Field) {
	whole, kept := object.Node(), &yaml.Node{Kind: yaml.MappingNode}
	for _, field := range fields {
		if value := source.Get(whole, field...); source.TypeOf(value) != source.Null {
			graft(kept, field, restyled(value))
		}
	}
	w.line("---\napiVersion: %s\nkind: %s", scalar(object.APIVersion()), object.Ref.Kind)
	if text, err := yaml.Marshal(kept); err == nil && len(kept.Content) > 0 {
		w.Write(text)
	}
}

func graft(mapping *yaml.Node, field source.Field, value *yaml.Node) {
	below := source.Get(mapping, field[0])
	if below == nil {
		below = &yaml.Node{Kind: yaml.MappingNode}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: field[0]}, below)
	}
	if len(field) == 1 {
		*below = *value
	} else {
		graft(below, field[1:], value)
	}
}

// restyled copies a node in block style, without comments and anchors, so that
// a dump gives the same bytes as YAML and as JSON.
func restyled(node *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: node.Kind, Value: node.Value}
	if source.TypeOf(node) == source.String && scalar(node.Value) != node.Value {
		copied.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, restyled(child))
	}
	return copied
}
