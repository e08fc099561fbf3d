package cluster

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// ExistingPod is a pod that runs in the inventory.
type ExistingPod struct {
	*Listing
	Owner *Workload
	Pod   *Pod
	// Lasting is set unless the pod may end, be evicted or be taken over.
	Lasting bool
}

// Listing is the part of a Resident that units share.
type Listing struct {
	Ref finding.Object
	// Object is nil for a pod of a node that is yet to be added.
	Object *manifest.Object
	// Node is empty for a Pending pod, which only a live unit has.
	Node string
	// Started is zero when the inventory does not say.
	Started time.Time
	// Mirror marks a static pod, which only its kubelet can remove.
	Mirror bool
	// Unready is set when the inventory says that the pod is not Ready.
	Unready bool
}

// TransientPod is a pod of the inventory that is not simulated, yet can be met for a
// while: the unit replaces it, it is Terminating, or it has no node yet. Only its
// namespace and labels are set.
type TransientPod struct {
	Pod
	Node *Node
}

// readResidents gives the unit its own copy of the roster, without the pods that it takes over.
func (c *Cluster) readResidents(state *manifest.Inventory) {
	if !c.HasInventory {
		return
	}
	c.successors = newSuccessors(slices.Concat(c.removed(), c.Workloads), state.BesidePods())
	r := manifest.Derived(state, rosterKey{c.Version, c.Live}, func() *roster { return c.newRoster(state) })
	c.namesOrdinals = c.namesOrdinals || r.namesOrdinals
	ownNamespaces := map[string]bool{}
	for _, object := range c.Objects {
		ownNamespaces[object.Ref.Namespace] = true
	}
	owners := make([]*Workload, len(r.sizes))
	likes := make([]*Pod, len(r.sizes))
	residents := make([]ExistingPod, len(r.entries))
	homeless := false
	for i := range r.entries {
		entry := &r.entries[i]
		var node *Node
		if entry.node >= 0 {
			node = c.Nodes[entry.node]
		}
		successor, sure := c.successors.of(entry.Owner.Ref, entry.pod)
		if sure && node != nil {
			successor.inherit(entry, node)
		}
		if successor != nil && successor.keepsOldPods() {
			successor.Kept++
		}
		if sure || entry.terminating || node == nil {
			c.TransientPods = append(
				c.TransientPods,
				TransientPod{Pod{Namespace: entry.pod.Namespace, Labels: entry.pod.Labels}, node},
			)
		}
		// A StatefulSet has no other pod in the place of one that is Terminating.
		if sure || entry.terminating && entry.Owner.Controller != StatefulSet {
			continue
		}
		if owners[entry.owner] == nil {
			owners[entry.owner] = new(*entry.Owner)
		}
		owner := owners[entry.owner]
		owner.Replicas++
		if entry.Pod == nil {
			homeless = homeless || !entry.terminating
			continue
		}
		if len(owner.ExistingPods) == 0 {
			c.ExistingWorkloads = append(c.ExistingWorkloads, owner)
			owner.ExistingPods = make([]*ExistingPod, 0, r.sizes[entry.owner])
		}
		if likes[entry.owner] != entry.Pod {
			likes[entry.owner], owner.Pod = entry.Pod, c.settled(entry.Pod)
			if ownNamespaces[owner.Pod.Namespace] {
				owner.Pod.neighbours = nil
			}
		}
		residents[i] = ExistingPod{entry.Listing, owner, owner.Pod, entry.Lasting && successor == nil}
		owner.ExistingPods = append(owner.ExistingPods, &residents[i])
	}
	if homeless {
		c.Skipped = append(
			c.Skipped,
			finding.Skipped{Path: state.Path, Reason: "pods that are on none of the inventory's nodes are left out"},
		)
	}
}

// inherit notes a running pod that the workload takes over.
func (w *Workload) inherit(entry *rosterEntry, node *Node) {
	w.Inherited++
	if ordinal, err := strconv.Atoi(
		strings.TrimPrefix(entry.pod.Name, w.SetName()+"-"),
	); err == nil && w.Controller == StatefulSet &&
		node.Unreachable() {
		if w.Stuck == nil {
			w.Stuck = map[int]string{}
		}
		w.Stuck[ordinal-w.FirstOrdinal] = node.Name
	}
	if entry.Owner.Ref.Kind == "Pod" && w.Controller.Scales() {
		w.Adopted = append(w.Adopted, node.Name)
	}
}

// settled adds what admission decided by the classes and quotas, which are the unit's to define.
func (c *Cluster) settled(listed *Pod) *Pod {
	pod := new(*listed)
	pod.Preempts = true
	pod.PriorityClass = c.PriorityClasses.Named(pod.Spec.PriorityClassName)
	if pod.PriorityClass != nil {
		pod.Priority = pod.PriorityClass.Value
		pod.Preempts = pod.PriorityClass.Preempts
	}
	if pod.Spec.Priority != nil {
		pod.Priority = *pod.Spec.Priority
	}
	if pod.Spec.PreemptionPolicy != nil {
		pod.Preempts = *pod.Spec.PreemptionPolicy != corev1.PreemptNever
	}
	c.followProfile(pod)
	c.charge(pod)
	return pod
}
