package poolchange

import (
	"maps"
	"slices"

	podresource "k8s.io/component-helpers/resource"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// WithPodsDisplaced returns the inventory after a change with its running pods as the change leaves them. A pod
// has no node if its own is gone, evicts it by a new taint, or has become too small for it.
func WithPodsDisplaced(before, after *manifest.Inventory) *manifest.Inventory {
	if before == nil || after == nil || before == after {
		return after
	}
	d := displacement{before: nodesOf(before), after: nodesOf(after), used: map[string]*resources.List{}}
	pools := d.removeUndeclared(before, after)

	// The pods of DaemonSets are on a new node before any other.
	pods := slices.Concat(lists.Filter(after.Pods(), isOfDaemonSet), slices.DeleteFunc(after.Pods(), isOfDaemonSet))
	displaced := map[*manifest.Object]bool{}
	for _, object := range pods {
		if pod, isPod := object.Value.(*corev1.Pod); isPod && d.losesNode(pod) {
			displaced[object] = true
		}
	}

	var objects []*manifest.Object
	for _, object := range after.Objects {
		switch {
		case object.Ref.Kind == "Node" && d.after[object.Ref.Name] == nil:
		case !displaced[object]:
			objects = append(objects, object)
		case isReplaced(object):
			objects = append(objects, withoutNode(object))
		}
	}
	if len(displaced) == 0 && len(objects) == len(after.Objects) {
		return after
	}
	return after.With(objects, pools)
}

type displacement struct {
	before, after map[string]*corev1.Node
	// used is what the pods that stay take of each node that has shrunk.
	used map[string]*resources.List
}

func nodesOf(inventory *manifest.Inventory) map[string]*corev1.Node {
	nodes := map[string]*corev1.Node{}
	for _, object := range inventory.NonPods() {
		if node, isNode := object.Value.(*corev1.Node); isNode {
			nodes[node.Name] = node
		}
	}
	return nodes
}

// removeUndeclared takes away a dump's nodes whose pool the code no longer has. It returns the pools that are left.
func (d *displacement) removeUndeclared(before, after *manifest.Inventory) []manifest.Pool {
	pools := slices.Clone(after.Pools)
	for _, old := range before.Pools {
		hasName := func(pool manifest.Pool) bool { return pool.Name == old.Name }
		isOfCode := func(pool manifest.Pool) bool { return hasName(pool) && pool.IsOfCode }
		isStillDeclared := slices.ContainsFunc(pools, isOfCode)
		if old.IsOfCode && old.Listed && !isStillDeclared {
			pools = slices.DeleteFunc(pools, hasName)
			maps.DeleteFunc(d.after, func(name string, _ *corev1.Node) bool { return slices.Contains(old.Nodes, name) })
		}
	}
	return pools
}

func (d *displacement) losesNode(pod *corev1.Pod) bool {
	old := d.before[pod.Spec.NodeName]
	node := d.after[pod.Spec.NodeName]
	if old == nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return false
	}
	if node == nil {
		return true
	}
	evicts := func(taint corev1.Taint) bool {
		isSame := func(other corev1.Taint) bool { return other.MatchTaint(&taint) }
		isNew := !slices.ContainsFunc(old.Spec.Taints, isSame)
		return isNew && taint.Effect == corev1.TaintEffectNoExecute && !podspec.Tolerates(pod.Spec.Tolerations, &taint)
	}
	return slices.ContainsFunc(node.Spec.Taints, evicts) || hasShrunk(old, node) && !d.takeRoom(pod, node)
}

func hasShrunk(old, node *corev1.Node) bool {
	for name, amount := range old.Status.Allocatable {
		if amount.Cmp(node.Status.Allocatable[name]) > 0 {
			return true
		}
	}
	return false
}

func (d *displacement) takeRoom(pod *corev1.Pod, node *corev1.Node) (fits bool) {
	if d.used[node.Name] == nil {
		d.used[node.Name] = &resources.List{}
	}
	requests := resources.ListOf(podresource.PodRequests(pod, podresource.PodResourcesOptions{}))
	requests.Pods = 1
	free := resources.ListOf(node.Status.Allocatable)
	if _, hasDisk := node.Status.Allocatable[corev1.ResourceEphemeralStorage]; !hasDisk {
		free.Accumulate(corev1.ResourceEphemeralStorage, resources.Boundless)
	}
	free.Add(d.used[node.Name], -1)
	if count, _ := free.Holds(&requests); count == 0 {
		return false
	}
	d.used[node.Name].Add(&requests, 1)
	return true
}

func ownerKind(object *manifest.Object) string {
	if object.Value == nil || len(object.Value.GetOwnerReferences()) == 0 {
		return ""
	}
	return object.Value.GetOwnerReferences()[0].Kind
}

func isOfDaemonSet(pod *manifest.Object) bool { return ownerKind(pod) == "DaemonSet" }

// isReplaced is false for a pod that belongs to its node.
func isReplaced(pod *manifest.Object) bool { return !isOfDaemonSet(pod) && ownerKind(pod) != "Node" }

func withoutNode(object *manifest.Object) *manifest.Object {
	pod := *object.Value.(*corev1.Pod)
	pod.Spec.NodeName = ""
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending}
	pending := *object
	pending.Value = &pod
	return &pending
}
