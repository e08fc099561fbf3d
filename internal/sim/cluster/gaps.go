package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// noteGaps records what cannot be known offline about a workload.
func (c *Cluster) noteGaps(w *Workload) {
	if w.Refusal() != nil {
		return
	}
	c.notePlaceholders(w)
	if w.NotSimulated == "" {
		w.NotSimulated = whyNotSimulated(w.Pod.Spec)
	}
	switch {
	case w.NotSimulated != "":
		c.skip(w.Object, "not simulated: "+w.NotSimulated)
		return
	case !c.HasInventory || w.Replicas == 0:
		return
	case w.Pod.Requests.CPU == 0 && w.Pod.Requests.Memory == 0:
		c.skip(w.Object, "its pods request no CPU or memory, so whether they fit is not checked")
	}
	if w.Pod.Spec.NodeName != "" {
		c.skip(w.Object, "its pods name their node and so bypass the scheduler; whether the kubelet admits them is not checked")
	}
	if w.Pod.Unranked {
		c.skip(w.Object, "its priority is not known, so preemption is not simulated for it")
	}
	if w.Controller == Deployment && w.Strategy.Kind == NoRollout {
		c.skip(w.Object, "it is not known how its pods are replaced, so its rollout is not simulated")
	}
}

func whyNotSimulated(spec *corev1.PodSpec) string {
	switch {
	case spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName:
		return fmt.Sprintf("its pods are placed by the scheduler %q", spec.SchedulerName)
	case len(spec.SchedulingGates) > 0:
		return "its pods wait until something lifts their scheduling gates"
	case len(spec.ResourceClaims) > 0:
		return "its pods have resource claims, which a driver allocates"
	}
	return ""
}

// notePlaceholders keeps a workload in the simulation only where the missing
// value cannot turn a pod that runs into one that is Pending.
func (c *Cluster) notePlaceholders(w *Workload) {
	for _, field := range w.Unchecked {
		switch {
		case field.Within(w.Fields.Replicas) && len(w.Fields.Replicas) > 0:
			w.Uncounted = true
			c.skip(w.Object, field.String()+" holds a placeholder, so one replica is assumed")
		case field.Within(w.Fields.Strategy) && len(w.Fields.Strategy) > 0:
			w.Strategy.Kind = NoRollout
			c.skip(w.Object, field.String()+" holds a placeholder, so the rollout is not checked")
		case slices.Contains(field, "resources"), slices.Contains(field, "priorityClassName"):
			c.skip(w.Object, field.String()+" holds a placeholder, so it is not checked")
		default:
			w.NotSimulated = field.String() + " holds a placeholder"
		}
	}
}
