package cluster

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/source"
)

// Controller is the way in which a workload's pods are made and replaced.
type Controller int

// The controllers. Kinds that behave alike share one.
const (
	BarePod Controller = iota
	Deployment
	ReplicaSet
	StatefulSet
	DaemonSet
	Job
)

// Scales reports whether the controller keeps a number of replicas, which
// autoscalers and budgets can read.
func (c Controller) Scales() bool { return c == Deployment || c == ReplicaSet || c == StatefulSet }

// Workload is anything that makes pods.
type Workload struct {
	*manifest.Object
	// Set is nil unless an operator makes the pods. Part tells apart the workloads of one resource.
	Set        *manifest.PodSet
	Part       string
	Controller Controller
	Strategy   Strategy
	Selector   *metav1.LabelSelector
	Budgets    []*Budget
	// Fields says where its kind keeps things.
	Fields manifest.Fields

	// Replicas is how many pods run at once, within the autoscaler's bounds. It is 1 for a DaemonSet.
	Replicas int
	// DeclaredReplicas is the replica count before the autoscaler changes it.
	DeclaredReplicas int
	// ReplicasUnknown is set when Replicas is a guess for a placeholder.
	ReplicasUnknown bool
	Autoscaler      *Autoscaler

	// Template is as it is written, and Pod is its first revision as admitted.
	Template *corev1.PodTemplateSpec
	Pod      *Pod
	// Partial is set when an operator adds labels and containers to Template.
	Partial  bool
	Refusals []admission.Refusal
	// NotSimulated says why placement cannot be known offline, if it cannot.
	NotSimulated string

	// Gated is set if that is only because of the pods' scheduling gates. They are then made, and wait.
	Gated bool
	// Paused is set for a Deployment that makes no pods until it is resumed.
	Paused bool
	// Suspended is set for a job that makes no pods until someone resumes it.
	Suspended bool
	// Sample says why it has no replicas in the simulation, although it may make pods. One of those is tried.
	Sample string
	// Gang is nil unless its pods start together with others.
	Gang *Gang
	// Flavors are the ResourceFlavors that Kueue gives it. Pod has their labels and tolerations.
	Flavors []*manifest.Object
	// YieldsTo is the Rollout that scales this Deployment down once its own pods run.
	YieldsTo *Workload

	// Ordered is set for a StatefulSet that waits for each pod in turn.
	Ordered        bool
	FirstOrdinal   int
	ClaimTemplates []corev1.PersistentVolumeClaim

	// keptOrdinals, if the inventory shows any, come in the place of those from FirstOrdinal.
	keptOrdinals []int
	// Indexed is set for a Job that numbers its pods.
	Indexed bool
	// SurvivedDisruptions is how many lost pods a Job survives.
	SurvivedDisruptions int
	// AwaitsExit is set for a Job that replaces a pod only once it has ended.
	AwaitsExit bool
	// NeverOverlaps are the larger CronJobs whose Jobs never run at the same time as its own.
	NeverOverlaps []*Workload

	// InheritedPods counts the existing pods that it takes over, and KeptPods those that it never replaces.
	InheritedPods, KeptPods int
	// Inherited are those of them that run, and with which it starts.
	Inherited []InheritedPod
	// GatedPods counts its pods in the inventory that still have the template's scheduling gates.
	GatedPods int
	// StuckPodNodes names the unreachable nodes that have inherited pods, by ordinal counted from FirstOrdinal.
	StuckPodNodes map[int]string

	// Before is the workload as the base has it, and Restarts is set if its template has changed since.
	Before   *Workload
	Restarts bool

	// Existing is set for an owner of the inventory's pods, which are then in ExistingPods.
	Existing     bool
	ExistingPods []*ExistingPod
	// Live is set instead of Existing when those pods are the ones to check.
	Live bool
}

// ID tells a workload from the others of its unit.
type ID struct {
	finding.Object
	Part string
}

// ID is the same in a base and in its change.
func (w *Workload) ID() ID { return ID{Object: w.Ref, Part: w.Part} }

// KnownByPods reports whether the workload is known by its pods, and not by a template.
func (w *Workload) KnownByPods() bool { return w.Existing || w.Live }

// InPod returns the path of a field of the pod's spec.
func (w *Workload) InPod(field ...string) source.Field { return w.Fields.InPod(field...) }

// StatefulSetName is the name of the StatefulSet that runs the workload's pods.
func (w *Workload) StatefulSetName() string {
	if w.Set != nil && w.Set.Name != "" {
		return w.Set.Name
	}
	return w.Ref.Name
}

// Refusal returns the first sure reason why no pod is created, or nil.
func (w *Workload) Refusal() *admission.Refusal {
	for i := range w.Refusals {
		if !w.Refusals[i].Doubtful {
			return &w.Refusals[i]
		}
	}
	return nil
}

// Simulated reports whether the workload's pods reach the scheduler.
func (w *Workload) Simulated() bool { return w.Refusal() == nil && w.NotSimulated == "" }

// CreatesPods reports whether the simulation makes the workload's pods.
func (w *Workload) CreatesPods() bool { return w.Simulated() || w.Gated }

// StatesReplicas reports whether the manifest has a replica count.
func (w *Workload) StatesReplicas() bool {
	if len(w.Fields.Replicas) == 0 {
		return false
	}
	// Most autoscaled workloads are Deployments, which need not be parsed again.
	if deployment, is := w.Value.(*appsv1.Deployment); is && !w.ReplicasUnknown {
		return deployment.Spec.Replicas != nil
	}
	return source.TypeOf(source.Get(w.Node(), w.Fields.Replicas...)) != source.Null
}

func (w *Workload) makeSample(reason string) {
	w.Sample = reason
	w.Replicas = 0
	w.DeclaredReplicas = 0
	w.Autoscaler = nil
}

// MostReplicas is the autoscaler's maximum, or else Replicas.
func (w *Workload) MostReplicas() int {
	if w.Autoscaler != nil {
		return w.Autoscaler.Max
	}
	return w.Replicas
}

// FewestReplicas is the autoscaler's minimum while it has work, or else Replicas.
func (w *Workload) FewestReplicas() int {
	if w.Autoscaler != nil {
		return max(w.Autoscaler.Min, 1)
	}
	return w.Replicas
}

// RunsToCompletion reports whether the workload's pods finish by themselves.
func (w *Workload) RunsToCompletion() bool {
	if w.Controller == BarePod {
		return w.Pod.canFinish()
	}
	return w.Controller == Job
}

// sortByArrival puts DaemonSets first, and then the lowest priority, because that order exposes preemption.
func (b *builder) sortByArrival() {
	slices.SortStableFunc(b.Workloads, func(x, y *Workload) int {
		switch {
		case x.Controller == DaemonSet && y.Controller != DaemonSet:
			return -1
		case x.Controller != DaemonSet && y.Controller == DaemonSet:
			return 1
		}
		return cmp.Or(cmp.Compare(x.Pod.Priority, y.Pod.Priority), CompareRefs(x.Ref, y.Ref))
	})
}
