package manifest

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	corev1 "k8s.io/api/core/v1"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// CustomWorkload is a custom resource, described by the pods and budgets that its operator makes.
type CustomWorkload struct {
	metav1.ObjectMeta
	Made
	// Assumption is what that description rests on, if anything. It completes "it is assumed that".
	Assumption string
	// IsGuessed is set if some of its sets are only pod specs that were found in it.
	IsGuessed bool

	// NotSimulated says why its sets lack something that they take from another object, if they do.
	NotSimulated string

	// consults is set if its description depends on other objects, and others are those that it has read.
	consults bool
	others   []*Object
}

// Made is what a recipe gives. Its JSON names, and those of the types in it, are the keys of
// an entry of the config's workloads.
type Made struct {
	Sets    []PodSet         `json:"pods"`
	Budgets []OperatorBudget `json:"budgets"`
	// Gang is set if the pods of all sets start together or not at all.
	Gang *Gang `json:"gang"`
	// Suspended is set if no pod is made until a queue or a person resumes it.
	Suspended bool `json:"suspended"`
	// Omitted names the lesser parts of the resource whose pods are not modelled.
	Omitted []string `json:"omitted"`
	// Unknown says why its main pods, or some of them, cannot be told.
	Unknown string `json:"unknown"`
}

// Gang is a number of pods that are bound together.
type Gang struct {
	// Minimum is nil for all of them.
	Minimum *int32 `json:"minimum"`
}

// ControllerKind is the built-in kind as whose pods those of a set behave. It is Deployment by default.
type ControllerKind string

var controllerKinds = []ControllerKind{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job"}

// PodSet is a number of pods with one template.
type PodSet struct {
	// Part tells the sets of one resource apart.
	Part       string         `json:"part"`
	Controller ControllerKind `json:"controller"`
	// Name is that of the StatefulSet, or the like, that the operator makes.
	Name string `json:"name"`
	// Namespace is set if the pods are not in the resource's.
	Namespace string `json:"namespace"`
	// PartOf is equal for the sets of several resources that are one system to their user.
	PartOf string `json:"partOf"`

	// Replicas is 1 by default. With MaxReplicas, the operator scales the set between the two.
	Replicas    *int32 `json:"replicas"`
	MaxReplicas *int32 `json:"maxReplicas"`
	// PodsPerReplica is how many pods the set gains when an autoscaler adds one to the resource's replicas.
	PodsPerReplica int `json:"podsPerReplica"`
	// OnDemand is set if nobody can tell how many pods run. One is then checked, and takes no room.
	OnDemand bool `json:"onDemand"`

	Template corev1.PodTemplateSpec `json:"template"`
	// Labels are those by which the operator knows the set's pods. Template has them too.
	Labels map[string]string `json:"labels"`
	// Sidecars are containers that the operator adds, with a default size that an administrator may have changed.
	Sidecars []corev1.Container `json:"sidecars"`
	// Partial is set when the operator may add further labels and containers.
	Partial bool

	// Claims are volume claim templates. If one has a generateName, that is the format
	// of its claims' names, with %d for the pod's ordinal.
	Claims       []corev1.PersistentVolumeClaim `json:"claims"`
	FirstOrdinal int                            `json:"firstOrdinal"`
	// KeepsOrdinals is set if a pod keeps whichever number it was given, so that only the cluster can tell them.
	KeepsOrdinals bool `json:"keepsOrdinals"`
	// Ordered is set if each pod waits for the one before it.
	Ordered bool `json:"ordered"`
	// Quorum is equal for the sets whose pods need a majority together.
	Quorum string `json:"quorum"`

	// Strategy is nil when it is not known how a Deployment's pods are replaced.
	Strategy *appsv1.DeploymentStrategy `json:"strategy"`
	// KeepsStable is set when no old pod goes until all new ones run.
	KeepsStable bool `json:"keepsStable"`
	// MaxUnavailable is how many stateful pods are replaced at once, if not one.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable"`

	// Rollout is set for a Rollout of Argo Rollouts.
	Rollout *Rollout
	Fields  Fields
	// Unchecked are those of the resource's that the set takes a value from.
	Unchecked UncheckedFields
}

// OperatorBudget is a PodDisruptionBudget that an operator makes, or a webhook that acts like one.
type OperatorBudget struct {
	Spec policyv1.PodDisruptionBudgetSpec `json:"spec"`
	// Field is the field of the resource that decides what the budget allows.
	Field source.Field `json:"decidedBy"`
	// Off is the field that switches the budget off, if there is one.
	Off source.Field `json:"enabledBy"`
	// Reason says why it allows no eviction, where its numbers do not.
	Reason string `json:"reason"`
	// Remedy says how to have it allow an eviction.
	Remedy string `json:"remedy"`
}
