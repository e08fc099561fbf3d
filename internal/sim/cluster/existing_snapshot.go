package cluster

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// snapshot is all that is known of an inventory's pods whatever the unit. Units share it, and must not change it.
type snapshot struct {
	entries []snapshotEntry
	// podsPerOwner counts the entries of each owner.
	podsPerOwner []int
	// namesOrdinals is set if one of the pods has a selector that looks at ordinals.
	namesOrdinals bool
}

// snapshotKey holds what a snapshot depends on beside the inventory.
type snapshotKey struct {
	version kube.Version
	live    bool
}

type snapshotEntry struct {
	// ExistingPod has only its Owner if the pod is not to be simulated.
	ExistingPod
	declared *corev1.Pod
	// waiting is set for a pod that has no node and is not simulated.
	waiting *Pod
	// ownerIndex is a place in podsPerOwner. nodeIndex is one in Cluster.Nodes, or noNode.
	ownerIndex, nodeIndex int
	isTerminating         bool
}

const noNode = -1

func (b *builder) newSnapshot() *snapshot {
	s := &snapshot{}
	ownerOf := guessOwner
	if b.Live {
		ownerOf = newControllerIndex(b.inventory.Objects).ownerOf
	}
	var owners []*Workload
	ownerIndexes := map[finding.Object]int{}
	for _, object := range b.inventory.Pods() {
		pod, ok := object.Value.(*corev1.Pod)
		if !ok || hasFinished(pod) {
			continue
		}
		pod = withNamespace(pod, object.Ref.Namespace)
		ref := ownerOf(pod)
		ownerIndex, isKnown := ownerIndexes[ref]
		if !isKnown {
			ownerIndex = len(owners)
			ownerIndexes[ref] = ownerIndex
			owners = append(owners, newExistingWorkload(ref, pod))
			s.podsPerOwner = append(s.podsPerOwner, 0)
		}
		entry := b.newSnapshotEntry(object, pod, owners[ownerIndex])
		entry.ownerIndex = ownerIndex
		s.entries = append(s.entries, entry)
		s.podsPerOwner[ownerIndex]++
		if entry.Pod != nil && entry.Pod.namesOrdinals() {
			s.namesOrdinals = true
		}
	}
	if len(s.entries) > 0 && !b.Live {
		s.findSelectors(b.inventory)
	}
	return s
}

// withNamespace returns a copy of a pod that states no namespace, with the one that it is in.
func withNamespace(pod *corev1.Pod, namespace string) *corev1.Pod {
	if pod.Namespace != "" {
		return pod
	}
	namespaced := *pod
	namespaced.Namespace = namespace
	return &namespaced
}

func (b *builder) newSnapshotEntry(object *manifest.Object, pod *corev1.Pod, owner *Workload) snapshotEntry {
	entry := snapshotEntry{
		ExistingPod:   ExistingPod{Owner: owner},
		declared:      pod,
		nodeIndex:     b.indexOfNode(pod.Spec.NodeName),
		isTerminating: pod.DeletionTimestamp != nil,
	}
	isBound := entry.nodeIndex != noNode
	// A gated pod takes no room, but it counts for its budget.
	isPendingToCheck := pod.Spec.NodeName == "" && (b.Live || len(pod.Spec.SchedulingGates) > 0)
	isSimulated := !entry.isTerminating && (isBound || isPendingToCheck)
	if !isSimulated {
		if pod.Spec.NodeName == "" && !entry.isTerminating {
			entry.waiting = b.newExistingPod(owner, pod).Pod
		}
		return entry
	}
	entry.ExistingPod = b.newExistingPod(owner, pod)
	entry.Object = object
	if isBound {
		node := b.Nodes[entry.nodeIndex]
		// Maps find the name much faster if all of a node's pods share one string.
		entry.Node = node.Name
		entry.Claims = b.Devices.Held[entry.Ref]
		canFinish := owner.Controller == Job || entry.Pod.canFinish()
		entry.Lasting = !canFinish && entry.Pod.IsNeverEvictedBy(node.Spec.Taints)
	}
	return entry
}

func (b *builder) indexOfNode(name string) int {
	compareName := func(node *Node, name string) int { return strings.Compare(node.Name, name) }
	if i, found := slices.BinarySearchFunc(b.Nodes, name, compareName); found {
		return i
	}
	return noNode
}

