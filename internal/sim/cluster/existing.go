package cluster

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
)

// ExistingPod is a pod that runs in the inventory.
type ExistingPod struct {
	*Listing
	Owner *Workload
	Pod   *Pod
	// Lasting is set unless the pod may end, be evicted or be taken over.
	Lasting bool
}

// Listing is what the inventory says of one pod beside its spec. All units share it.
type Listing struct {
	Ref finding.Object
	// Object is nil for a pod of a node that is yet to be added.
	Object *manifest.Object
	// Node is empty for a Pending pod, which is gated or of a live unit.
	Node string
	// Started is zero when the inventory does not say.
	Started time.Time
	// Mirror marks a static pod, which only its kubelet can remove.
	Mirror bool
	// Unready is set when the inventory says that the pod is not Ready.
	Unready bool
	// Starting is set for a pod that has a node, and is still in the phase Pending.
	Starting bool
	// Claims are the ResourceClaims that the inventory shows as allocated for it.
	Claims []*devices.Recorded
}

// TransientPod is a pod of the inventory that is not an ExistingPod, although new pods can meet it for a
// while: the unit takes it over, it is Terminating, or it has no node yet. Only its namespace and labels are set.
type TransientPod struct {
	Pod
	Node *Node
	// Successor is the workload that takes the pod over, if any. Name is that of the pod.
	Successor *Workload
	Name      string
}

// readExistingPods gives the unit its own copy of the inventory's pods, without those that it takes over.
func (b *builder) readExistingPods() {
	b.successors = newSuccessors(slices.Concat(b.removedWorkloads(), b.Workloads), b.inventory.NonPods())
	shared := manifest.Derived(b.inventory, snapshotKey{version: b.Version, live: b.Live}, b.newSnapshot)
	b.index.namesOrdinals = b.index.namesOrdinals || shared.namesOrdinals
	for _, w := range b.BaseWorkloads() {
		w.Inherited = nil // Those pods are under the quotas of the base.
	}
	own := b.newSnapshotCopy(shared)
	for i := range shared.entries {
		own.add(i)
	}
	for _, w := range slices.Concat(b.BaseWorkloads(), b.Workloads) {
		b.finishInheriting(w)
	}
	if own.omitsPods {
		const reason = "pods that are on none of the inventory's nodes are left out"
		b.Skipped = append(b.Skipped, finding.Skipped{Path: b.inventory.Path, Reason: reason})
	}
}

// snapshotCopy copies a snapshot into a unit's ExistingWorkloads and TransientPods.
type snapshotCopy struct {
	*builder
	shared *snapshot
	// pods is parallel to the snapshot's entries, so that they take one allocation.
	pods []ExistingPod
	// owners has the unit's copy of each owner, and lastShared the shared Pod of which that owner's Pod is a copy.
	owners     []*Workload
	lastShared []*Pod
	// unitNamespaces holds those in which the unit has objects.
	unitNamespaces map[string]bool
	// omitsPods is set if a pod is left out for being on none of the nodes.
	omitsPods bool
}

func (b *builder) newSnapshotCopy(shared *snapshot) *snapshotCopy {
	c := &snapshotCopy{
		builder:        b,
		shared:         shared,
		pods:           make([]ExistingPod, len(shared.entries)),
		owners:         make([]*Workload, len(shared.podsPerOwner)),
		lastShared:     make([]*Pod, len(shared.podsPerOwner)),
		unitNamespaces: map[string]bool{},
	}
	for _, object := range b.Objects {
		c.unitNamespaces[object.Ref.Namespace] = true
	}
	return c
}

