package cluster

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// successors finds the workload of the unit that takes over a pod of the
// inventory: it has the name of the pod's owner, or it adopts the pod.
type successors struct {
	// namespaces holds those that have a workload.
	namespaces map[string]bool
	// byName leaves the groups out, as guessOwner does.
	byName     map[finding.Object]*Workload
	bySelector selectors.Index[*Workload]
	// byOperator has the sets of operators, under the labels by which those know their pods.
	byOperator selectors.Index[*Workload]
	// isOrphan says of each of the inventory's ReplicaSets whether it lacks a controller.
	isOrphan map[finding.Object]bool
}

func newSuccessors(workloads []*Workload, existing []*manifest.Object) *successors {
	s := &successors{
		namespaces: map[string]bool{},
		byName:     map[finding.Object]*Workload{},
		isOrphan:   map[finding.Object]bool{},
	}
	for _, w := range workloads {
		// A sample stands for pods that come and go, so those that exist stay.
		if w.Set != nil && w.Set.OnDemand {
			continue
		}
		namespace := w.Ref.Namespace
		s.namespaces[namespace] = true
		if w.Set != nil && len(w.Set.Labels) > 0 {
			s.byOperator.Add(namespace, &metav1.LabelSelector{MatchLabels: w.Set.Labels}, w)
		}
		s.byName[withoutGroup(w.Ref)] = w
		if w.Controller == StatefulSet {
			s.byName[refTo("StatefulSet", namespace, w.StatefulSetName())] = w
			s.byName[refTo("StrimziPodSet", namespace, w.StatefulSetName())] = w
		}
		s.bySelector.Add(namespace, w.Selector, w)
	}
	for _, object := range existing {
		if replicaSet, ok := object.Value.(*appsv1.ReplicaSet); ok {
			s.isOrphan[refTo("ReplicaSet", object.Ref.Namespace, replicaSet.Name)] = hasNoController(replicaSet)
		}
	}
	return s
}

func hasNoController(object metav1.Object) bool { return metav1.GetControllerOfNoCopy(object) == nil }

// of returns the workload that may take a pod over, or nil, and whether the pod is sure to be replaced
// by one of that workload's own. A paused Deployment scales the pods that it has, but replaces none.
func (s *successors) of(owner finding.Object, pod *corev1.Pod) (successor *Workload, isReplaced bool) {
	if !s.namespaces[owner.Namespace] {
		return nil, false
	}
	if w := s.madeByOperator(pod); w != nil {
		return w, true
	}
	if w := s.named(owner); w != nil {
		return w, !w.Paused
	}
	for _, w := range s.bySelector.Matching(pod.Namespace, pod.Labels) {
		if mayAdopt, isSure := s.adopts(w, owner, pod); mayAdopt {
			return w, isSure && !w.Paused
		}
	}
	return nil, false
}

// madeByOperator returns the set with the most labels of those that a pod has all the labels of, or nil.
// Labels may fail to tell two resources apart, so the pod's name must be that of the set or its resource too.
func (s *successors) madeByOperator(pod *corev1.Pod) (best *Workload) {
	for _, w := range s.byOperator.Matching(pod.Namespace, pod.Labels) {
		hasName := strings.Contains(pod.Name, w.Ref.Name) || strings.HasPrefix(pod.Name, w.StatefulSetName())
		if hasName && (best == nil || len(w.Set.Labels) > len(best.Set.Labels)) {
			best = w
		}
	}
	return best
}

// named returns the workload that has an owner's name, or nil.
func (s *successors) named(owner finding.Object) *Workload {
	if w := s.byName[owner]; w != nil {
		return w
	}
	// A trimmed dump may lack the label by which guessOwner cuts the hash from a ReplicaSet's name.
	beforeHash := strings.LastIndexByte(owner.Name, '-')
	if owner.Kind == "ReplicaSet" && beforeHash > 0 {
		return s.byName[refTo("Deployment", owner.Namespace, owner.Name[:beforeHash])]
	}
	return nil
}

// adopts reports whether a workload may adopt a pod that its selector matches, and whether it is sure to.
func (s *successors) adopts(w *Workload, owner finding.Object, pod *corev1.Pod) (mayAdopt, isSure bool) {
	switch w.Controller {
	case ReplicaSet, DaemonSet:
		return hasNoController(pod), true
	case StatefulSet:
		return hasNoController(pod) && w.couldHavePodNamed(pod.Name), true
	case Deployment:
		// A Deployment adopts ReplicaSets, and those adopt the pods that have their hash.
		isOrphan, isListed := s.isOrphan[owner]
		if isOrphan {
			return true, true
		}
		ownerMayBeOrphan := owner.Kind == "ReplicaSet" && !isListed
		_, hasHash := pod.Labels[w.RevisionLabel()]
		hashMayMatch := hasHash && hasNoController(pod)
		return ownerMayBeOrphan || hashMayMatch, false
	default:
		return false, false
	}
}

// couldHavePodNamed reports whether a name is that of the StatefulSet followed by an ordinal.
func (w *Workload) couldHavePodNamed(name string) bool {
	const ordinalBits = 31
	ordinal, hasPrefix := strings.CutPrefix(name, w.StatefulSetName()+"-")
	_, err := strconv.ParseUint(ordinal, 10, ordinalBits)
	return hasPrefix && err == nil
}
