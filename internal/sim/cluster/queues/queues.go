// Package queues admits jobs as Kueue does: by the quota of a ClusterQueue, which says nothing of whether nodes have room.
//
// queues.go leads a job to its ClusterQueue, flavors.go chooses its flavors, and quota.go says how much a queue may use.
package queues

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	// QueueLabel names a job's LocalQueue.
	QueueLabel = "kueue.x-k8s.io/queue-name"
	// DefaultQueue takes the jobs of its namespace that name none.
	DefaultQueue = "default"
)

// Kueue holds the queues, and what the jobs that it has admitted use of them.
type Kueue struct {
	objects []provenance.Object
	used    usage
}

// New takes the objects of Kueue's API group.
func New(objects []provenance.Object) *Kueue { return &Kueue{objects: objects, used: usage{}} }

// find returns nil for an object that is not defined. Only a LocalQueue has a namespace.
func (k *Kueue) find(kind, namespace, name string) *manifest.Object {
	for _, object := range k.objects {
		ref := object.Ref
		if ref.Kind == kind && ref.Name == name && (kind != "LocalQueue" || ref.Namespace == namespace) {
			return object.Object
		}
	}
	return nil
}

// HasDefaultQueue reports whether a namespace has a DefaultQueue.
func (k *Kueue) HasDefaultQueue(namespace string) bool {
	return k.find("LocalQueue", namespace, DefaultQueue) != nil
}

// Job is what is admitted as a whole.
type Job struct {
	Namespace, Queue   string
	NamespaceLabels    labels.Set
	IsNamespaceDefined bool
	Sets               []PodSet
	// MinParallelism, if above 0, is how few pods a job of one set can do with.
	MinParallelism int
	// IsDivisible is set if its pods, or groups of them, are admitted singly.
	IsDivisible bool
}

// PodSet is a number of like pods.
type PodSet struct {
	Spec     *corev1.PodSpec
	Requests resources.List
	Count    int
	// Flavors are set in a Verdict.
	Flavors []*manifest.Object
}

// Verdict is what becomes of a job.
type Verdict struct {
	// Obstacle is set if the job is never admitted. It lacks the job's field.
	Obstacle *admission.Refusal
	// Sets are the job's as they are admitted. They are nil if it is not known how.
	Sets []PodSet
	// Waits is set if the jobs before it have the quota.
	Waits bool
	// IsGang is set if Kueue itself finds nodes for all pods before it admits them.
	IsGang bool
	// Unchecked says what could not be checked, and Assumption completes "it is assumed that".
	Unchecked, Assumption string
}

// Admit takes jobs in the order of their arrival.
func (k *Kueue) Admit(job Job) Verdict {
	local := k.find("LocalQueue", job.Namespace, job.Queue)
	if local == nil {
		return k.lacks("LocalQueue", job.Queue)
	}
	route := local.Value.(*manifest.LocalQueue).Spec
	queue := k.find("ClusterQueue", "", route.ClusterQueue)
	if queue == nil {
		return k.lacks("ClusterQueue", route.ClusterQueue)
	}
	obstacle := cmp.Or(
		stopped(local, route.StopPolicy),
		stopped(queue, queueOf(queue).Spec.StopPolicy),
		barredNamespace(queue, job),
		uncoveredResource(queue, job),
	)
	if obstacle != nil {
		return Verdict{Obstacle: obstacle}
	}
	// One flavor that is missing makes the whole ClusterQueue inactive.
	for _, group := range queueOf(queue).Spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			if k.find("ResourceFlavor", "", flavor.Name) == nil {
				return k.lacks("ResourceFlavor", flavor.Name)
			}
		}
	}
	return k.assign(queue, job)
}

func queueOf(object *manifest.Object) *manifest.ClusterQueue {
	return object.Value.(*manifest.ClusterQueue)
}

// defines reports whether the unit or the inventory has any object of a kind. Only then is a missing one likely to be
// a mistake: what other units define in different ways cannot be seen.
func (k *Kueue) defines(kind string) bool {
	return slices.ContainsFunc(k.objects, func(object provenance.Object) bool {
		return object.Ref.Kind == kind && object.Provenance != provenance.InOtherUnit
	})
}

func (k *Kueue) lacks(kind, name string) Verdict {
	missing := fmt.Sprintf("its %s %s is not defined", kind, name)
	verdict := Verdict{
		Unchecked:  missing + ", so whether Kueue admits it is not checked",
		Assumption: "Kueue admits it, and adds no selector or toleration",
	}
	if k.defines(kind) || kind == "ResourceFlavor" && k.defines("ClusterQueue") {
		verdict.Obstacle = obstacleAt(nil, nil, missing, "name a "+kind+" that exists, or define it")
		doubt(verdict.Obstacle, "unless it already exists in the cluster")
	}
	return verdict
}

func obstacleAt(by *manifest.Object, field source.Field, reason, remedy string) *admission.Refusal {
	return &admission.Refusal{Cause: admission.NotAdmitted, By: by, ByField: field, Reason: reason, Remedy: remedy}
}

func doubt(obstacle *admission.Refusal, unless string) *admission.Refusal {
	obstacle.Doubtful = true
	obstacle.Unless = unless
	return obstacle
}

func stopped(queue *manifest.Object, policy string) *admission.Refusal {
	if policy == "" || policy == "None" {
		return nil
	}
	reason := fmt.Sprintf("%s has stopPolicy: %s", queue.Ref, policy)
	return obstacleAt(queue, source.Dotted("spec.stopPolicy"), reason, "remove the stopPolicy, or use another queue")
}

func barredNamespace(queue *manifest.Object, job Job) *admission.Refusal {
	field := source.Dotted("spec.namespaceSelector")
	selector := queueOf(queue).Spec.NamespaceSelector
	if selector == nil {
		reason := queue.Ref.String() + " has no namespaceSelector, and so admits no namespace"
		return obstacleAt(queue, field, reason, "set namespaceSelector: {} to admit all namespaces")
	}
	// The labels of a namespace that is not defined are unknown, but for its name.
	isDecided := job.IsNamespaceDefined || lists.All(selectors.Keys(selector), job.NamespaceLabels.Has)
	if !isDecided || selectors.Compile(selector).Matches(job.NamespaceLabels) {
		return nil
	}
	reason := fmt.Sprintf("the namespaceSelector of %s does not select namespace %s", queue.Ref, job.Namespace)
	return obstacleAt(queue, field, reason, "label the namespace, or widen the selector")
}

var groupsField = source.Dotted("spec.resourceGroups")

func uncoveredResource(queue *manifest.Object, job Job) *admission.Refusal {
	var uncovered []string
	for _, set := range job.Sets {
		for _, amount := range set.Requests.Amounts() {
			covers := func(group manifest.ResourceGroup) bool { return slices.Contains(group.CoveredResources, amount.Name) }
			isRequested := amount.Value > 0 && amount.Name != corev1.ResourcePods
			if isRequested && !slices.ContainsFunc(queueOf(queue).Spec.ResourceGroups, covers) {
				uncovered = lists.Union(uncovered, []string{string(amount.Name)})
			}
		}
	}
	if len(uncovered) == 0 {
		return nil
	}
	reason := fmt.Sprintf("it requests %s, which %s does not cover", text.List(uncovered), queue.Ref)
	obstacle := obstacleAt(
		queue,
		groupsField,
		reason,
		"add that to the queue's coveredResources, with a quota in each flavor",
	)
	return doubt(obstacle, "unless Kueue is configured to leave that out")
}
