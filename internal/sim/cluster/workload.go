package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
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
	// Replicas is how many pods run at once, within the autoscaler's bounds.
	// It is 1 for a DaemonSet.
	Replicas int
	// Declared is the replica count before the autoscaler has its say.
	Declared int
	// ReplicasUnknown is set when Replicas is a guess for a placeholder.
	ReplicasUnknown bool
	// Paused is set for a Deployment that makes no pods until it is resumed.
	Paused bool
	// Inherited counts the pods of the inventory that it takes over, and Kept those
	// that it never replaces. All are simulated as its own, whatever their spec.
	Inherited, Kept int
	// Adopted holds the nodes of those that had no owner, which stay where they are.
	Adopted    []string
	Autoscaler *Autoscaler
	Strategy   Strategy
	Selector   *metav1.LabelSelector
	// Template is as it is written; Pod is the first revision as admitted.
	Template *corev1.PodTemplateSpec
	Pod      *Pod
	// Partial is set when an operator adds labels and containers to Template.
	Partial bool
	Fields  Fields

	// Ordered is set for a StatefulSet that waits for each pod in turn.
	Ordered        bool
	FirstOrdinal   int
	ClaimTemplates []corev1.PersistentVolumeClaim
	// Indexed is set for a Job that numbers its pods.
	Indexed bool
	// Disruptions is how many lost pods a Job survives.
	Disruptions int
	// AwaitsExit is set for a Job that replaces a pod only once it has ended.
	AwaitsExit bool

	// Apart are the larger CronJobs whose Jobs never run beside its own.
	Apart []*Workload
	// YieldsTo is the Rollout that empties this Deployment once it runs itself.
	YieldsTo *Workload
	// Stuck holds the unreachable nodes that have its pods, by ordinal from the first.
	Stuck map[int]string

	Refusals []Refusal
	// NotSimulated says why placement cannot be known offline, if it cannot.
	NotSimulated string
	Budgets      []*Budget

	// Before is the workload as the base has it, and Restarts is set if its template was another.
	Before   *Workload
	Restarts bool
	// Existing is set for an owner of the inventory's pods, listed in Residents.
	Existing     bool
	ExistingPods []*ExistingPod
	// Live is set instead when those pods are the ones to check.
	Live bool
}

// KnownByPods reports whether the workload is known by its pods, and not by a template.
func (w *Workload) KnownByPods() bool { return w.Existing || w.Live }

// Fields says where a workload's kind keeps things.
type Fields = manifest.Fields

// ID tells a workload from the others of its unit.
type ID struct {
	finding.Object
	Part string
}

// ID is the same in a base and in its change.
func (w *Workload) ID() ID { return ID{w.Ref, w.Part} }

// InPod returns the path of a field of the pod's spec.
func (w *Workload) InPod(field ...string) source.Field { return w.Fields.InPod(field...) }

// Refusal returns the first sure reason why no pod is created, or nil.
func (w *Workload) Refusal() *Refusal {
	for i := range w.Refusals {
		if !w.Refusals[i].Doubtful {
			return &w.Refusals[i]
		}
	}
	return nil
}

// Simulated reports whether the workload's pods reach the scheduler.
func (w *Workload) Simulated() bool { return w.Refusal() == nil && w.NotSimulated == "" }

// MostReplicas is the autoscaler's maximum, or else Replicas.
func (w *Workload) MostReplicas() int {
	if w.Autoscaler != nil {
		return w.Autoscaler.Max
	}
	return w.Replicas
}

// RunsToCompletion reports whether the workload's pods finish by themselves.
func (w *Workload) RunsToCompletion() bool {
	return w.Controller == Job || w.Controller == BarePod && w.Pod.ends()
}

// Accepted lists the workloads whose manifests the API server takes, and that
// have pods. Advice on any other would be about fields that may be missing.
func (c *Cluster) Accepted() []*Workload {
	return slices.DeleteFunc(slices.Clone(c.Workloads), func(w *Workload) bool {
		refusal := w.Refusal()
		return refusal != nil && refusal.Cause == InvalidObject || w.MostReplicas() == 0
	})
}

// FewestReplicas is the autoscaler's minimum while it has work, or else Replicas.
func (w *Workload) FewestReplicas() int {
	if w.Autoscaler != nil {
		return max(w.Autoscaler.Min, 1)
	}
	return w.Replicas
}

func (c *Cluster) readWorkloads() {
	for _, object := range c.Objects {
		if w := c.workloadOf(object); w != nil {
			c.Workloads = append(c.Workloads, w)
		}
	}
	c.readOperators()
	c.linkAutoscalers()
	for _, w := range c.Workloads {
		c.admit(w)
		w.Pod = w.Revision(1)
		c.noteTerms(w.Pod)
		c.noteGaps(w)
	}
	slices.SortStableFunc(c.Workloads, byArrival)
	c.partCronJobs()
}

// byArrival puts DaemonSets first, and then the lowest priority, because that
// order exposes preemption.
func byArrival(a, b *Workload) int {
	if (a.Controller == DaemonSet) != (b.Controller == DaemonSet) {
		if a.Controller == DaemonSet {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.Pod.Priority, b.Pod.Priority), CompareRefs(a.Ref, b.Ref))
}

// CompareRefs orders objects by namespace, kind and name.
func CompareRefs(a, b finding.Object) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// WithWorkloads returns the cluster with other workloads, or another order of
// arrival.
func (c *Cluster) WithWorkloads(workloads []*Workload) *Cluster {
	changed := *c
	changed.Workloads = workloads
	return &changed
}
