package cluster

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/text"
)

// checkExistingWorkloads makes the owners of the inventory's pods the workloads to check, as a live unit asks.
func (b *builder) checkExistingWorkloads() {
	b.Workloads = b.ExistingWorkloads
	b.ExistingWorkloads = nil
	controllers := newControllerIndex(b.inventory.Objects)
	podCounts := map[finding.Object]int{}
	for _, w := range b.Workloads {
		podCounts[w.Ref] = w.Replicas
		b.makeLive(w, controllers)
	}
	slices.SortStableFunc(b.Workloads, func(x, y *Workload) int {
		return cmp.Or(CompareRefs(x.Ref, y.Ref), cmp.Compare(x.Part, y.Part))
	})
	b.noteMissingPods(podCounts)
	b.noteStartingPods()
	b.noteDumpGaps()
}

// makeLive names a workload after its highest owner, and locates it at one of its pods.
func (b *builder) makeLive(w *Workload, controllers controllerIndex) {
	ref := w.Ref
	if object := controllers[ref]; object != nil {
		declared := workloadOf(object, b.Release)
		if declared != nil && declared.Controller.Scales() && !declared.Paused {
			w.Replicas = declared.Replicas
		}
	}
	example := w.examplePod()
	pod := example.declared()
	w.Object = &manifest.Object{Ref: controllers.topOwner(ref, pod), Origin: example.Object.Origin, Value: pod}
	if w.Ref.Kind != ref.Kind {
		w.Part = ref.Name
	}
	w.Existing = false
	w.Live = true
	w.DeclaredReplicas = w.Replicas
	w.Pod = example.Pod
	w.Template = &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: *example.Pod.Spec}
	w.Fields = podFields
	if why := w.Pod.whyNotSimulated(); why != "" {
		b.skip(w.Object, "where its replacements would go is a guess: "+why)
	}
	b.noteUnknownDevices(w)
}

// examplePod prefers one that has no node.
func (w *Workload) examplePod() *ExistingPod {
	if i := slices.IndexFunc(w.ExistingPods, (*ExistingPod).IsUnscheduled); i >= 0 {
		return w.ExistingPods[i]
	}
	return w.ExistingPods[0]
}

// noteMissingPods records the controllers that have fewer pods than they want.
func (b *builder) noteMissingPods(podCounts map[finding.Object]int) {
	const reason = "it wants %s and has %d; kubectl describe says why the others are not made"
	for _, object := range b.inventory.Objects {
		if kind := object.Ref.Kind; kind != "Deployment" && kind != "StatefulSet" {
			continue
		}
		w := workloadOf(object, b.Release)
		if w == nil {
			continue
		}
		pods := podCounts[withoutGroup(object.Ref)]
		waitsForEarlierPod := w.Ordered && pods > 0
		if pods < w.Replicas && !waitsForEarlierPod {
			b.skip(object, fmt.Sprintf(reason, text.Count(w.Replicas, "pod"), pods))
		}
	}
}

// noteStartingPods records the workloads with a pod that is Pending for a reason other than scheduling.
func (b *builder) noteStartingPods() {
	const reason = "a pod is Pending although it has a node; " +
		"kubectl describe says which image, volume or init container it waits for"
	isStarting := func(p *ExistingPod) bool { return p.Starting }
	for _, w := range b.Workloads {
		if slices.ContainsFunc(w.ExistingPods, isStarting) {
			b.skip(w.Object, reason)
		}
	}
}

// noteDumpGaps records what the dump as a whole does not show.
func (b *builder) noteDumpGaps() {
	if slices.ContainsFunc(b.Workloads, b.lacksVolumes) {
		const reason = "the dump lacks some volumes, so their pods are taken to be free to move; " +
			"add pv,pvc,storageclasses to it"
		b.Skipped = append(b.Skipped, finding.Skipped{Reason: reason})
	}
	isManaged := b.Provider.Name != ""
	if len(b.Workloads) > 0 && isManaged && !b.knowsPoolSizes() {
		const reason = "a dump does not show the maximum size of its pools, so no scale-up is simulated"
		b.Skipped = append(b.Skipped, finding.Skipped{Reason: reason})
	}
}

// lacksVolumes reports whether the dump leaves out objects that say where a workload's volumes are.
func (b *builder) lacksVolumes(w *Workload) bool {
	for _, mount := range b.Storage.Mounts(w, w.Pod, 0) {
		// If the dump has storage classes and none serves a claim, the fault is the cluster's and not the dump's.
		isReallyUnbound := mount.IsUnbindable() && b.Storage.index.HasClasses()
		if mount.Unknown != "" && !isReallyUnbound {
			return true
		}
	}
	return false
}

// knowsPoolSizes reports whether anything says how far some pool may grow.
func (b *builder) knowsPoolSizes() bool {
	statesSize := func(pool manifest.Pool) bool { return pool.IsBounded }
	return len(b.TemplateNodes()) > 0 || slices.ContainsFunc(b.inventory.Pools, statesSize)
}

func (p *ExistingPod) declared() *corev1.Pod { return p.Object.Value.(*corev1.Pod) }

// IsUnscheduled reports whether the pod has no node.
func (p *ExistingPod) IsUnscheduled() bool { return p.Node == "" }

// WhyNotSimulated says why the simulated scheduler cannot place the pod, or is empty.
func (p *ExistingPod) WhyNotSimulated() string { return p.Pod.whyNotSimulated() }

// SchedulerMessage is the real scheduler's message for a Pending pod, or empty.
func (p *ExistingPod) SchedulerMessage() string {
	for _, condition := range p.declared().Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Message
		}
	}
	return ""
}

// TargetNode names the node that a DaemonSet has made a Pending pod for, or is empty.
func (p *ExistingPod) TargetNode() string {
	required := podspec.RequiredNodeAffinity(&p.declared().Spec)
	if required == nil || p.Owner.Controller != DaemonSet {
		return ""
	}
	for _, term := range required.NodeSelectorTerms {
		if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
			return term.MatchFields[0].Values[0]
		}
	}
	return ""
}