// add decides what becomes of the entry at an index.
func (c *snapshotCopy) add(i int) {
	entry := &c.shared.entries[i]
	var node *Node
	if entry.nodeIndex != noNode {
		node = c.Nodes[entry.nodeIndex]
	}
	successor, isReplaced := c.successors.of(entry.Owner.Ref, entry.declared)
	if isReplaced && node != nil {
		successor.inherit(entry, node)
		c.handOver(entry, node, successor)
	}
	if isReplaced && successor.Pod.IsGated() && len(entry.declared.Spec.SchedulingGates) > 0 {
		successor.GatedPods++
	}
	// A workload that replaces a pod without a node makes its own.
	if entry.waiting != nil && len(c.QuotaLimits) > 0 && !isReplaced {
		c.WaitingPods = append(c.WaitingPods, c.resolveExisting(entry.waiting))
	}
	if successor != nil && successor.keepsOldPods() {
		successor.KeptPods++
	}
	if isReplaced || entry.isTerminating || node == nil {
		c.addTransient(entry.declared, node, successor)
	}
	// A Terminating pod counts as a replica only for a StatefulSet, which makes no other until it is gone.
	isSuperseded := entry.isTerminating && entry.Owner.Controller != StatefulSet
	if isReplaced || isSuperseded {
		return
	}
	owner := c.ownerOf(entry)
	owner.Replicas++
	switch {
	case entry.Pod != nil:
		isLasting := entry.Lasting && successor == nil
		c.pods[i] = ExistingPod{Listing: entry.Listing, Owner: owner, Pod: c.podOf(entry), Lasting: isLasting}
		c.addToOwner(&c.pods[i], entry)
	case !entry.isTerminating:
		c.omitsPods = true
	}
}

// IsGated reports whether scheduling gates keep the pod from the scheduler.
func (p *Pod) IsGated() bool { return len(p.Spec.SchedulingGates) > 0 }

func (c *snapshotCopy) addTransient(declared *corev1.Pod, node *Node, successor *Workload) {
	transient := TransientPod{Node: node, Successor: successor, Name: declared.Name}
	transient.Namespace = declared.Namespace
	transient.Labels = declared.Labels
	c.TransientPods = append(c.TransientPods, transient)
}

// ownerOf returns the unit's copy of an entry's owner.
func (c *snapshotCopy) ownerOf(entry *snapshotEntry) *Workload {
	if c.owners[entry.ownerIndex] == nil {
		c.owners[entry.ownerIndex] = new(*entry.Owner)
	}
	return c.owners[entry.ownerIndex]
}

// podOf returns the unit's copy of an entry's Pod. Entries that share a Pod in the snapshot share the copy.
func (c *snapshotCopy) podOf(entry *snapshotEntry) *Pod {
	owner := c.owners[entry.ownerIndex]
	if c.lastShared[entry.ownerIndex] != entry.Pod {
		c.lastShared[entry.ownerIndex] = entry.Pod
		owner.Pod = c.resolveExisting(entry.Pod)
		if c.unitNamespaces[owner.Pod.Namespace] {
			owner.Pod.selectedBy = nil
		}
	}
	return owner.Pod
}

// addToOwner lists an owner among the ExistingWorkloads when it gets its first pod.
func (c *snapshotCopy) addToOwner(pod *ExistingPod, entry *snapshotEntry) {
	owner := pod.Owner
	if len(owner.ExistingPods) == 0 {
		c.ExistingWorkloads = append(c.ExistingWorkloads, owner)
		owner.ExistingPods = make([]*ExistingPod, 0, c.shared.podsPerOwner[entry.ownerIndex])
	}
	owner.ExistingPods = append(owner.ExistingPods, pod)
}

// resolveExisting returns a copy of a shared pod under the unit's PriorityClasses and quotas.
func (b *builder) resolveExisting(shared *Pod) *Pod {
	pod := new(*shared)
	b.admission.ResolveExisting(&pod.Admitted)
	b.resolveClaims(pod, true)
	return pod
}

// inherit notes a running pod that the workload takes over.
func (w *Workload) inherit(entry *snapshotEntry, node *Node) {
	w.InheritedPods++
	if w.Controller == StatefulSet && node.Unreachable() {
		w.noteStuck(entry.declared.Name, node)
	}
}

func (w *Workload) noteStuck(podName string, node *Node) {
	ordinal, isKnown := w.ordinalOf(podName)
	if !isKnown {
		return
	}
	if w.StuckPodNodes == nil {
		w.StuckPodNodes = map[int]string{}
	}
	w.StuckPodNodes[ordinal] = node.Name
}
