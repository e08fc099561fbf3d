package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// fieldRef is a field of an object, and a label to print under its line.
type fieldRef struct {
	// object is nil for something that no file defines. Such a related field is left out of the finding.
	object *manifest.Object
	field  source.Field
	label  string
}

func (r fieldRef) unlocated() finding.FieldRef {
	return finding.FieldRef{In: r.object.Origin, Field: r.field}
}

var (
	nameField     = source.Field{"metadata", "name"}
	selectorField = source.Field{"spec", "selector"}
)

func inObject(object *manifest.Object, field source.Field, label string) fieldRef {
	return fieldRef{object: object, field: field, label: label}
}

// inPod is a field of a workload's pod spec.
func inPod(w *cluster.Workload, field source.Field, label string) fieldRef {
	return inObject(w.Object, w.InPod(field...), label)
}

func inClass(class *priorities.PriorityClass, key, label string) fieldRef {
	return inObject(class.Object, source.Field{key}, label)
}

// inTerm is a field of a pod affinity or anti-affinity term.
func inTerm(w *cluster.Workload, term *podspec.Term, key, label string) fieldRef {
	return inPod(w, term.Field().Key(key), label)
}

func inSpread(w *cluster.Workload, spread *podspec.Spread, key, label string) fieldRef {
	return inPod(w, spread.Field().Key(key), label)
}

func nameOf(w *cluster.Workload, label string) fieldRef { return inObject(w.Object, nameField, label) }

func namesOf(workloads []*cluster.Workload, label string) []fieldRef {
	var refs []fieldRef
	for _, w := range workloads {
		refs = append(refs, nameOf(w, label))
	}
	return refs
}

// replicasOf is a workload's replica count, or its name if it has none.
func replicasOf(w *cluster.Workload) fieldRef {
	if len(w.Fields.Replicas) == 0 {
		return nameOf(w, "")
	}
	label := text.Count(w.Replicas, "replica")
	switch {
	case w.DeclaredReplicas != w.Replicas:
		label = "its autoscaler scales this to " + label
	case w.Controller == cluster.Job:
		label = text.Count(w.Replicas, "pod") + " in parallel"
	}
	return inObject(w.Object, w.Fields.Replicas, label)
}

// priorityOf is a workload's priorityClassName, or its name if it has none.
func priorityOf(w *cluster.Workload) fieldRef {
	if w.Existing || w.Pod.Spec.PriorityClassName == "" {
		return nameOf(w, priorityText(w.Pod))
	}
	return inPod(w, source.Field{"priorityClassName"}, priorityText(w.Pod))
}

func prioritiesOf(workloads []*cluster.Workload) []fieldRef {
	var refs []fieldRef
	for _, w := range workloads {
		refs = append(refs, priorityOf(w))
	}
	return refs
}

func termSelectorOf(w *cluster.Workload, term *podspec.Term) fieldRef {
	return inTerm(w, term, "labelSelector", "selects "+selectorText(term.Declared.LabelSelector))
}

// blockingTermOf points at the term that keeps a pod Pending, and at the workloads that the term selects. The term
// may be another workload's, and the finding then stands on the name of the one that is Pending.
func blockingTermOf(c pendingCause) (at fieldRef, related []fieldRef) {
	const selected = "its pods are selected"
	selector := termSelectorOf(c.TermOwner, c.Term)
	if c.TermOwner != c.Workload {
		return nameOf(c.Workload, selected), []fieldRef{selector}
	}
	return selector, namesOf(c.Others, selected)
}

func tolerationOf(w *cluster.Workload, i int, label string) fieldRef {
	return inPod(w, source.Field{"tolerations"}.Index(i), label)
}

// settingOf is a budget's minAvailable or maxUnavailable.
func settingOf(b *cluster.Budget, label string) fieldRef {
	field, _ := b.Setting()
	return inObject(b.Object, field, label)
}

// nodeSelectionOf is the field with which a workload chooses its nodes, or its name if it has none.
func nodeSelectionOf(w *cluster.Workload, label string) fieldRef {
	spec := &w.Template.Spec
	switch {
	case spec.NodeName != "":
		return inPod(w, source.Field{"nodeName"}, label)
	case len(spec.NodeSelector) > 0:
		return inPod(w, source.Field{"nodeSelector"}, label)
	case podspec.RequiredNodeAffinity(spec) != nil:
		return inPod(w, requiredNodeAffinityField, label)
	case spec.RuntimeClassName != nil:
		return inPod(w, source.Field{"runtimeClassName"}, label)
	}
	return nameOf(w, label)
}

var requiredNodeAffinityField = source.Field{"affinity", "nodeAffinity", podspec.RequiredKey}

// requestOf is the largest request for a resource in the pod template, or the limit that stands in for it.
// It is the replica count if the template has neither.
func requestOf(w *cluster.Workload, name corev1.ResourceName) fieldRef {
	var largest int64
	var field source.Field
	for parent, stated := range resourcesIn(&w.Template.Spec) {
		key := "requests"
		quantity, isRequested := stated.Requests[name]
		if !isRequested {
			key = "limits"
			quantity = stated.Limits[name]
		}
		if amount := resources.ValueOf(name, quantity); amount > largest {
			largest = amount
			field = parent.Key("resources", key, string(name))
		}
	}
	if largest == 0 {
		return replicasOf(w)
	}
	return inPod(w, field, "each pod requests "+requestText(w, name))
}

// rolloutLimitsOf is the rollout strategy if the manifest has one. Otherwise it is the replica count, from which the
// default limits are computed.
func rolloutLimitsOf(w *cluster.Workload) fieldRef {
	surge, unavailable := w.RollingLimits(w.Replicas)
	limits := fmt.Sprintf("%d surge and %d unavailable", surge, unavailable)
	switch {
	case w.Controller == cluster.DaemonSet:
		return rollingUpdateOf(w, "")
	case w.Strategy.KeepsStable:
		return inObject(w.Object, w.Fields.Strategy, "keeps all stable pods running")
	case w.Controller != cluster.Deployment || w.Strategy.Kind != cluster.Rolling:
		return replicasOf(w)
	case w.Strategy.Declared:
		return rollingUpdateOf(w, limits)
	}
	at := replicasOf(w)
	at.label += ": the default strategy allows " + limits
	return at
}

func rollingUpdateOf(w *cluster.Workload, label string) fieldRef {
	if len(w.Fields.Rolling) == 0 {
		return nameOf(w, label)
	}
	return inObject(w.Object, w.Fields.Rolling, label)
}

// podAnnotationField is where the pod template has, or would have, an annotation.
func podAnnotationField(w *cluster.Workload, key string) source.Field {
	return w.Fields.PodSpec.Parent().Key("metadata", "annotations", key)
}
