package analysis

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// neededPods is how many pods of its template a workload needs at once, whatever happens. A proof
// counts on no more than these.
func neededPods(w *cluster.Workload) int {
	switch {
	case w.ReplicasUnknown:
		return 0
	case w.Gang != nil:
		spare := max(w.Gang.Size()-w.Gang.Minimum, 0)
		return max(w.Replicas-spare, min(w.Replicas, 1))
	case w.RunsToCompletion():
		return min(w.Replicas, 1) // A Job gets through all its pods as long as one fits.
	}
	return max(w.Replicas-w.KeptPods, 0) // The existing pods that it keeps run already.
}

// namesNode reports whether a pod sets nodeName. Such a pod bypasses the scheduler, so no filter holds it back.
func namesNode(pod *cluster.Pod) bool { return pod.Spec.NodeName != "" }

func isDaemonSet(w *cluster.Workload) bool { return w.Controller == cluster.DaemonSet }

func isRequiredAffinity(term *podspec.Term) bool { return term.Required && !term.Anti }

func isPerNode(term *podspec.Term) bool { return term.Key() == corev1.LabelHostname }

func hasLabel(node *cluster.Node, key string) bool {
	_, has := node.Labels[key]
	return has
}

// hasTopologyKeys reports whether a node has the labels that a pod's hard spread constraints
// and required affinity need.
func hasTopologyKeys(node *cluster.Node, pod *cluster.Pod) bool {
	for _, term := range pod.Terms {
		if isRequiredAffinity(term) && !hasLabel(node, term.Key()) {
			return false
		}
	}
	return hasSpreadKeys(node, pod)
}

func hasSpreadKeys(node *cluster.Node, pod *cluster.Pod) bool {
	for _, spread := range pod.Spreads {
		if spread.Hard() && !hasLabel(node, spread.Key()) {
			return false
		}
	}
	return true
}
