package cluster

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// lineage holds a dump's controllers, without their groups.
type lineage map[finding.Object]*manifest.Object

func newLineage(objects []*manifest.Object) lineage {
	l := lineage{}
	for _, object := range objects {
		if _, controls := controllersByKind[object.Ref.Kind]; controls && object.Ref.Kind != "Pod" &&
			object.Ref.Kind != "Node" {
			l[finding.Object{Kind: object.Ref.Kind, Namespace: object.Ref.Namespace, Name: object.Ref.Name}] = object
		}
	}
	return l
}

// above gives the controller of an object, and its group.
func above(object metav1.Object) (ref finding.Object, group string, found bool) {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || owner.Kind == "Node" {
		return ref, "", false
	}
	return finding.Object{
			Kind:      owner.Kind,
			Namespace: object.GetNamespace(),
			Name:      owner.Name,
		}, schema.FromAPIVersionAndKind(
			owner.APIVersion,
			"",
		).Group, true
}

// workloadOf is ownerOf, but asks a ReplicaSet or a Job for its owner instead of guessing from its name.
func (l lineage) workloadOf(pod *corev1.Pod) finding.Object {
	ref, _, _ := above(pod)
	if direct := l[ref]; direct == nil || ref.Kind != "ReplicaSet" && ref.Kind != "Job" {
		return ownerOf(pod)
	}
	if next, _, found := above(l[ref].Value); found {
		if _, known := controllersByKind[next.Kind]; known {
			return next
		}
	}
	return ref
}

// top names the highest owner of a workload that the dump shows.
func (l lineage) top(ref finding.Object, pod *corev1.Pod) finding.Object {
	_, group, _ := above(pod)
	if ref.Kind == "Rollout" {
		group = "argoproj.io"
	}
	for range 8 { // Owners may form a circle.
		if l[ref] == nil {
			break
		}
		next, itsGroup, found := above(l[ref].Value)
		if !found {
			break
		}
		ref, group = next, itsGroup
	}
	ref.Group = group
	return ref
}

// adoptResidents makes the owners of the inventory's pods the workloads to check. Each
// is written where one of its pods is, a Pending one if it has any.
func (c *Cluster) adoptResidents(state *manifest.Inventory) {
	l := newLineage(state.Objects)
	c.Workloads, c.ExistingWorkloads = c.ExistingWorkloads, nil
	made := map[finding.Object]int{}
	for _, w := range c.Workloads {
		shown := w.ExistingPods[max(slices.IndexFunc(w.ExistingPods, (*ExistingPod).Waits), 0)]
		pod, ref := shown.declared(), w.Ref
		made[ref] = w.Replicas
		if l[ref] != nil {
			if declared := c.workloadOf(l[ref]); declared != nil && declared.Controller.Scales() && !declared.Paused {
				w.Replicas = declared.Replicas
			}
		}
		w.Object = &manifest.Object{Ref: l.top(ref, pod), Origin: shown.Object.Origin, Value: pod}
		w.Existing = false
		w.Live = true
		w.Pod = shown.Pod
		w.Declared = w.Replicas
		w.Fields = Fields{PodSpec: source.Field{"spec"}}
		w.Template = &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: *shown.Pod.Spec}
		if w.Ref.Kind != ref.Kind {
			w.Part = ref.Name
		}
		if why := whyNotSimulated(w.Pod); why != "" {
			c.skip(w.Object, "where its replacements would go is a guess: "+why)
		}
	}
	slices.SortStableFunc(
		c.Workloads,
		func(a, b *Workload) int { return cmp.Or(CompareRefs(a.Ref, b.Ref), cmp.Compare(a.Part, b.Part)) },
	)
	c.noteUnborn(state, made)
	c.noteLiveGaps(state)
}

// noteUnborn tells of the controllers that have fewer pods than they want.
func (c *Cluster) noteUnborn(state *manifest.Inventory, made map[finding.Object]int) {
	for _, object := range state.Objects {
		if kind := object.Ref.Kind; kind != "Deployment" && kind != "StatefulSet" {
			continue
		}
		w := c.workloadOf(object)
		pods := made[finding.Object{Kind: object.Ref.Kind, Namespace: object.Ref.Namespace, Name: object.Ref.Name}]
		if w != nil && pods < w.Replicas && (!w.Ordered || pods == 0) {
			c.skip(
				object,
				fmt.Sprintf(
					"it wants %s and has %d; kubectl describe says why the others are not made",
					text.Count(w.Replicas, "pod"),
					pods,
				),
			)
		}
	}
}

func (c *Cluster) noteLiveGaps(state *manifest.Inventory) {
	claims := false
	for _, w := range c.Workloads {
		claims = claims ||
			slices.ContainsFunc(
				c.Storage.Mounts(w, w.Pod, 0),
				func(m Mount) bool { return m.Unknown != "" && (!m.Unserved() || len(c.Storage.classes) == 0) },
			)
		if slices.ContainsFunc(
			w.ExistingPods,
			func(r *ExistingPod) bool { return !r.Waits() && r.declared().Status.Phase == corev1.PodPending },
		) {
			c.skip(
				w.Object,
				"a pod is Pending although it has a node; kubectl describe says which image, volume or init container it waits for",
			)
		}
	}
	gap := func(missing bool, reason string) {
		if missing {
			c.Skipped = append(c.Skipped, finding.Skipped{Reason: reason})
		}
	}
	gap(
		claims,
		"the dump lacks some volumes, so their pods are taken to be free to move; add pv,pvc,storageclasses to it",
	)
	declared := slices.ContainsFunc(
		state.Pools,
		func(pool manifest.Pool) bool { return !pool.Listed || pool.Autoscaled },
	)
	gap(
		len(c.Workloads) > 0 && c.Provider.Name != "" && len(c.TemplateNodes()) == 0 && !declared,
		"a dump does not show how far its pools may grow, so none does",
	)
}

func (r *ExistingPod) declared() *corev1.Pod { return r.Object.Value.(*corev1.Pod) }

// Waits reports whether the pod has no node.
func (r *ExistingPod) Waits() bool { return r.Node == "" }

// Withheld says why a Pending pod is not the simulated scheduler's to place, or is empty.
func (r *ExistingPod) Withheld() string { return whyNotSimulated(r.Pod) }

// SchedulerSaid is the real scheduler's message for a Pending pod, or empty.
func (r *ExistingPod) SchedulerSaid() string {
	for _, condition := range r.declared().Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Message
		}
	}
	return ""
}

// MeantFor names the node that a DaemonSet has made a Pending pod for.
func (r *ExistingPod) MeantFor() string {
	if required := RequiredNodeAffinity(&r.declared().Spec); required != nil && r.Owner.Controller == DaemonSet {
		for _, term := range required.NodeSelectorTerms {
			if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
				return term.MatchFields[0].Values[0]
			}
		}
	}
	return ""
}

// Edited returns a like pod with another spec.
func (p *Pod) Edited(edit func(*Pod)) *Pod {
	edited := *p
	edited.Spec, edited.Requests, edited.selection, edited.neighbours = p.Spec.DeepCopy(), p.Requests.Clone(), "", nil
	edit(&edited)
	edited.compileTerms()
	return &edited
}
