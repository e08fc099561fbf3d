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
)

// roster is all that is known of an inventory's pods whatever the unit. Units share it, and must not change it.
type roster struct {
	entries []rosterEntry
	// sizes counts the entries of each owner.
	sizes         []int
	namesOrdinals bool
}

type rosterKey struct {
	version kube.Version
	live    bool
}

type rosterEntry struct {
	// Resident has only its Owner if the pod is not to be simulated.
	ExistingPod
	pod *corev1.Pod
	// owner numbers the Owner. node is a place in Cluster.Nodes, or -1.
	owner, node int
	terminating bool
}

func (c *Cluster) newRoster(state *manifest.Inventory) *roster {
	r := &roster{}
	lineage := newLineage(state.Objects)
	var owners []*Workload
	numbers := map[finding.Object]int{}
	for _, object := range state.Pods() {
		pod, ok := object.Value.(*corev1.Pod)
		if !ok || finished(pod) {
			continue
		}
		if pod.Namespace == "" {
			named := *pod
			named.Namespace, pod = object.Ref.Namespace, &named
		}
		ref := ownerOf(pod)
		if c.Live {
			ref = lineage.workloadOf(pod)
		}
		if _, known := numbers[ref]; !known {
			numbers[ref], owners, r.sizes = len(owners), append(owners, residentOwner(ref, pod)), append(r.sizes, 0)
		}
		entry := rosterEntry{pod: pod, owner: numbers[ref], node: -1, terminating: pod.DeletionTimestamp != nil}
		entry.Owner = owners[entry.owner]
		place, bound := slices.BinarySearchFunc(
			c.Nodes,
			pod.Spec.NodeName,
			func(n *Node, name string) int { return strings.Compare(n.Name, name) },
		)
		if bound {
			entry.node = place
		}
		if !entry.terminating && (bound || c.Live && pod.Spec.NodeName == "") {
			entry.ExistingPod = *c.newResident(entry.Owner, pod)
			entry.Object = object
			if bound {
				// One string for all of a node's pods is looked up much faster.
				entry.Node = c.Nodes[place].Name
			}
			entry.Lasting = bound && entry.Owner.Controller != Job && !entry.Pod.ends() &&
				entry.Pod.Outlasts(c.Nodes[place].Spec.Taints)
		}
		r.entries = append(r.entries, entry)
		r.sizes[entry.owner]++
	}
	if len(owners) > 0 && !c.Live {
		r.findNeighbours(state)
	}
	r.namesOrdinals = slices.ContainsFunc(
		r.entries,
		func(entry rosterEntry) bool { return entry.Pod != nil && entry.Pod.namesOrdinals() },
	)
	return r
}

// newResident shares one Pod among an owner's like pods, which keeps a large
// dump cheap to simulate. That Pod is yet to be settled.
func (c *Cluster) newResident(owner *Workload, declared *corev1.Pod) *ExistingPod {
	resident := &ExistingPod{
		Listing: &Listing{
			Ref:  finding.Object{Kind: "Pod", Namespace: declared.Namespace, Name: declared.Name},
			Node: declared.Spec.NodeName,
		},
		Owner: owner,
	}
	_, resident.Mirror = declared.Annotations[corev1.MirrorPodAnnotationKey]
	if declared.Status.StartTime != nil {
		resident.Started = declared.Status.StartTime.Time
	}
	resident.Unready = slices.ContainsFunc(
		declared.Status.Conditions,
		func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue },
	)
	spec := declared.Spec
	spec.NodeName = ""
	if owner.Controller == DaemonSet && spec.Affinity != nil {
		spec.Affinity = &corev1.Affinity{
			PodAffinity:     spec.Affinity.PodAffinity,
			PodAntiAffinity: spec.Affinity.PodAntiAffinity,
		}
	}
	pod := newPod(declared.Namespace, declared.Labels, &spec, owner.Controller)
	if owner.Pod == nil || !alike(owner.Pod, pod) {
		if c.fargate != nil && spec.SchedulerName == "fargate-scheduler" {
			pod.moveToFargate()
		}
		defaultPodRequests(pod.Spec)
		pod.measure(c.Version)
		c.followProfile(pod)
		pod.compileTerms()
		pod.remember()
		owner.Pod = pod
	}
	resident.Pod = owner.Pod
	return resident
}

// remember works out once what each unit's scheduler asks of a pod.
func (p *Pod) remember() {
	p.selection = p.Selection()
	for _, term := range p.Terms {
		term.remember()
	}
	for _, spread := range p.Spreads {
		spread.remember()
	}
}

func alike(a, b *Pod) bool {
	if !maps.Equal(a.Labels, b.Labels) || len(a.Spec.Containers) != len(b.Spec.Containers) {
		return false
	}
	if !slices.EqualFunc(a.Spec.Volumes, b.Spec.Volumes, func(x, y corev1.Volume) bool {
		return reflect.DeepEqual(x.PersistentVolumeClaim, y.PersistentVolumeClaim)
	}) {
		return false
	}
	for i := range a.Spec.Containers {
		if !equality.Semantic.DeepEqual(
			a.Spec.Containers[i].Resources.Requests,
			b.Spec.Containers[i].Resources.Requests,
		) {
			return false
		}
	}
	return true
}
