package cluster

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
)

// noteGaps records what cannot be known offline about a workload.
func (c *Cluster) noteGaps(w *Workload) {
	if w.Refusal() != nil {
		return
	}
	c.notePlaceholders(w)
	if w.NotSimulated == "" {
		w.NotSimulated = whyNotSimulated(w.Pod)
	}
	switch {
	case w.NotSimulated != "":
		c.skip(w.Object, "not simulated: "+w.NotSimulated)
		return
	case w.Paused:
		c.skip(w.Object, "it is paused, so no pod is made from its template, and that is not checked")
		return
	case !c.HasInventory || w.Replicas == 0:
		return
	case w.Pod.Requests.CPU == 0 && w.Pod.Requests.Memory == 0:
		c.skip(w.Object, "its pods request no CPU or memory, so whether they fit is not checked")
	}
	if w.Pod.Spec.NodeName != "" {
		c.skip(
			w.Object,
			"its pods name their node and so bypass the scheduler; whether the kubelet admits them is not checked",
		)
	}
	if w.Pod.PriorityUnknown {
		c.skip(w.Object, "its priority is not known, so preemption is not simulated for it")
	}
	if w.Controller == Deployment && w.Strategy.Kind == NoRollout {
		c.skip(w.Object, "it is not known how its pods are replaced, so its rollout is not simulated")
	}
}

func whyNotSimulated(pod *Pod) string {
	switch spec := pod.Spec; {
	case pod.Profile == nil && spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName:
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
			w.ReplicasUnknown = true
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

// podlessGroups hold the API groups, other than Kubernetes' own, whose objects
// are known to make no pods.
var podlessGroups = []string{
	"",
	"apps",
	"batch",
	"autoscaling",
	"policy",
	"monitoring.coreos.com",
	"cert-manager.io",
	"external-secrets.io",
	"bitnami.com",
	"networking.istio.io",
	"security.istio.io",
	"traefik.io",
	"cilium.io",
	"keda.sh",
	"karpenter.sh",
}

// PodsMayAppear reports whether a namespace may get pods whose labels are not known.
func (c *Cluster) PodsMayAppear(namespace string) bool {
	unknown := func(w *Workload) bool {
		return w.Ref.Namespace == namespace && (w.Partial || len(w.Unchecked) > 0 || c.Rejects(w.Object))
	}
	operated := func(o *manifest.Object) bool {
		return o.Ref.Namespace == namespace && o.Value == nil && !slices.Contains(podlessGroups, o.Ref.Group) &&
			(!strings.HasSuffix(o.Ref.Group, ".k8s.io") || o.Ref.Kind == "Gateway")
	}
	return c.Incomplete || slices.ContainsFunc(c.Workloads, unknown) || slices.ContainsFunc(c.Objects, operated)
}
