package cluster

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// successors finds the workload of the unit that takes over a pod of the
// inventory: it has the name of the pod's owner, or it adopts the pod.
type successors struct {
	// byName leaves the groups out, as ownerOf does.
	byName     map[finding.Object]*Workload
	bySelector selectorIndex[*Workload]
	// orphaned tells of the inventory's ReplicaSets whether they lack a controller.
	orphaned map[finding.Object]bool
	// namespaces holds those that have a workload.
	namespaces map[string]bool
}

func newSuccessors(workloads []*Workload, existing []*manifest.Object) *successors {
	s := &successors{
		byName:     map[finding.Object]*Workload{},
		orphaned:   map[finding.Object]bool{},
		namespaces: map[string]bool{},
	}
	for _, w := range workloads {
		s.namespaces[w.Ref.Namespace] = true
		s.byName[finding.Object{Kind: w.Ref.Kind, Namespace: w.Ref.Namespace, Name: w.Ref.Name}] = w
		if w.Controller == StatefulSet {
			s.byName[finding.Object{Kind: "StatefulSet", Namespace: w.Ref.Namespace, Name: w.SetName()}] = w
			s.byName[finding.Object{Kind: "StrimziPodSet", Namespace: w.Ref.Namespace, Name: w.SetName()}] = w
		}
		s.bySelector.add(w.Ref.Namespace, w.Selector, w)
	}
	for _, object := range existing {
		if set, ok := object.Value.(*appsv1.ReplicaSet); ok {
			s.orphaned[finding.Object{Kind: "ReplicaSet", Namespace: object.Ref.Namespace, Name: set.Name}] = metav1.GetControllerOfNoCopy(
				set,
			) == nil
		}
	}
	return s
}

// of returns the workload that may take the pod over, and whether the pod then
// gives way to that workload's own for sure. A paused Deployment scales the pods
// that it has, but makes no new ones.
func (s *successors) of(owner finding.Object, pod *corev1.Pod) (*Workload, bool) {
	if !s.namespaces[owner.Namespace] {
		return nil, false
	}
	w := s.byName[owner]
	if cut := strings.LastIndexByte(owner.Name, '-'); w == nil && owner.Kind == "ReplicaSet" && cut > 0 {
		// A trimmed dump may lack the label that tells the hash from the name.
		w = s.byName[finding.Object{Kind: "Deployment", Namespace: owner.Namespace, Name: owner.Name[:cut]}]
	}
	if w != nil {
		return w, !w.Paused
	}
	orphan := metav1.GetControllerOfNoCopy(pod) == nil
	for _, w := range s.bySelector.matching(pod.Namespace, pod.Labels) {
		switch w.Controller {
		case ReplicaSet, DaemonSet:
			if orphan {
				return w, true
			}
		case StatefulSet:
			ordinal, named := strings.CutPrefix(pod.Name, w.SetName()+"-")
			if _, err := strconv.ParseUint(ordinal, 10, 31); orphan && named && err == nil {
				return w, true
			}
		case Deployment:
			// It adopts ReplicaSets, and those adopt the pods that have their hash.
			_, hashed := pod.Labels[w.RevisionLabel()]
			if orphaned, listed := s.orphaned[owner]; orphaned || !listed && owner.Kind == "ReplicaSet" ||
				orphan && hashed {
				return w, orphaned && !w.Paused
			}
		case BarePod, Job:
		}
	}
	return nil, false
}

// keepsOldPods reports whether pods of another template can stay for good.
func (w *Workload) keepsOldPods() bool {
	return w.Controller != Job && w.Controller != BarePod && (w.Strategy.Kind == NoRollout || w.Strategy.Partition > 0)
}