// newExistingPod shares one Pod among an owner's like pods, which keeps a large dump cheap to
// simulate. That Pod has yet to go through resolveExisting.
func (b *builder) newExistingPod(owner *Workload, declared *corev1.Pod) ExistingPod {
	isDaemon := owner.Controller == DaemonSet
	spec := withoutPlacement(declared.Spec, isDaemon)
	admitted := admission.WithDefaults(declared.Namespace, declared.Labels, &spec, isDaemon)
	if owner.Pod == nil || !areAlike(&owner.Pod.Admitted, &admitted) {
		pod := &Pod{Admitted: admitted, version: b.Version}
		b.admission.MeasureExisting(&pod.Admitted)
		pod.compileTerms()
		pod.precompute()
		owner.Pod = pod
	}
	return ExistingPod{Listing: newListing(declared), Owner: owner, Pod: owner.Pod}
}

// withoutPlacement removes what ties one pod to its node. For a DaemonSet's pod, that includes the node affinity.
func withoutPlacement(spec corev1.PodSpec, isDaemon bool) corev1.PodSpec {
	spec.NodeName = ""
	if isDaemon && spec.Affinity != nil {
		affinity := *spec.Affinity
		affinity.NodeAffinity = nil
		spec.Affinity = &affinity
	}
	return spec
}

// areAlike compares what may differ among the pods of one owner: labels, claims, gates and requests.
func areAlike(a, b *admission.Admitted) bool {
	haveSameClaim := func(x, y corev1.Volume) bool {
		return reflect.DeepEqual(x.PersistentVolumeClaim, y.PersistentVolumeClaim)
	}
	haveSameRequests := func(x, y corev1.Container) bool {
		return equality.Semantic.DeepEqual(x.Resources.Requests, y.Resources.Requests)
	}
	if !maps.Equal(a.Labels, b.Labels) || !slices.Equal(a.Spec.SchedulingGates, b.Spec.SchedulingGates) {
		return false
	}
	return reflect.DeepEqual(a.Spec.ResourceClaims, b.Spec.ResourceClaims) &&
		slices.EqualFunc(a.Spec.InitContainers, b.Spec.InitContainers, haveSameRequests) &&
		slices.EqualFunc(a.Spec.Volumes, b.Spec.Volumes, haveSameClaim) &&
		slices.EqualFunc(a.Spec.Containers, b.Spec.Containers, haveSameRequests)
}

func newListing(pod *corev1.Pod) *Listing {
	listing := &Listing{Ref: refTo("Pod", pod.Namespace, pod.Name), Node: pod.Spec.NodeName}
	_, listing.Mirror = pod.Annotations[corev1.MirrorPodAnnotationKey]
	listing.Starting = pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending
	listing.Unready = listing.Starting
	if pod.Status.StartTime != nil {
		listing.Started = pod.Status.StartTime.Time
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status != corev1.ConditionTrue {
			listing.Unready = true
		}
	}
	return listing
}

// precompute works out once what each unit's scheduler asks of a pod.
func (p *Pod) precompute() {
	p.selection = p.NodeSelectionKey()
	for _, term := range p.Terms {
		term.Precompute()
	}
	for _, spread := range p.Spreads {
		spread.Precompute()
	}
}

// selectedBy caches BudgetsOf and Peers for an existing pod, as the inventory's own budgets and
// Services give them. They hold for every unit that has nothing in the pod's namespace.
type selectedBy struct {
	budgets []*manifest.Object
	peers   *selectors.Scope
}

// findSelectors sets selectedBy, from a model that has the inventory's budgets and Services and no unit.
func (s *snapshot) findSelectors(inventory *manifest.Inventory) {
	withoutUnit := newBuilder(&manifest.Unit{}, inventory, Options{})
	withoutUnit.indexServices()
	withoutUnit.readBudgets()
	for _, entry := range s.entries {
		if entry.Pod == nil || entry.Pod.selectedBy != nil {
			continue
		}
		found := &selectedBy{peers: withoutUnit.Peers(entry.Owner, entry.Pod)}
		if found.peers != nil {
			found.peers.Precompute()
		}
		for _, budget := range withoutUnit.BudgetsOf(entry.Pod) {
			found.budgets = append(found.budgets, budget.Object)
		}
		entry.Pod.selectedBy = found
	}
}
