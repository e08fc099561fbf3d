package inventory

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// readListedNodes makes the nodes that a pool gives one by one. Each states how it differs from the template.
func (r *reader) readListedNodes(pool entry, template *corev1.Node) (nodes []*manifest.Object) {
	for name, e := range pool.key("nodes").pairs() {
		node := template.DeepCopy()
		node.Name = name
		node.Spec.Unschedulable = e.key("cordoned").isTrue()
		maps.Copy(node.Labels, r.readLabels(e.key("labels")))
		maps.Copy(node.Status.Allocatable, r.readResources(e.key("allocatable")))
		if zone := e.key("zone"); zone.isSet() {
			r.checkLabel(zone, corev1.LabelTopologyZone, zone.text())
			node.Labels[corev1.LabelTopologyZone] = zone.text()
		}
		if taints := e.key("taints"); taints.isSet() {
			node.Spec.Taints = r.readTaints(taints)
		}
		if e.key("unreachable").isTrue() {
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
		}
		nodes = append(nodes, &manifest.Object{Ref: nodeRef(name), Value: node, Origin: listedNode{pool: pool, own: e}})
	}
	return nodes
}

// listedNode is the origin of a node that its pool lists.
type listedNode struct{ pool, own entry }

func (n listedNode) File() string { return n.pool.File() }

// Locate gives the node's own line, except for a field that only its pool sets.
func (n listedNode) Locate(field source.Field) (source.Location, []finding.Related) {
	// The pool's name is not the node's.
	isKeyOfPool := func(step string) bool { return step != "name" && n.pool.key(step).isSet() }
	if start := slices.IndexFunc(field, isKeyOfPool); start >= 0 {
		keys := field[start:]
		if n.pool.key(keys...).isSet() && !n.own.key(keys...).isSet() {
			return n.pool.Locate(field)
		}
	}
	return n.own.Locate(field)
}

// copyListedNode makes a healthy copy of a listed node, for a count above those that are listed.
func (r *reader) copyListedNode(model *corev1.Node, name string, taints []corev1.Taint) *corev1.Node {
	node := model.DeepCopy()
	node.Name = name
	node.Spec = corev1.NodeSpec{Taints: taints}
	node.Status.Conditions = nil
	for key, value := range node.Labels {
		if value == model.Name || value == model.Labels[corev1.LabelHostname] {
			node.Labels[key] = name
		}
	}
	r.copies[model.Name] = append(r.copies[model.Name], name)
	return node
}

// copyDaemonPods gives each copy of a listed node the DaemonSet pods that run on its model.
func (r *reader) copyDaemonPods() {
	for _, object := range r.inventory.Objects {
		pod, isPod := object.Value.(*corev1.Pod)
		// The copies have the pods of their pool's daemonSets already.
		if !isPod || isOfPool(object) {
			continue
		}
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner == nil || owner.Kind != "DaemonSet" {
			continue
		}
		for _, node := range r.copies[pod.Spec.NodeName] {
			r.addPod(daemonPodOn(node, pod, owner.Name), r.seen[nodeRef(node)].Origin)
		}
	}
}
