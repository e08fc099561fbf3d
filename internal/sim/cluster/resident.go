package cluster

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Resident is a pod that runs in the inventory.
type Resident struct {
	Ref   finding.Object
	Owner *Workload
	Pod   *Pod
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
	// Lasting is set unless the pod may end, be evicted or be taken over.
	Lasting bool
}

// Passing is a pod of the inventory that is not simulated, yet can be met for a
// while: the unit replaces it, it is Terminating, or it has no node yet. Only its
// namespace and labels are set.
type Passing struct {
	Pod
	Node *Node
}

// cronSuffix is what a CronJob adds to the names of its Jobs.
var cronSuffix = regexp.MustCompile(`-\d{8,}$`)

var controllersByKind = map[string]Controller{
	"Pod": BarePod, "Node": BarePod, "Deployment": Deployment, "Rollout": Deployment, "ReplicaSet": ReplicaSet,
	"ReplicationController": ReplicaSet, "StatefulSet": StatefulSet, "StrimziPodSet": StatefulSet, "DaemonSet": DaemonSet, "Job": Job, "CronJob": Job,
}

func (c *Cluster) readResidents(state *manifest.ClusterState) {
	if !c.HasInventory {
		return
	}
	nodes := map[string]*Node{}
	for _, node := range c.Nodes {
		nodes[node.Name] = node
	}
	c.successors = newSuccessors(slices.Concat(c.removed(), c.Workloads), state.Objects)
	owners := map[finding.Object]*Workload{}
	homeless, lineage := false, newLineage(state.Objects)
	for _, object := range state.Pods() {
		pod, ok := object.Value.(*corev1.Pod)
		if !ok || finished(pod) {
			continue
		}
		if pod.Namespace == "" {
			named := *pod
			named.Namespace, pod = object.Ref.Namespace, &named
		}
		ref, node := ownerOf(pod), nodes[pod.Spec.NodeName]
		if c.Live {
			ref = lineage.workloadOf(pod)
		}
		successor, sure := c.successors.of(ref, pod)
		leaves := sure || pod.DeletionTimestamp != nil
		if sure && node != nil {
			successor.Inherited++
			if ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, successor.SetName()+"-")); err == nil && successor.Controller == StatefulSet && node.Unreachable() {
				if successor.Stuck == nil {
					successor.Stuck = map[int]string{}
				}
				successor.Stuck[ordinal-successor.FirstOrdinal] = node.Name
			}
			if ref.Kind == "Pod" && successor.Controller.Scales() {
				successor.Adopted = append(successor.Adopted, node.Name)
			}
		}
		if successor != nil && successor.keepsOldPods() {
			successor.Kept++
		}
		if leaves || node == nil {
			c.Passing = append(c.Passing, Passing{Pod{Namespace: pod.Namespace, Labels: pod.Labels}, node})
		}
		// A StatefulSet has no other pod in the place of one that is Terminating.
		if sure || leaves && controllersByKind[ref.Kind] != StatefulSet {
			continue
		}
		if owners[ref] == nil {
			owners[ref] = c.residentOwner(ref, pod)
		}
		owner := owners[ref]
		if owner.Replicas++; leaves {
			continue
		}
		if node == nil && (!c.Live || pod.Spec.NodeName != "") {
			homeless = true
			continue
		}
		if len(owner.Residents) == 0 {
			c.Residents = append(c.Residents, owner)
		}
		resident := c.newResident(owner, pod)
		resident.Object = object
		resident.Lasting = node != nil && successor == nil && owner.Controller != Job && !resident.Pod.ends() && resident.Pod.Outlasts(node.Spec.Taints)
		owner.Residents = append(owner.Residents, resident)
	}
	if homeless {
		c.Skipped = append(c.Skipped, finding.Skipped{Path: state.Path, Reason: "pods that are on none of the inventory's nodes are left out"})
	}
}

