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

// listedNodes makes the nodes that a pool gives one by one, each as it differs from the template.
func (r *reader) listedNodes(pool entry, template *corev1.Node) (nodes []*manifest.Object) {
	for name, e := range pool.key("nodes").pairs() {
		node := template.DeepCopy()
		node.Name, node.Spec.Unschedulable = name, e.key("cordoned").isTrue()
		maps.Copy(node.Labels, r.labels(e.key("labels")))
		maps.Copy(node.Status.Allocatable, r.resources(e.key("allocatable")))
		if zone := e.key("zone"); zone.isSet() {
			r.checkLabel(zone, corev1.LabelTopologyZone, zone.text())
			node.Labels[corev1.LabelTopologyZone] = zone.text()
		}
		if taints := e.key("taints"); taints.isSet() {
			node.Spec.Taints = r.taints(taints)
		}
		if e.key("unreachable").isTrue() {
			node.Status.Conditions[0].Status = corev1.ConditionUnknown
		}
		nodes = append(nodes, &manifest.Object{Value: node, Origin: listedNode{pool, e}})
	}
	return nodes
}

// listedNode is the origin of a node that its pool lists.
type listedNode struct {
	entry
	own entry
}

// Locate prefers the node's own line, but for a field that only its pool sets.
func (n listedNode) Locate(field source.Field) (source.Location, []finding.Related) {
	ofPool := slices.IndexFunc(field, func(step string) bool { return n.key(step).isSet() && step != "name" })
	if ofPool >= 0 && n.at(field[ofPool:]).isSet() && !n.own.at(field[ofPool:]).isSet() {
		return n.entry.Locate(field)
	}
	return n.own.Locate(field)
}

// nodeLike makes a healthy node in the image of a listed one, for a count above those listed.
func (r *reader) nodeLike(model *corev1.Node, name string, taints []corev1.Taint) *corev1.Node {
	node := model.DeepCopy()
	node.Name = name
	node.Spec = corev1.NodeSpec{Taints: taints}
	node.Status.Conditions = nil
	for key, value := range node.Labels {
		if value == model.Name || value == model.Labels[corev1.LabelHostname] {
			node.Labels[key] = name
		}
	}
	r.likes[model.Name] = append(r.likes[model.Name], name)
	return node
}

// copyDaemons gives the nodes of nodeLike the DaemonSet pods of their models.
func (r *reader) copyDaemons() {
	for _, object := range r.state.Objects {
		pod, isPod := object.Value.(*corev1.Pod)
		if !isPod || len(r.likes[pod.Spec.NodeName]) == 0 || isOfPool(object) {
			continue
		}
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner == nil || owner.Kind != "DaemonSet" {
			continue
		}
		for _, node := range r.likes[pod.Spec.NodeName] {
			like := *pod
			like.Name = owner.Name + "-" + node
			like.Spec.NodeName = node
			origin := r.seen[finding.Object{Kind: "Node", Name: node}].Origin
			r.add(
				&manifest.Object{
					Ref:    finding.Object{Kind: "Pod", Namespace: object.Ref.Namespace, Name: like.Name},
					Value:  &like,
					Origin: origin,
				},
			)
		}
	}
}

// isOfPool reports whether a pool of the short form has made a node or a pod.
func isOfPool(object *manifest.Object) bool {
	switch origin := object.Origin.(type) {
	case listedNode:
		return true
	case entry:
		return origin.field[0] == "pools"
	}
	return false
}
