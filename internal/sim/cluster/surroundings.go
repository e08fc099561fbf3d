package cluster

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
)

// readSurroundings files the objects that admission and the scheduler consult.
func (c *Cluster) readSurroundings(visible []visibleObject) {
	c.namespaces = map[string]labels.Set{}
	c.namespaceNotes = map[string]map[string]string{}
	c.limitRanges = map[string][]*manifest.Object{}
	c.runtimes = map[string]*manifest.Object{}
	c.quotas = map[string][]*quota{}
	for _, object := range visible {
		namespace := object.Ref.Namespace
		name := object.Ref.Name
		switch value := object.Value.(type) {
		case *corev1.Namespace:
			c.namespaces[name] = labels.Merge(value.Labels, labels.Set{corev1.LabelMetadataName: name})
			c.namespaceNotes[name] = value.Annotations
		case *corev1.Service:
			if len(value.Spec.Selector) > 0 {
				c.services.add(namespace, &metav1.LabelSelector{MatchLabels: value.Spec.Selector}, value.Spec.Selector)
			}
		case *corev1.LimitRange:
			if c.usable(object.Object) {
				c.limitRanges[namespace] = append(c.limitRanges[namespace], object.Object)
			}
		case *nodev1.RuntimeClass:
			c.runtimes[name] = object.Object
			c.listsRuntime = c.listsRuntime || object.provenance == InInventory
		case *corev1.ResourceQuota:
			if c.usable(object.Object) {
				c.readQuota(object.Object, value)
			}
		}
	}
}

// namespaceLabels returns the labels that a namespace is known to have.
func (c *Cluster) namespaceLabels(name string) labels.Set {
	if known, ok := c.namespaces[name]; ok {
		return known
	}
	return labels.Set{corev1.LabelMetadataName: name}
}

// NamespaceLabels is for a namespace that the unit or the inventory defines; known is false for any other.
func (c *Cluster) NamespaceLabels(name string) (set labels.Set, known bool) {
	_, known = c.namespaces[name]
	return c.namespaceLabels(name), known
}