// ownerOf names the workload that a pod belongs to, without its group.
func ownerOf(pod *corev1.Pod) finding.Object {
	owner := finding.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil && len(pod.OwnerReferences) > 0 {
		controller = &pod.OwnerReferences[0]
	}
	if controller == nil || controller.Kind == "Node" {
		return owner
	}
	owner.Kind, owner.Name = controller.Kind, controller.Name
	switch owner.Kind {
	case "ReplicaSet":
		if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
			owner.Kind, owner.Name = "Deployment", name
		} else if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels["rollouts-pod-template-hash"]); ok {
			owner.Kind, owner.Name = "Rollout", name
		}
	case "Job":
		if cronSuffix.MatchString(owner.Name) {
			owner.Kind, owner.Name = "CronJob", cronSuffix.ReplaceAllString(owner.Name, "")
		}
	}
	return owner
}

func (c *Cluster) residentOwner(ref finding.Object, pod *corev1.Pod) *Workload {
	controller, known := controllersByKind[ref.Kind]
	if !known {
		// An operator that owns pods directly replaces them, as a ReplicaSet does.
		controller = ReplicaSet
	}
	// The owner's selector is not in the dump; the labels that its pods share come closest.
	shared := maps.Clone(pod.Labels)
	for _, key := range []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey} {
		delete(shared, key)
	}
	return &Workload{Object: &manifest.Object{Ref: ref}, Controller: controller, Resident: true, Selector: &metav1.LabelSelector{MatchLabels: shared},
		Template: &corev1.PodTemplateSpec{}}
}

// newResident shares one Pod among an owner's like pods, which keeps a large
// dump cheap to simulate.
func (c *Cluster) newResident(owner *Workload, declared *corev1.Pod) *Resident {
	resident := &Resident{Ref: finding.Object{Kind: "Pod", Namespace: declared.Namespace, Name: declared.Name}, Owner: owner, Node: declared.Spec.NodeName}
	_, resident.Mirror = declared.Annotations[corev1.MirrorPodAnnotationKey]
	if declared.Status.StartTime != nil {
		resident.Started = declared.Status.StartTime.Time
	}
	resident.Unready = slices.ContainsFunc(declared.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue })
	spec := declared.Spec
	spec.NodeName = ""
	if owner.Controller == DaemonSet && spec.Affinity != nil {
		spec.Affinity = &corev1.Affinity{PodAffinity: spec.Affinity.PodAffinity, PodAntiAffinity: spec.Affinity.PodAntiAffinity}
	}
	pod := newPod(declared.Namespace, declared.Labels, &spec, owner.Controller)
	if owner.Pod == nil || !alike(owner.Pod, pod) {
		if c.fargate != nil && spec.SchedulerName == "fargate-scheduler" {
			pod.moveToFargate()
		}
		c.settleResident(pod)
		owner.Pod = pod
	}
	resident.Pod = owner.Pod
	return resident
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
		if !equality.Semantic.DeepEqual(a.Spec.Containers[i].Resources.Requests, b.Spec.Containers[i].Resources.Requests) {
			return false
		}
	}
	return true
}

// settleResident works out what admission decided when the pod was created.
func (c *Cluster) settleResident(pod *Pod) {
	defaultPodRequests(pod.Spec)
	pod.measure(c.Version)
	pod.Preempts = true
	if pod.Class = c.Classes.Named(pod.Spec.PriorityClassName); pod.Class != nil {
		pod.Priority, pod.Preempts = pod.Class.Value, pod.Class.Preempts
	}
	if pod.Spec.Priority != nil {
		pod.Priority = *pod.Spec.Priority
	}
	if pod.Spec.PreemptionPolicy != nil {
		pod.Preempts = *pod.Spec.PreemptionPolicy != corev1.PreemptNever
	}
	c.followProfile(pod)
	pod.compileTerms()
	c.noteTerms(pod)
	c.charge(pod)
}
